"""The index file: what it holds, how it is written, and how it is searched."""
