"""A body is the same text to the service and to the reader."""

import pytest

from tests.support.servers import reply

pytestmark = pytest.mark.usefixtures("shared_workers")

BODIES = {
    "JSON with a stray byte": ("application/json", b'["caf\xc3\xa9 \xff"]', '["café \ufffd"]'),
    "Markdown in cp1252":     ("text/markdown", b"Un caf\xe9 au lait", "Un café au lait"),
    "text with a bell":       (None, b"caf\xc3\xa9\x07", "café"),
}  # fmt: skip


@pytest.mark.parametrize(("type", "data", "text"), BODIES.values(), ids=list(BODIES))
async def test_a_fetch_and_a_read_agree(type, data, text, reader, site):
    url = site.add("/body", reply(data, type=type))
    fetched = await reader.web.fetch(url)
    assert fetched.body.content.rstrip("\a") == (await reader.read(url)).markdown == text
