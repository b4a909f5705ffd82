"""Each protocol's JSON, to and from a conversation and its events. No module here does I/O.

In each folder, `client_request` reads what a client sends and `client_reply` writes what it gets.
For a protocol that upstreams speak too, `upstream_request` writes and `upstream_reply` reads.
"""
