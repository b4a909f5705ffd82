"""One interface to web search and fetch providers."""
