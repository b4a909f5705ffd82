"""Running our scripts in a tab's main frame.

They run in an isolated world, where nothing that the page's own scripts patch has any effect.
Only `watch.js` runs in the page's world, and a page that fools it gains nothing but time.
"""

import asyncio
import functools
import json
import math
from importlib.resources import files
from typing import Any

import attrs

from ._devtools import Refused, Tab

_ATTEMPTS = 20  # A navigation ends the world, and refuses commands until the next is there.
_RETRY_SECONDS = 0.05
_ISOLATED_SCRIPTS = ("tree", "glance", "scroll", "hiding", "snapshot", "rows", "lists", "gather")


@attrs.frozen(kw_only=True)
class Glance:
    """The state of a page's visible text."""

    is_parsed: bool
    length: int
    own_length: int
    """The length outside the site's menus, header and footer."""
    says_to_wait: bool
    """Whether the main content is little but a word such as "Loading…", or a spinner."""
    digest: int
    """A digest of the text that is blind to digits, so that a clock is no change."""


@attrs.frozen(kw_only=True)
class Snapshot:
    url: str
    html: str
    truncated: bool


@functools.cache
def _script(name: str) -> str:
    return (files(__package__) / "scripts" / f"{name}.js").read_text("utf-8")


class Page:
    def __init__(self, tab: Tab) -> None:
        self._session = tab.session
        self._frame = tab.main_frame
        self._world: int | None = None

    async def open(self, url: str, user_agent: str) -> str | None:
        """Go to the URL, and wait for its first reply. If none is shown, give Chromium's reason."""
        session = self._session
        session.handlers["Page.javascriptDialogOpening"] = lambda _: session.tell(
            "Page.handleJavaScriptDialog", accept=False
        )
        session.handlers["Page.frameNavigated"] = self._on_navigation
        await asyncio.gather(
            session.send("Inspector.enable"),
            session.send("Page.enable"),
            session.send("Emulation.setUserAgentOverride", userAgent=user_agent),
            session.send("Page.addScriptToEvaluateOnNewDocument", source=_script("watch")),
        )
        outcome = await session.send("Page.navigate", url=url)
        return outcome.get("errorText") or None

    async def glance(self) -> Glance:
        return Glance(**await self._call("glance()"))

    async def shortest_wait(self, *, has_grown: bool) -> float:
        """The shortest delay of the timers and workers that the page awaits, or infinity."""
        try:
            seconds = await self._evaluate(f"+__webseamShortestWait({json.dumps(has_grown)})", None)
        except Refused:
            return math.inf
        return float(seconds) if isinstance(seconds, int | float) else math.inf

    async def scroll(self, *, to_the_end: bool) -> bool:
        """Scroll on by some screens, and tell whether there was anywhere to go."""
        return bool(await self._call(f"scrollOn({json.dumps(to_the_end)})"))

    async def rewind_lists(self) -> list[bool]:
        """Go to the top of each virtual list, and tell of each whether it opened lower."""
        return list(await self._call("rewindLists()"))

    async def climb_list(self, index: int) -> bool:
        """Go to the top of a list again, and tell whether earlier rows had come above."""
        return bool(await self._call(f"climbList({index})"))

    async def gather_rows(self, index: int, max_chars: int) -> bool:
        """Keep a list's rows for the snapshot and scroll on, and tell whether any was new."""
        return bool(await self._call(f"gatherRows({index}, {max_chars})"))

    async def have_lists_gaps(self) -> bool:
        """Whether a list leapt over some of its rows, or never drew them."""
        return bool(await self._call("haveListsGaps()"))

    async def were_only_lists_scrolled(self) -> bool:
        """Whether the last scroll moved nothing but virtual lists."""
        return bool(await self._call("wereOnlyListsScrolled()"))

    async def snapshot(self, max_chars: int) -> Snapshot:
        return Snapshot(**await self._call(f"snapshot({max_chars})"))

    def _on_navigation(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self._frame:
            self._world = None

    async def _call(self, expression: str) -> Any:
        for _ in range(_ATTEMPTS - 1):
            try:
                return await self._evaluate(expression, await self._isolated_world())
            except Refused:
                self._world = None
                await asyncio.sleep(_RETRY_SECONDS)
        return await self._evaluate(expression, await self._isolated_world())

    async def _isolated_world(self) -> int:
        if self._world is not None:
            return self._world
        made = await self._session.send("Page.createIsolatedWorld", frameId=self._frame)
        world = self._world = int(made["executionContextId"])
        await self._evaluate("\n".join(map(_script, _ISOLATED_SCRIPTS)), world)
        return world

    async def _evaluate(self, expression: str, world: int | None) -> Any:
        where = {} if world is None else {"contextId": world}
        reply = await self._session.send(
            "Runtime.evaluate",
            expression=expression,
            returnByValue=True,
            awaitPromise=True,
            **where,
        )
        if "exceptionDetails" in reply:
            raise Refused("a script of ours", reply["result"].get("description", "it threw"))
        return reply["result"].get("value")
