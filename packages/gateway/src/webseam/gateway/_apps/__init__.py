"""Search and reading with no model, for apps that can be pointed at a SearXNG or a Firecrawl."""
