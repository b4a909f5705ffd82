"""What a person would not see on a page."""
