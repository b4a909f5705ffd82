"""Tool calls and thoughts that a model writes as text."""
