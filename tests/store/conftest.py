from tests.support.valkey import valkey_server  # noqa: F401
