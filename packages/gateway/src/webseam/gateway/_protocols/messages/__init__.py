"""Anthropic Messages, for clients and upstreams."""
