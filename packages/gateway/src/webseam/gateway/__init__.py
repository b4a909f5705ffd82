"""Hosted-style web search for any model, over Chat Completions, Responses and Messages."""
