"""The rules for text that webseam's packages share. Each imports only the module that it needs."""
