"""The web_search and web_fetch tools for any language model."""
