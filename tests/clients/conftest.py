from tests.gateway.conftest import upstream, web

__all__ = ["upstream", "web"]
