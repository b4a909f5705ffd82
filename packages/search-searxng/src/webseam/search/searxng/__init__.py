"""Search through a SearXNG instance with webseam."""
