"""The client's side: for each protocol, one module reads requests and one writes replies."""
