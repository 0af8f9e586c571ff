"""Replies at the foot of the terminal while they are written. The checked reply replaces each."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from synergy.cli.terminal import printable
from synergy.models.streaming import Words

if TYPE_CHECKING:
    from rich.live import Live

_LINES = 12
_BETWEEN_FRAMES = 0.03


class LiveReplies:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._live: Live | None = None
        self._drawn = 0.0

    def show(self, words: Words) -> None:
        is_news = not (words.text and self._texts.get(words.member))
        if words.text is None:
            self._texts.pop(words.member, None)
        else:
            self._texts[words.member] = words.text
        self._draw(now=is_news or time.monotonic() - self._drawn > _BETWEEN_FRAMES)

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """For printing above them."""
        self.close()
        yield
        self._draw(now=True)

    def close(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def _draw(self, *, now: bool) -> None:
        if not self._texts:
            return self.close()
        if not now:
            return
        from rich.console import Console, Group
        from rich.live import Live
        from rich.text import Text

        if not self._live:
            self._live = Live(
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        console, lines = self._live.console, []
        each = max(min(_LINES, console.height - 2) // len(self._texts) - 1, 1)
        for member, text in self._texts.items():
            lines.append(Text(printable(f"{member} is writing...", err=True), style="bold"))
            end = Text(printable(text[-each * console.width :], err=True), style="dim")
            lines += end.wrap(console, console.width)[-each:] if text else []
        self._live.update(Group(*lines), refresh=True)
        self._drawn = time.monotonic()
