"""Fetch pages from this machine without exposing its network."""
