"""An entry's argument places: what each takes, and in which style, going by its examples."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from synergy.bdi.terms import Quoted, Term, Variable
from synergy.chat.lexicon import in_words, leaves
from synergy.chat.mentions import Kind, Mention, kind_of
from synergy.language.words import terms, words
from synergy.logic.names import ends_in_s
from synergy.models.embedder import similarity

_COUNTED = terms("id number amount price cost quantity count rating total capacity")


@dataclass(frozen=True, eq=False)
class Slot:
    label: str
    examples: tuple[Any, ...]

    @cached_property
    def given(self) -> list[Any]:
        return [example for example in self.examples if not isinstance(example, Variable)]

    @cached_property
    def known(self) -> list[Any]:
        return list(dict.fromkeys(v for v in leaves(self.given) if not isinstance(v, Variable)))

    @cached_property
    def parts(self) -> list["Slot"]:
        """The places within it, if its values are like `size(2, metres)`."""
        shapes = {(e.name, len(e.args)) if isinstance(e, Term) else ("", 0) for e in self.given}
        if len(shapes) != 1 or shapes.pop()[1] < 2:
            return []
        return [Slot("", column) for column in zip(*(e.args for e in self.given), strict=True)]

    @cached_property
    def wrappers(self) -> list[str]:
        """The unit in `euros(5)`, or the sort in `wine(red)`."""
        return [e.name for e in self.given if isinstance(e, Term) and len(e.args) == 1]

    @property
    def is_list(self) -> bool:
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
        return self.kind in (None, "word" if mention.is_text else mention.kind)

    def likeness(self, mention: Mention) -> float:
        texts = [self.label, *(in_words(str(value)) for value in self.known[:12])]
        near = (similarity(mention.value.lower(), text) for text in texts if text)
        return max(near, default=0) if mention.is_text else 0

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
        is_quoted = 2 * sum(isinstance(known, Quoted) for known in self.known) > len(self.known)
        if is_quoted or not (mention.is_text and value.isascii()):
            has_capitals = mention.kind == "word" and any(str(k)[:1].isupper() for k in self.known)
            return Quoted(value[0].upper() + value[1:] if has_capitals else value)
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


def slots(labels: Sequence[str], examples: Sequence[Term]) -> list[Slot]:
    columns = zip(*(example.args for example in examples), strict=True)
    return [Slot(label, column) for label, column in zip(labels, columns, strict=True)]
