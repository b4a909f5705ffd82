"""Keeping the pages of a crawl, in an index or a folder, without losing those that are there."""
