"""Fakes for applications' tests, and a conformance check for providers' tests."""

from ._conformance import check_fetch_provider, check_search_provider
from ._fakes import FakeFetch, FakeSearch

__all__ = ["FakeFetch", "FakeSearch", "check_fetch_provider", "check_search_provider"]
