"""Ranking by meaning. The package is private: `webseam.read` and the command use its modules.

`catalogue` is light, and tells which models there are. `downloading` gets them, and alone uses the
network. `engine` runs them, in the process that the reader starts for it.
"""
