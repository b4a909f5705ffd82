"""The base classes of providers that call a vendor over HTTP."""
