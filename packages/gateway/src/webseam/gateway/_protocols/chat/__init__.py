"""OpenAI Chat Completions, for clients and upstreams."""
