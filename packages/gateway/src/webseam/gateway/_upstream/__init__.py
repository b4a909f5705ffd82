"""The model's side: a module per protocol, the sending, and the text-only layer."""
