"""Sockets, TLS, proxies and the pool of connections."""
