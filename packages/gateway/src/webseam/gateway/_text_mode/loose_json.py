"""Read one JSON value as models write it, forgiving only slips that cannot change its meaning.

Single quotes, Gemma's quotes, bare keys, Python's constants, comments and trailing commas are
rewritten as strict JSON. What is missing is never supplied, since half a command can do harm.
"""

import re
from typing import Any

import regex

from .._json import Malformed, loads, readable
from .cursor import Cursor, Match, Pattern, cut_off

_TOKEN = regex.compile(
    r"""(?P<double>"(?:[^"\\]++|\\.)*+(?P<closed>")?)
      | '(?P<single>(?:[^'\\]++|\\.)*+)(?P<closed>')?
      | <\|"\|>(?P<verbatim>.*?)(?:(?P<closed><\|"\|>)|\Z)
      | (?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))
      | (?P<key>[\w$@.-]{1,200}+)\s*+:
      | (?P<constant>true|false|null|True|False|None)\b
      | -?\d[\d.eE+-]*+
      | [\[\]{},:]""",
    regex.VERBOSE | regex.DOTALL,
)
_PYTHON_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_DIFFERS_IN_DOUBLE_QUOTES = re.compile(r'\\.|"', re.DOTALL)
_IN_DOUBLE_QUOTES = {'"': '\\"', "\\'": "'"}
_NEW_LINE = re.compile(r"\n[ \t]*+")
_OPENING, _CLOSING = ("[", "{"), ("]", "}")


def read_value(cursor: Cursor, closer: Pattern | None = None) -> Any:
    """As in a shell, `closer` at the start of a line ends the text even if a quote is open."""
    tokens: list[str] = []
    depth = 0
    while depth > 0 or not tokens:
        token = _next_token(cursor, closer)
        if token in _CLOSING and tokens[-1:] == [","]:
            tokens.pop()
        depth += (token in _OPENING) - (token in _CLOSING)
        if token:
            tokens.append(token)
    return loads(" ".join(tokens))


def _next_token(cursor: Cursor, closer: Pattern | None) -> str:
    token = cursor.take(_TOKEN)
    if token is None:
        raise Malformed("its JSON is not complete, or not valid")
    if token["double"] is None and token["single"] is None and token["verbatim"] is None:
        return _strict_word(token)
    if closer and token["verbatim"] is None:
        for line in _NEW_LINE.finditer(cursor.text, *token.span()):
            if closer.match(cursor.text, line.end()):
                cursor.at = line.end()
                raise cut_off()
    if not token["closed"]:
        raise cut_off()
    return _strict_string(token)


def _strict_word(token: Match) -> str:
    if token["comment"]:
        return ""
    if token["key"]:
        return f'"{token["key"]}":'
    return _PYTHON_CONSTANTS.get(token[0], token[0])


def _strict_string(token: Match) -> str:
    if token["double"]:
        return token[0]
    if token["verbatim"] is not None:
        return readable(token["verbatim"])
    inside = _DIFFERS_IN_DOUBLE_QUOTES.sub(
        lambda found: _IN_DOUBLE_QUOTES.get(found[0], found[0]), token["single"]
    )
    return f'"{inside}"'
