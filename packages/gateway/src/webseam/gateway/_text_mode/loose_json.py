"""Read one JSON value as models write it, forgiving only slips that cannot change its meaning.

Single quotes, Gemma's quotes, bare keys, Python's constants, comments and trailing commas are
rewritten as strict JSON. What is missing is never supplied, since half a command can do harm.
"""

import re
from typing import Any

from .._json import Malformed, loads, readable
from .cursor import Cursor, cut_off, first_word, markup

_TOKEN = r"""(?sx)
      (?P<double>"(?:[^"\\]++|\\.)*+) "?
    | '(?P<single>(?:[^'\\]++|\\.)*+) '?
    | <\|"\|>(?P<verbatim>.*?) (?:<\|"\|>|\Z)
    | (?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))
    | (?P<key>[\w$@.-]{1,200}+)\s*+:
    | (?:true|false|null|True|False|None)\b | -?\d[\d.eE+-]*+ | [\[\]{},:]"""
_PYTHON_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_IN_DOUBLE_QUOTES = {'"': '\\"', "\\'": "'"}
_OPENING, _CLOSING = ("[", "{"), ("]", "}")


def read_value(cursor: Cursor, closer: str = "") -> Any:
    """Read the value at the cursor. As in a shell, a line with `closer` ends even a string."""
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


def _next_token(cursor: Cursor, closer: str) -> str:
    """Return the next token as strict JSON. A comment is empty."""
    token = re.compile(_TOKEN).match(cursor.text, first_word(cursor.text, cursor.at))
    if token is None:
        raise Malformed("its JSON is not complete, or not valid")
    cursor.at, kind = token.end(), token.lastgroup
    if kind is None:
        return _PYTHON_CONSTANTS.get(token[0], token[0])
    if kind in ("key", "comment"):
        return f'"{token["key"]}":' if kind == "key" else ""
    if closer and kind != "verbatim":
        _stop_at_closer(cursor, token.start(), closer)
    if token.end(kind) == token.end():  # The string has no closing quote.
        raise cut_off()
    if kind == "single":
        inside = re.sub(r'(?s)\\.|"', lambda m: _IN_DOUBLE_QUOTES.get(m[0], m[0]), token["single"])
        return f'"{inside}"'
    return token[0] if kind == "double" else readable(token["verbatim"])


def _stop_at_closer(cursor: Cursor, start: int, closer: str) -> None:
    """Fail if a line of the string between `start` and the cursor opens with `closer`."""
    for line in re.compile(r"\n[ \t]*+").finditer(cursor.text, start, cursor.at):
        if markup(closer).match(cursor.text, line.end()):
            cursor.at = line.end()
            raise cut_off()
