"""The model's side: which upstream serves a request, and how it is asked."""
