"""Fakes and a conformance check for provider authors."""
