"""A policy cut into numbered passages. No sentence is read here: the model sees the whole text."""

import re
from dataclasses import dataclass

from synergy.journal.policies import Policy
from synergy.rulebook.written import Passage
from synergy.text.markdown import blocks, unwrap
from synergy.text.sentences import sentences

MAX_WORDS = 6000

_MARK = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s")


@dataclass(frozen=True)
class Outline:
    passages: tuple[Passage, ...]
    text: str
    """With its headings and lists, and each passage after its number."""

    @property
    def is_too_long(self) -> bool:
        return (
            len(self.text.split()) - len(self.passages) > MAX_WORDS
            or len(self.text) > 12 * MAX_WORDS
        )


def outline(policy: Policy) -> Outline:
    passages: list[Passage] = []
    lines: list[str] = []
    source, above = policy.text.splitlines(), tuple[str, ...]()
    for block in blocks(policy.text, bare_headings=True):
        for level, heading in enumerate(block.headings, 1):
            if block.headings[:level] != above[:level]:
                lines.append(f"{'#' * level} {' '.join(heading.split())}")
        above, numbered = block.headings, []
        for said in [block.text] if block.form == "row" else sentences(unwrap(block.text)):
            line = f":{block.line_of(said)}" * policy.has_lines
            at = " › ".join([policy.name + line, *(" ".join(h.split()) for h in above[-2:])])
            passages.append(Passage(text=said, at=at))
            numbered.append(f"[{len(passages)}] {said}")
        mark = _MARK.match(source[block.line - 1]) if block.listed else None
        lines += [(mark[0] if mark else "") + " ".join(numbered)] * bool(numbered)
    return Outline(tuple(passages), "\n".join(lines))
