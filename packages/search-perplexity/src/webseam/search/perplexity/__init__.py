"""Search through Perplexity with webseam."""
