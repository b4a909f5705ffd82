"""OpenAI Responses, for clients."""
