"""Services made of fakes."""

from webseam.web import WebService


def service(*providers, **settings):
    web = WebService(**settings)
    for provider in providers:
        (web.register_search if hasattr(provider, "search") else web.register_fetch)(provider)
    return web
