"""Pass a reply, cut into chunks, through the channels and the harvester with no server."""

import json

import attrs

from tests.gateway.upstream import pieces
from webseam.gateway._conversation.events import ReasoningDelta
from webseam.gateway._text_mode.channels import Channels
from webseam.gateway._text_mode.harvest import Harvester
from webseam.gateway._text_mode.markers import TAUGHT

READ_SCHEMA = {
    "type": "object",
    "properties": {"path": {"type": "string"}, "limit": {"type": "integer"}},
}
SCHEMAS = {"read": READ_SCHEMA, "websearch": {}, "shell": {}}


@attrs.frozen
class Reading:
    text: str = ""
    calls: list = attrs.Factory(list)
    thought: str = ""
    is_broken: bool = False


def read(chunks, schemas=SCHEMAS):
    channels, harvester = Channels(), Harvester(TAUGHT, schemas, lambda block: False)
    deltas = [delta for chunk in chunks for delta in channels.feed(chunk)] + channels.close()
    thought = "".join(delta.text for delta in deltas if isinstance(delta, ReasoningDelta))
    answer = [delta.text for delta in deltas if not isinstance(delta, ReasoningDelta)]
    text = "".join(map(harvester.feed, answer)) + harvester.close()
    calls = [(call.name, json.loads(call.arguments)) for call in harvester.calls]
    return Reading(text, calls, thought, harvester.problem is not None)


def read_cut_anywhere(text, schemas=SCHEMAS):
    """Return the one reading that the text has, whole, a character at a time and in between."""
    whole = read([text], schemas)
    for size in (1, 7):
        assert read(pieces(text, size), schemas) == whole
    return whole
