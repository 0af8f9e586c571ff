"""Questions and facts matched to a rulebook's own wordings."""

from collections.abc import Sequence

from synergy.models.gateway import Gateway
from synergy.rulebook.book import Book
from synergy.rulebook.cases import Case, CaseReader, Said
from synergy.rulebook.written import Rulebook, Untranslated


class TermMatcher(CaseReader):
    can_compile = False

    async def read(
        self, said: Sequence[Said], query: str, rulebook: Rulebook, model: Gateway
    ) -> Case:
        terms = tuple(Book(rulebook).vocabulary.terms)
        unread = (
            Untranslated(quotes=(passage,), why="A stronger model can read it.", affects=terms)
            for role, passage in said
            if role != "question"
        )
        return Case(query, Rulebook(untranslated=tuple(unread)))
