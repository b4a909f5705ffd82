"""Enough of CSS to tell which values an element's properties can have."""
