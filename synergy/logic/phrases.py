"""How a .lp file's own comments word its atoms, as in `% reads late(O): order O is overdue`."""

import re
from collections.abc import Iterable

from synergy.logic.names import constant_name, is_variable
from synergy.logic.plain_words import in_words
from synergy.logic.statements import Literal

_COMMENT = re.compile(r"^[ \t]*% *reads (-?)(\w+)(?:\(([^()\n]*)\))?: *(\S.*)", re.M)


def comments_in(program: str) -> str:
    return "\n".join(found[0].strip() for found in _COMMENT.finditer(program))


class Phrases:
    def __init__(self, programs: Iterable[str] = ()) -> None:
        self._known = [
            (name, bool(sign), [term.strip() for term in terms.split(",") if term], words)
            for program in programs
            for sign, name, terms, words in _COMMENT.findall(program)
        ]

    def __call__(self, literal: Literal) -> str:
        """As a clause. The first comment that fits gives it, or else the predicate's name does."""
        if (words := self._stated(literal)) is not None:
            return words
        if literal.negated and (words := self._stated(literal.opposite())):
            return f"it is not the case that {words}"
        return in_words(literal)

    def _stated(self, literal: Literal) -> str | None:
        wanted = literal.predicate, literal.negated, len(literal.args)
        for name, negated, terms, words in () if literal.comparison else self._known:
            if (name, negated, len(terms)) != wanted:
                continue
            given = dict(zip(terms, literal.args, strict=True))
            bound = {term: arg for term, arg in given.items() if term[:1].isupper() or term == "_"}
            if all(constant_name(term) == given[term] for term in given.keys() - bound):
                return _filled(words.strip().rstrip("."), bound)
        return None


def _filled(words: str, bound: dict[str, str]) -> str:
    names = {term: "anything" if is_variable(arg) else arg for term, arg in bound.items()}
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), words)
