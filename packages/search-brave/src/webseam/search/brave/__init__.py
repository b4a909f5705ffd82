"""Search through Brave with webseam."""
