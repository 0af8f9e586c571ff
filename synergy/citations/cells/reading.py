"""A claim cut into scopes: the stretches within which figures and names belong together."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from synergy.citations.cells.cell import SPOKEN, Name, Statistic
from synergy.citations.cells.gathering import fields, is_a_year
from synergy.citations.cells.mentions import Mention, keys_of
from synergy.models.entailer import entailment
from synergy.text.figures import Figure, stated_figures
from synergy.text.sentences import clause_spans
from synergy.text.words import is_negated, words

Finder = Callable[[str], list[Mention]]

_LEVEL = re.compile(r"95 ?% (?:confidence|interval|CI\b)", re.I)
_P = re.compile(r"\bp(?:[- ]value)?\b[ :]*(?:of |is |was )?([=<>≈]?) ?$", re.I)
_PER = re.compile(r"\b(?:per|every) (10{2,}|1(?:0{0,2},000)+)\b")
_OF = re.compile(r" (?:out )?of (?:the |our )?")
_COMPARES = -1.0
_TO = re.compile(r"(?: points?| ?pp)?(?: to | and |, | ?– ?)\+?")


@dataclass(frozen=True)
class Scope:
    """A clause, or one field of a row after the row's labels."""

    text: str
    mentions: tuple[Mention, ...]
    around: tuple[tuple[Mention, ...], ...]
    """Those of the rest of the sentence, and then of each line of context, the nearest first."""
    context: tuple[str, ...]
    start: int
    """Where the text would start in the claim."""
    own: int = 0
    """Where the row's labels end."""
    is_row: bool = False

    @cached_property
    def figures(self) -> list[Figure]:
        """Without those that are part of a name, or that say how the others are given."""
        spans = [(m.start, m.end) for m in self.mentions]
        spans += (m.span() for pattern in (_LEVEL, _PER) for m in pattern.finditer(self.text))
        return [
            figure
            for figure in stated_figures(self.text)
            if figure.start >= self.own
            and not any(start <= figure.start < end for start, end in spans)
        ]

    @cached_property
    def statistics(self) -> set[Statistic]:
        said = set(keys_of(self._unnamed))
        found = {s for s, names in SPOKEN.items() if said.intersection(keys_of(" ".join(names)))}
        return found - ({"distinct"} if "difference" in self.text.lower() else set())

    @cached_property
    def _unnamed(self) -> str:
        text = self.text
        for mention in reversed(self.mentions):
            text = f"{text[: mention.start]} {text[mention.end :]}" if mention.is_whole else text
        return text

    def has(self, *said: str) -> bool:
        return not set(keys_of(" ".join(said))).isdisjoint(keys_of(self._unnamed))

    @property
    def is_on_all(self) -> bool:
        return self.has("all overall total")

    def denies(self, mention: Mention) -> bool:
        """As "without a trial" does, or a row's "Trial No"."""
        start = max((m.end for m in self.mentions if m.end <= mention.start), default=0)
        before = words(re.split(r"[,;:(]", self.text[start : mention.start])[-1])[-3:]
        is_no = re.match(
            r"(?: is| =)? (?:No|False|false|0)\b(?![.,]\d|%)", self.text[mention.end :]
        )
        return is_negated(" ".join(before)) or before[-1:] == ["non"] or bool(is_no)

    def part_of(self, figure: Figure) -> Figure | None:
        """For the 45 of "14 of 45", the 14."""
        for part in self.figures:
            if not part.unit and _OF.fullmatch(self.text, part.end, max(part.end, figure.start)):
                return part
        return None

    @cached_property
    def compares(self) -> bool:
        asked = ("One thing is more or less than another.", "Something goes up or down.")
        return self.is_row or any(entailment(self.text, one) > _COMPARES for one in asked)

    @property
    def scale(self) -> int:
        """The 1,000 of "8 in every 1,000"."""
        return int(per[1].replace(",", "")) if (per := _PER.search(self.text)) else 0

    def named(self, column: str) -> list[Name]:
        """That column's groups in their order: here, or else in the nearest line that has any."""
        for mentions in (self.mentions, *self.around):
            if found := groups_in(mentions, column):
                return found
        return []

    def is_named(self, name: Name) -> bool:
        return any(name in m.names for some in (self.mentions, *self.around) for m in some)

    def call(self, name: Name) -> str:
        """As the claim has it, where there is no doubt that it means this."""
        plain = " ".join(re.split(r"_|(?<=[a-z])(?=[A-Z])", str(name)))
        for mention in (m for some in (self.mentions, *self.around) for m in some):
            is_one = len({n.column for n in mention.names}) == 1 or name.value
            if name in mention.names and mention.is_whole and is_one and name.flag is not False:
                has_all = set(keys_of(plain)) <= set(keys_of(mention.text))
                has_all |= "".join(words(plain)) == "".join(words(mention.text))
                if name.value and (column := self._column_of(name)):
                    return f"{mention.text} {column}"
                return mention.text if has_all or name.value else plain
        return plain if name.value else plain.lower()

    def _column_of(self, group: Name) -> str:
        """The "plan" of "the Basic plan"."""
        own = (m for m in self.mentions if Name(group.column) in m.names and not m.groups)
        return next((mention.text for mention in own), "")

    def p_sign(self, figure: Figure) -> str:
        """Empty unless the figure is a p-value."""
        found = _P.search(self.text, 0, figure.start)
        return (found[1] or "=") if found else ""

    def end_of(self, figure: Figure) -> int | None:
        """0 or 1 if it is the first or the second end of an interval."""
        for first, second in zip(self.figures, self.figures[1:], strict=False):
            before = self.text[: first.start].rstrip("+")
            is_led = before.endswith(("(", "[")) or re.search(r"(?:interval|CI)\b[^\d;)]*$", before)
            if (
                figure in (first, second)
                and is_led
                and _TO.fullmatch(self.text, first.end, second.start)
            ):
                return int(figure == second)
        return None

    def sign(self, figure: Figure) -> int:
        """0 if it is written with none."""
        return -1 if figure.value < 0 else int(self.text[: figure.start].endswith("+"))

    def points(self, figure: Figure) -> str:
        """The words that make it percentage points."""
        found = re.match(r"[ -](?:percentage[ -])?(?:points?|pp|pts?)\b", self.text[figure.end :])
        return found[0] if found else ""

    def follows(self, place: int, word: str) -> bool:
        return self.text[:place].lower().split()[-1:] == [word]


def groups_in(mentions: Sequence[Mention], column: str) -> list[Name]:
    sure = [m for m in mentions if m.is_whole or len(m.groups) == 1]
    found = (name for m in sure for name in m.groups if name.column == column)
    return list(dict.fromkeys(found))


def scopes(claim: str, context: str, find: Finder) -> list[Scope]:
    """A part of a sentence is read within the whole, if that is the context's last line."""
    lines = [line for line in context.splitlines() if line.strip()]
    whole = lines.pop() if lines and claim in lines[-1] else claim
    offset, around = whole.index(claim), tuple(tuple(find(line)) for line in reversed(lines))
    frame = Scope("", (), around, tuple(lines), 0)
    found = list(_of_row(whole, frame, find)) or _of_prose(whole, offset, claim, frame, find)
    return [
        replace(scope, start=scope.start - offset)
        for scope in found
        if offset <= scope.start + scope.own < offset + len(claim)
    ]


def _of_prose(whole: str, offset: int, claim: str, frame: Scope, find: Finder) -> list[Scope]:
    found = []
    for start, end in ((offset + a, offset + b) for a, b in clause_spans(claim)):
        around = (tuple(find(whole[:start])), tuple(find(whole[end:])), *frame.around)
        text = whole[start:end]
        found.append(replace(frame, text=text, mentions=(*find(text),), around=around, start=start))
    return found


def _of_row(row: str, frame: Scope, find: Finder) -> Iterator[Scope]:
    parts = fields(row)
    if not parts[1:] or any(len(value.split()) > 12 for _, value in parts):
        return
    has_figures = [bool(replace(frame, text=v, mentions=(*find(v),)).figures) for _, v in parts]
    first = next((n for n, (_, v) in enumerate(parts) if has_figures[n] and not is_a_year(v)), 0)
    labels = [
        f"{name} {value}" if len(value) < 4 else value
        for n, (name, value) in enumerate(parts)
        if n < first
        or (not has_figures[n] and find(f"{name} {value}"))
        or (not n and any(m.groups and m.end > len(name) for m in find(f"{name} {value}")))
    ]
    lead = f"{', '.join(labels)}, " * bool(labels)
    # A change is of the later column, against the earlier.
    heads = tuple(m for name, _ in reversed(parts) for m in find(name) if m.groups)
    frame, start = replace(frame, around=(heads, *frame.around), own=len(lead), is_row=True), 0
    for field, (name, value) in zip(row.split("; "), parts, strict=True):
        if value not in labels and f"{name} {value}" not in labels:
            text = lead + field
            yield replace(frame, text=text, mentions=(*find(text),), start=start - len(lead))
        start += len(field) + 2
