"""What a user supposes for one question. It goes into a history that lives in memory only."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import product

from synergy.api.changing import derive_anew
from synergy.citations import meaning
from synergy.decisions.supposing import answers, deriving
from synergy.decisions.supposing.reading import changes_in
from synergy.decisions.targets import TargetReader
from synergy.errors import InputError, LogicError
from synergy.files import as_typed
from synergy.journal.events import Learned
from synergy.journal.history import History
from synergy.journal.views import ClaimLog
from synergy.knowledge.beliefs.forms import read as on_beliefs
from synergy.knowledge.questions import Knowledge
from synergy.knowledge.supposing import IN_PART, not_applied, supposed
from synergy.logic.notation import parse, parse_query, written
from synergy.logic.statements import Query
from synergy.models.gateway import Gateway
from synergy.records import SUPPOSED, SUPPOSITION, Answer, Claim, Source
from synergy.settings import Settings
from synergy.text.words import words

_MOST = 20
_LONGEST = 2000
ONLY_RULES = (
    "A supposition changes what rules derive from facts, and a run's hypotheses and verdict. "
    "It is not applied to tables, documents or what members said."
)


def add_suppositions(lines: Sequence[str], history: ClaimLog) -> None:
    """Each becomes a given claim whose author is SUPPOSED."""
    if len(lines) > _MOST:
        raise InputError(f"A question can have {_MOST} suppositions at most.")
    sources = [_source(line, history.run) for line in lines]
    claims = (Claim.given(source).model_copy(update={"by": SUPPOSED}) for source in sources)
    if sources:
        history.record(Learned(claims=tuple(claims), sources=tuple(sources)))


def _source(line: str, run: str) -> Source:
    """A line that is not in the logic's notation stays text, for other readers."""
    if not isinstance(line, str) or len(line) > _LONGEST:
        raise InputError(f"A supposition is a text of up to {_LONGEST:,} characters.")
    said = as_typed(line).split()
    for opener in ("suppose", "that"):  # People repeat the option's own word.
        if not said or said[0].lower() != opener:
            break
        del said[0]
    if not words(text := " ".join(said)):
        raise InputError('A supposition is empty. Give a fact, such as "Ann is a manager."')
    logic = ""
    with suppress(LogicError):
        logic = written(parse(text.rstrip(".")))
    source = Source.of("fact", SUPPOSITION, text + "." * (text[-1] not in ".?!"), run)
    return source.model_copy(update={"logic": logic})


async def answer_supposing(
    question: str, history: History, model: Gateway, settings: Settings, translations: int
) -> Answer:
    """On a run, its results are derived again first. Any other question goes to the solver."""
    standing, query = deriving.compared(history, history), _in_notation(question)
    changes = await changes_in(supposed(history), history, model)
    asked = await answers.asked(question, query, standing, history, model)
    others = [claim for claim in supposed(history) if claim not in changes]
    if not (changes or asked):
        return await _solved(question, history, model, settings, translations)
    changed = _without(list(changes), history)
    with closing(Knowledge(changed, settings)) as knowledge:
        await knowledge.formaliser.formalise([] if history.study.design else others, model)
        try:
            deriving.check_ruled(others, changed, model.part(TargetReader))
            notes = deriving.apply(changes, changed)
            await derive_anew(changed, knowledge)
        except (InputError, LogicError) as error:
            return not_applied(question, str(error))
    results = deriving.compared(history, changed)
    if asked:
        answer = answers.answer(question, asked, results, changed)
    else:
        if not (query and deriving.are_ruled(query.literals, changed)):
            changed.record(Learned(claims=tuple(changes)))  # They replace stated facts too.
        answer = await _solved(question, changed, model, settings, translations)
    text = "\n".join([answer.answer, *answers.in_words(results)])
    notes = list(dict.fromkeys([*notes, *answer.notes]))
    return answer.model_copy(update={"answer": text, "notes": tuple(notes), "rederived": results})


async def _solved(
    question: str, history: History, model: Gateway, settings: Settings, translations: int
) -> Answer:
    """Any answer but the solver's would quote things as they stand."""
    if on_beliefs(question, history):
        return not_applied(question, ONLY_RULES)
    with closing(Knowledge(history, settings)) as knowledge:
        if ruled := await knowledge.policies.ask(question, model, ""):
            return ruled
        answer = await knowledge.from_claims(question, model, "", translations)
    if answer.route != "solver":
        return not_applied(question, ONLY_RULES).model_copy(update={"notes": answer.notes})
    unused = (c for c in supposed(history) if c.id not in {step.claim for step in answer.proof})
    sentences = [claim.text for claim in unused if not history.sources[claim.sources[0]].logic]
    facts = [
        s.text for s in answer.proof if s.claim and "->" not in s.logic and ":-" not in s.logic
    ]
    for said, fact in product(sentences, facts):
        if not fact.endswith(IN_PART) and meaning.denies(said, fact):
            reason = (
                f'The supposition "{said}" may contradict "{fact}" Say that this does not hold.'
            )
            return not_applied(question, reason)
    return answer


def _in_notation(question: str) -> Query | None:
    with suppress(LogicError):
        query = parse_query(question.rstrip("?."))
        return query if all(literal.args for literal in query.literals) else None
    return None


def _without(claims: Sequence[Claim], history: History) -> History:
    """A copy that has only the sources of these claims."""
    copy = History(history.run)
    for entry in history.entries:
        if isinstance(event := entry.event, Learned):
            kept = tuple(claim for claim in event.claims if claim not in claims)
            entry = replace(entry, event=event.model_copy(update={"claims": kept}))
        copy.add(entry)
    return copy
