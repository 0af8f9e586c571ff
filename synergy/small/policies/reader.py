"""Questions and facts matched to a rulebook's own wordings."""

import asyncio
from collections.abc import Sequence

from synergy.errors import LogicError
from synergy.logic import meanings
from synergy.models.embedder import similarity
from synergy.models.gateway import Gateway
from synergy.rulebook import answers
from synergy.rulebook.book import Book
from synergy.rulebook.cases import Case, CaseReader, Said
from synergy.rulebook.vocabulary import Vocabulary
from synergy.rulebook.words import asked
from synergy.rulebook.written import ACTION, Rule, Rulebook, Thing, Untranslated
from synergy.small.policies.matching import meant
from synergy.small.policies.mentions import new_things
from synergy.small.policies.readings import Readings
from synergy.text.words import opens_with_pronoun, terms

_ABOUT = 0.7
"""How near in meaning a question is to a term, if it is about it with no word in common."""
_BEARS_ON = 0.35
"""The same with a word in common, and for a sentence that could overturn an answer."""
_SHOWN = 3
_STRONGER = "A stronger model can read it."


class TermMatcher(CaseReader):
    """Code lists the readings and the encoders verify one. The chat model is not asked."""

    can_compile = False

    async def read(
        self, said: Sequence[Said], query: str, rulebook: Rulebook, model: Gateway
    ) -> Case:
        return await asyncio.to_thread(_case, list(said), query, rulebook)


def _case(said: list[Said], query: str, rulebook: Rulebook) -> Case:
    book, new = Book(rulebook), dict[str, str]()
    if not query:
        own = [one for one in said if one.role == "question"]
        if not own:
            return Case("")
        said.remove(last := max(reversed(own), key=lambda one: one.passage.text.endswith("?")))
        query, new = _query(last.passage.text, book.vocabulary)
        if not query:
            return Case("")
    answers.question(query, book)  # Its new names join the vocabulary, each with its kind.
    vocabulary, before = book.vocabulary, Book(rulebook).vocabulary.called
    things = tuple(
        Thing(thing=name, kind=kind, called=new.get(name, ""))
        for kind, names in vocabulary.kinds.items()
        for name in names
        if name not in before
    )
    facts = Rulebook(things=things)
    book = Book(rulebook + facts)
    for number, (role, passage) in enumerate(said, 1):
        found = Readings(passage.text, book.vocabulary, {})
        if not passage.text.endswith("?") and (fact := meant(found, found.statements())):
            is_supposed = role == "supposed"
            rule = Rule(
                id=f"fact {number}", quotes=(passage,), logic=fact.logic, supposed=is_supposed
            )
            facts += Rulebook(rules=(rule,))
        elif affects := _bears_on(found, book) if role == "known" else tuple(vocabulary.terms):
            left = Untranslated(quotes=(passage,), why=_STRONGER, affects=affects)
            facts += Rulebook(untranslated=(left,))
    return Case(query, facts)


def _query(text: str, vocabulary: Vocabulary) -> tuple[str, dict[str, str]]:
    """With what its new things are called. Empty if the question is about something else."""
    proper, common = new_things(text, vocabulary)
    for new in (proper, proper | common):
        found = Readings(text, vocabulary, new)
        reading = meant(found, found.questions())
        if not reading and not text.endswith("?"):
            reading = meant(found, found.statements())
        if reading:
            return reading.logic, new
    nearness = Readings(text, vocabulary, {}).nearness
    if not any(
        near > _ABOUT or (near > _BEARS_ON and terms(text) & terms(term.entry.says))
        for term, near in nearness.items()
    ):
        return "", {}
    raise LogicError(
        f"The question was not read for certain. {_STRONGER} "
        f"The nearest that can be asked: {_nearest(Readings(text, vocabulary, proper))}"
    )


def _nearest(found: Readings) -> str:
    readings = sorted(found.questions(), key=lambda own: -similarity(found.text, own.wording))
    shown = {own.logic: own.wording for own in readings if own.short or own.term.type == ACTION}
    for term in found.terms * (not shown):
        mode, kinds = "may " * (term.type == ACTION), ", ".join(term.kinds).upper()
        logic = f"{mode}{term.name}{kinds and f'({kinds})'}"
        shown[logic] = asked(term, found.names_for(term), "may")
    return " ".join(f"“{text}” `{logic}`" for logic, text in list(shown.items())[:_SHOWN])


def _bears_on(found: Readings, book: Book) -> tuple[str, ...]:
    """The terms that it comes near, or whose rules it does, and those of the things it names."""
    vocabulary = book.vocabulary
    if opens_with_pronoun(found.text) or meanings.overrules(found.text, plainly=False):
        return tuple(vocabulary.terms)
    kinds = {kind for kind, own in vocabulary.kinds.items() if set(own) & set(found.named)}
    affects = {
        term.name
        for term, nearness in found.nearness.items()
        if nearness > _BEARS_ON or kinds & {*term.kinds, term.type}
    }
    for rule in book.written.rules:
        if any(similarity(found.text, quote.text) > _BEARS_ON for quote in rule.quotes):
            affects |= book.terms_set_by(rule)
    return tuple(sorted(affects))
