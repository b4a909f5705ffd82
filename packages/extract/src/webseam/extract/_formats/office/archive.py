"""The zip archive that an Office or EPUB file is, read within limits.

Sizes are judged as the archive declares them, before anything is unpacked, and no member is ever
read past its declared size.
"""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from webseam.extract._document import ExtractError
from webseam.text.invisible import one_line

MAX_MEMBERS = 20_000
MAX_UNPACKED_BYTES = 300_000_000
# A document is held whole, in some fifteen times the size of its XML. Sheets are streamed.
MAX_DOCUMENT_BYTES = 40_000_000
MAX_WORKBOOK_BYTES = 100_000_000

_MEDIA = re.compile(
    r".*\.(png|jpe?g|gif|bmp|tiff?|webp|[ew]mf|wdp|mp[34]|m4[av]|mov|wav|wmv|avi|[ot]tf|woff2?"
    r"|odttf|fntdata)",
    re.IGNORECASE,
)
_FAULTS = (
    zipfile.BadZipFile, zlib.error, EOFError, ValueError, LookupError, NotImplementedError,
    ElementTree.ParseError,
)  # fmt: skip


class Relation(NamedTuple):
    """What one member of an archive refers to."""

    kind: str
    """The last word of its type, as in `worksheet`."""
    target: str
    """A member's name, or an address."""


def has_member(data: bytes, pattern: str) -> bool:
    """Whether a zip has such a member. One that was cut short has only lost its index."""
    try:
        names = [_name(member) for member in zipfile.ZipFile(io.BytesIO(data)).infolist()]
    except _FAULTS:
        return bool(re.search(pattern.encode(), data))
    return any(re.fullmatch(pattern, name) for name in names)


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise damaged() from error


def damaged() -> ExtractError:
    return ExtractError(
        "This file is damaged or incomplete. Download it again, or look for another copy."
    )


def encrypted() -> ExtractError:
    return ExtractError(
        "This file is encrypted and needs a password. Look for an unprotected copy."
    )


class Archive:
    """The members of a zip, less its pictures, sound and fonts."""

    def __init__(self, data: bytes) -> None:
        with reporting_damage():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        members = self._zip.infolist()
        if len(members) > MAX_MEMBERS:
            raise ExtractError(f"This file has over {MAX_MEMBERS:,} parts, the limit. Split it.")
        _check_size(sum(member.file_size for member in members), MAX_UNPACKED_BYTES)
        self._members = {_name(each): each for each in members if not _MEDIA.fullmatch(_name(each))}

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def check_size(self, limit: int) -> None:
        _check_size(sum(member.file_size for member in self._members.values()), limit)

    def open(self, name: str) -> IO[bytes]:
        member = self._members[name]
        if member.flag_bits & 1:
            raise encrypted()
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged()  # Office has no others, and they cannot be unpacked in steps.
        return self._zip.open(member)

    def read(self, name: str) -> bytes:
        with reporting_damage(), self.open(name) as file:
            return file.read(self._members[name].file_size)

    def names(self, pattern: str) -> list[str]:
        return [name for name in self._members if re.fullmatch(pattern, name)]

    def xml(self, name: str) -> Element:
        with reporting_damage():
            return ElementTree.fromstring(self.read(name))

    def relations(self, name: str) -> dict[str, Relation]:
        """What a member refers to, by the ids that it uses."""
        folder, file = posixpath.split(name)
        if (listing := f"{folder}/_rels/{file}.rels") not in self:
            return {}
        relations = {}
        for each in self.xml(listing):
            target = each.get("Target", "")
            if each.get("TargetMode") != "External":
                path = posixpath.join("/", folder, unquote(target).replace("\\", "/"))
                target = posixpath.normpath(path).lstrip("/")
            relations[each.get("Id", "")] = Relation(each.get("Type", "").split("/")[-1], target)
        return relations

    def title(self) -> str | None:
        """The title that the file's properties state."""
        if "docProps/core.xml" not in self:
            return None
        return one_line(self.xml("docProps/core.xml").findtext("{*}title") or "") or None

    def repacked(self, replaced: Mapping[str, bytes] | None = None) -> bytes:
        """A zip of the members, with those in `replaced` put in."""
        self.check_size(MAX_DOCUMENT_BYTES)
        replaced = replaced or {}
        kept = {name: self.read(name) for name in self._members if name not in replaced}
        return pack({**kept, **replaced})


def pack(members: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def relation_id(element: Element) -> str:
    """An element's `r:id`, whose namespace differs between the editions of the format."""
    return next((value for key, value in element.attrib.items() if key.endswith("}id")), "")


def _name(member: zipfile.ZipInfo) -> str:
    return member.filename.replace("\\", "/").lstrip("/")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ExtractError(
            f"This file unpacks to {size / 1e6:,.0f} MB, which is over the limit of "
            f"{limit / 1e6:,.0f} MB. Split it, or look for a smaller version."
        )
