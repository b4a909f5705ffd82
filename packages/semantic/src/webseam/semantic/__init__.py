"""Ranking by meaning. It has no public names: `webseam.read` and the command use its modules.

`catalogue` is light, and tells which models there are. `installing` gets them, and is the only
module that uses the network. `engine` runs them, in the process that the reader starts for it.
"""
