"""Finding the installed providers, choosing among them and calling them."""
