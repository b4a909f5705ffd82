import sys

import pytest


@pytest.fixture
def plain_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "liteparse", None)


@pytest.fixture(params=["with the extra", "plain"])
def either_install(request):
    if request.param == "plain":
        request.getfixturevalue("plain_install")
