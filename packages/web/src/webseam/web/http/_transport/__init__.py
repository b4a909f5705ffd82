"""Our httpx transport: sockets, TLS, proxies and the pool of connections."""
