"""Search through Exa with webseam."""
