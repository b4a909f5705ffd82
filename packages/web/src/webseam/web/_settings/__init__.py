"""Reading settings from arguments, the environment and a file."""
