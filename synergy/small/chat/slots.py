"""An entry's argument places: what each takes, and in which style, going by its examples."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import Any

from synergy.bdi.terms import Quoted, Term, Variable
from synergy.bdi.wording import name_in_words
from synergy.chat.lexicon import Entry, leaves
from synergy.logic.names import ends_in_s
from synergy.models.embedder import similarity
from synergy.small.chat.mentions import Kind, Mention, kind_of
from synergy.text.words import terms, words

_COUNTED = terms("id number amount price cost quantity count rating total capacity age year")


@dataclass(frozen=True)
class Template(Entry):
    """An entry, with what the agent's other entries show of its places."""

    kin: tuple[tuple[str, ...], ...] = ()
    """For each argument, the texts that places of its sort hold in any entry."""
    elsewhere: tuple[str, ...] = ()
    """All the agent's texts, which show the style for a place that has no example."""

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        args = [list(example.args) for example in self.examples]
        texts = [*self.labels, *(name_in_words(v) for v in leaves(args) if isinstance(v, str))]
        sorts = (arg.name for example in args for arg in example if isinstance(arg, Term))
        return self.name_terms | terms(" ".join([*texts, *sorts]))

    @cached_property
    def name_terms(self) -> frozenset[str]:
        return terms(name_in_words(self.name)) or frozenset(words(name_in_words(self.name)))


def templates(entries: Sequence[Entry]) -> list[Template]:
    """Two places hold the same sort of thing if they share a label or a text."""
    everywhere = [place for entry in entries for place in _texts(entry)]
    every_text = tuple(dict.fromkeys(text for _, texts in everywhere for text in texts))

    def kin(label: str, own: list[str]) -> tuple[str, ...]:
        return tuple(
            text
            for other, theirs in everywhere
            if (label and label == other) or not set(own).isdisjoint(theirs)
            for text in theirs
        )

    return [
        Template(
            e.name, e.examples, e.is_goal, e.description, tuple(starmap(kin, _texts(e))), every_text
        )
        for e in entries
    ]


def _texts(entry: Entry) -> list[tuple[str, list[str]]]:
    """Each argument's label, and the texts that it holds."""
    columns = zip(*(example.args for example in entry.examples), strict=True)
    texts = ([arg for arg in column if isinstance(arg, str)] for column in columns)
    return list(zip(entry.labels, texts, strict=True))


@dataclass(frozen=True, eq=False)
class Slot:
    label: str
    examples: tuple[Any, ...]
    kin: tuple[str, ...] = ()
    elsewhere: tuple[str, ...] = ()
    is_unit: bool = False

    @cached_property
    def given(self) -> list[Any]:
        return [example for example in self.examples if not isinstance(example, Variable)]

    @cached_property
    def known(self) -> list[Any]:
        own = [value for value in leaves(self.given) if not isinstance(value, Variable)]
        is_text = all(isinstance(value, str) for value in own)
        return list(dict.fromkeys([*own, *self.kin * is_text]))

    @cached_property
    def parts(self) -> list["Slot"]:
        """The places within it, if its values are like `size(2, metres)`."""
        shapes = {(e.name, len(e.args)) if isinstance(e, Term) else ("", 0) for e in self.given}
        if len(shapes) != 1 or shapes.pop()[1] < 2:
            return []
        columns = list(zip(*(example.args for example in self.given), strict=True))
        is_measure = [Slot("", column).kind for column in columns] == ["number", "word"]
        return [Slot("", c, is_unit=is_measure and n == 1) for n, c in enumerate(columns)]

    @cached_property
    def wrappers(self) -> list[str]:
        """The unit in `euros(5)`, or the sort in `wine(red)`."""
        return [e.name for e in self.given if isinstance(e, Term) and len(e.args) == 1]

    @property
    def is_list(self) -> bool:
        if not self.given:
            return "list" in words(self.label)
        return any(isinstance(example, list) for example in self.given)

    @cached_property
    def kind(self) -> Kind | None:
        if self.known:
            return Counter(map(kind_of, self.known)).most_common(1)[0][0]
        if said := {"date", "time"} & set(words(self.label)):
            return "date" if "date" in said else "time"
        return "number" if terms(self.label) & _COUNTED else "word" if self.label else None

    def places(self) -> Iterator["Slot"]:
        yield from (
            (place for part in self.parts for place in part.places()) if self.parts else [self]
        )

    def takes(self, mention: Mention) -> bool:
        is_for_email = "email" in words(self.label) or any("@" in str(k) for k in self.known)
        if (is_for_email or self.known) and is_for_email != ("@" in str(mention.value)):
            return False
        return self.kind in (None, "word" if mention.is_text else mention.kind)

    def likeness(self, mention: Mention) -> float:
        """A plain word may be like the label, as "expert" is like Specialty, and be no value."""
        texts = [name_in_words(str(value)) for value in self.known[:12]]
        texts += [self.label] * (mention.kind == "name" or not (mention.is_verb or self.known))
        near = (similarity(mention.value.lower(), text) for text in texts if text)
        return max(near, default=0) if mention.is_text else 0

    @cached_property
    def has_capitals(self) -> bool | None:
        """None if its values do not show it, as atoms cannot."""
        quoted = [known for known in self.known if isinstance(known, Quoted)]
        return any(not known[:1].islower() for known in quoted) if quoted else None

    def _is_quoted(self, mention: Mention) -> bool:
        if self.known or mention.kind != "name":
            texts = self.known or self.elsewhere
            return 2 * sum(isinstance(text, Quoted) for text in texts) > len(texts)
        return any(isinstance(text, Quoted) for text in self.elsewhere)

    def styled(self, mention: Mention) -> Any:
        value = mention.value
        if mention.kind == "number":
            return value
        if isinstance(value, tuple):
            year, month, day = value
            is_iso = not self.known or "-" in str(self.known[0])
            return Quoted(
                f"{year}-{month:02}-{day:02}" if is_iso else f"{day:02}/{month:02}/{year}"
            )
        is_atom = mention.is_text and re.fullmatch(r"[A-Za-z][\w .'-]*", value, re.ASCII)
        if self._is_quoted(mention) or not is_atom:
            is_raised = mention.kind == "word" and self.has_capitals
            return Quoted(value[0].upper() + value[1:] if is_raised else value)
        atom = "_".join(words(value))
        if (
            mention.kind == "word"
            and ends_in_s(atom)
            and not any(ends_in_s(str(k)) for k in self.known)
        ):
            return re.sub(r"(?<=[cs]h)es$|(?<=[xo])es$|s$", "", re.sub("ies$", "y", atom))
        return atom

    def built(self, found: dict["Slot", Any], sentence: str) -> Any:
        if self.parts:
            args = tuple(part.built(found, sentence) for part in self.parts)
            is_said = not all(isinstance(arg, Variable) for arg in args)
            return Term(self.given[0].name, args) if is_said else Variable()
        value = found.get(self, Variable())
        said = [name for name in self.wrappers if terms(name) & terms(sentence)]
        if self.kind == "number" and self.wrappers and self in found:
            said += re.findall(rf"\b{re.escape(str(value))} ([a-z]+s)\b", sentence)
            said += self.wrappers
        return Term(said[0], (value,)) if said and self in found else value


def slots(entry: Template) -> list[Slot]:
    columns = zip(*(example.args for example in entry.examples), strict=True)
    return [
        Slot(label, column, kin, entry.elsewhere)
        for label, column, kin in zip(entry.labels, columns, entry.kin, strict=True)
    ]


def places(outer: list[Slot]) -> list[Slot]:
    return [place for slot in outer for place in slot.places()]
