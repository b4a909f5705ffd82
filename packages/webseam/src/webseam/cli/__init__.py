"""Web search and web reading for any language model."""
