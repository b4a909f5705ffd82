"""Search through Tavily with webseam."""
