"""The request headers that `[local.headers]` gives to an origin, and the secrets in them.

No message here quotes a value. A secret that the origin echoes is taken out of what it sends.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from typing import AnyStr

from webseam.web import SettingsError
from webseam.web._policy.urls import web_url

Table = Mapping[str, Mapping[str, str]]

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9a-z]+")
_VALUE = re.compile(r"[^\x00-\x08\x0a-\x1f\x7f]*")
_SET_BY_THE_CLIENT = ("host", "connection", "content-length", "transfer-encoding")
_NAMES_A_SECRET = re.compile(r"auth|key|token|secret|pass|sess|sid\b|cred|sign|jwt", re.IGNORECASE)
_NAMES_A_PERSON = re.compile(r"(user|name|email|author|team)$", re.IGNORECASE)
_NAMES_A_LABEL = re.compile(
    r"(^|[-_])(user|name|e?mail|author|from|team|group|role|department|org(ani[sz]ation)?"
    r"|company|tenant|project|workspace|account|region|timezone|lang(uage)?|locale|theme"
    r"|env(ironment)?|version)[-_]?(id|name)?$",
    re.IGNORECASE,
)
_LOOKS_RANDOM = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z\d]{16}")
_PLAIN_WORDS = re.compile(r"[a-z.@_-]+")
_SHORTEST_SECRET = 6  # Replacing a shorter one would only garble the page.
_LONG_WORD = re.compile(r"[^\s;=]{12,}")  # Such as the token after `Bearer`.
_SHORTEST_UNNAMED_COOKIE = 12
_EXAMPLE = '[local.headers."https://wiki.example.org"]'


def checked_table(written: Mapping[str, object]) -> Table:
    """The table with each origin and header name in one spelling, or a `ValueError`."""
    return {_origin(origin): _headers(headers) for origin, headers in written.items()}


def _origin(written: str) -> str:
    url = web_url(written.strip())
    if url and url.href == f"{url.origin}/" and "*" not in url.host:
        return url.origin
    raise ValueError(f"name each origin by its scheme and host alone, in quotes: {_EXAMPLE}")


def _headers(written: object) -> dict[str, str]:
    if not isinstance(written, Mapping):
        raise ValueError(f"put the headers under their origin, as in {_EXAMPLE}")
    headers = {str(name).strip().lower(): value for name, value in written.items()}
    for name, value in headers.items():
        if not _NAME.fullmatch(name):
            raise ValueError("a header's name holds only letters, digits and hyphens")
        if name in _SET_BY_THE_CLIENT:
            raise ValueError(f"the header {name} cannot be set")
        if not isinstance(value, str) or not _VALUE.fullmatch(value):
            raise ValueError(f"the header {name} must be one line of text in quotes")
    return headers


class OriginHeaders:
    """The table, and the variables that it names as they were when this was made."""

    def __init__(self, table: Table) -> None:
        self._table = table
        templates = [value for headers in table.values() for value in headers.values()]
        names = [name for template in templates for name in _VARIABLE.findall(template)]
        self._variables = {name: os.environ.get(name, "").strip() for name in names}
        self._secrets = {origin: self._find_secrets(origin) for origin in table}
        self.digest = hashlib.sha256(repr(sorted(self._variables.items())).encode()).hexdigest()

    def of(self, origin: str) -> dict[str, str]:
        """The headers to send. A variable that is not set fails only its own origin."""
        templates = self._table.get(origin, {})
        for name in _VARIABLE.findall(" ".join(templates.values())):
            if not self._variables[name] or not _VALUE.fullmatch(self._variables[name]):
                raise SettingsError(
                    f"[local] headers for {origin} need the variable {name}. Set it, to one line."
                )
        return {name: self._filled(template) for name, template in templates.items()}

    def redact(self, origin: str, text: AnyStr) -> AnyStr:
        for secret in self._secrets.get(origin, ()):
            if isinstance(text, str):
                text = text.replace(secret, "[secret]")
            else:
                text = text.replace(secret.encode(errors="replace"), b"[secret]")
        return text

    def _filled(self, template: str) -> str:
        return _VARIABLE.sub(lambda found: self._variables[found[1]], template)

    def _find_secrets(self, origin: str) -> list[str]:
        """The secrets among an origin's headers, longest first so that each goes whole."""
        found = set[str]()
        for header, template in self._table[origin].items():
            variables = {name: self._variables[name] for name in _VARIABLE.findall(template)}
            found.update(value for name, value in variables.items() if _names_a_secret(name))
            value = self._filled(template)
            if header == "cookie":
                found.update(_secret_cookies(value))
            elif _names_a_secret(header) or _LOOKS_RANDOM.search(value):
                found.update([value, *variables.values(), *_LONG_WORD.findall(value)])
            elif not _names_a_label(header):  # When in doubt, a variable holds a secret.
                found.update(text for name, text in variables.items() if not _names_a_label(name))
        return sorted(
            (each for each in found if len(each) >= _SHORTEST_SECRET), key=len, reverse=True
        )


def _names_a_secret(name: str) -> bool:
    """Whether a name is a secret's, as `X-Api-Key` is and `X-Auth-User` is not."""
    return bool(_NAMES_A_SECRET.search(name)) and not _NAMES_A_PERSON.search(name)


def _names_a_label(name: str) -> bool:
    """Whether a name is a label's, as `X-Tenant` is, whose value pages have for other reasons."""
    return bool(_NAMES_A_LABEL.search(name)) and not _names_a_secret(name)


def _secret_cookies(header: str) -> Iterator[str]:
    """The values, and never the names, of the cookies that could be a login."""
    for cookie in header.split(";"):
        name, has_name, value = cookie.strip().partition("=")
        value = value.strip('"') if has_name else name
        is_label = has_name and _names_a_label(name) and _PLAIN_WORDS.fullmatch(value)
        is_long = len(value) >= _SHORTEST_UNNAMED_COOKIE
        if (is_long and not is_label) or (has_name and _names_a_secret(name)):
            yield value
