"""A policy compiled and reviewed: its rulebook's faults, and the cases kept beside it."""

from collections.abc import Sequence
from contextlib import aclosing, suppress
from pathlib import Path

from pydantic import field_validator

from synergy.api import many
from synergy.api.blocking import finish
from synergy.api.profiles import open_gateway, part_for
from synergy.api.questions import ask
from synergy.errors import InputError, LogicError
from synergy.files import read_text
from synergy.records import Answer, Record
from synergy.rulebook import files, review, syntax
from synergy.rulebook.book import Book
from synergy.rulebook.formulas import Amount
from synergy.rulebook.quantities import shown
from synergy.rulebook.review import Fault
from synergy.rulebook.shelf import Shelf, Shelved
from synergy.rulebook.words import reading
from synergy.rulebook.written import Entry, Rulebook, Untranslated
from synergy.scenario.facts import Facts, FactSplitter
from synergy.settings import Settings

_CASES = ".cases.yaml"
_VERDICTS = {"yes": "true", "no": "false", "none": "false"}


class _Case(Entry):
    ask: str
    suppose: tuple[str, ...] = ()
    expect: str

    @field_validator("suppose", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("expect", mode="before")
    @classmethod
    def _names(cls, value: object) -> object:
        return ", ".join(map(str, value)) if isinstance(value, list) else value


class _Cases(Entry):
    version: int = 1
    cases: tuple[_Case, ...]


class CaseResult(Record):
    place: str
    expected: str
    passed: bool
    answer: Answer


class PolicyCheck(Record):
    """What `check_policy` found.

    Args:
        ok: No case failed, and there is no overlap or contradiction. A gap only gives `unknown`.
        rulebooks: The files to read and edit.
        rules: The plain reading of each rule as it is now, by its id.
        edited: The ids of the rules whose `reads` no longer says that.
        untranslated: The passages that are not in logic, each with its `why` and `affects`.
        differences: Cases on which a second translation differed from the one that was kept.
        faults: The gaps, overlaps and contradictions, each with an example.
        cases: Each of yours, with its `place`, `expected`, `passed` and `answer`.
    """

    ok: bool
    rulebooks: tuple[str, ...]
    rules: dict[str, str]
    edited: tuple[str, ...]
    untranslated: tuple[Untranslated, ...]
    differences: tuple[str, ...]
    faults: tuple[Fault, ...]
    cases: tuple[CaseResult, ...]


def check_policy(paths: Sequence[str | Path], settings: Settings | None = None) -> PolicyCheck:
    """Compile a policy unless it has a rulebook, look for faults, and run the cases beside it.

    Args:
        paths: A policy or a rulebook, or several that are used together.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    settings = settings or Settings.load()
    given = [Path(path).expanduser() for path in many(paths)]
    stated = Facts(part_for(FactSplitter, settings))
    for path in given:
        stated.add_file(path)
    if not stated.policies:
        raise InputError("There is no policy to compile: it holds only logic, which needs none.")
    found = finish(_compiled(stated, settings))
    whole = sum((files.loaded(s.text, str(s.path or s.policy.name)) for s in found), Rulebook())
    kept = [s.path for s in found if s.path]
    beside = (cases_beside(path) for path in (*given, *kept))
    cases = [case for path in dict.fromkeys(beside) if path.is_file() for case in _cases(path)]
    try:
        faults = review.faults(whole)
    except LogicError as error:
        raise InputError(f"The rulebook could not be checked. {error}") from error
    results = [_run(case, given, settings) for case in cases]
    book = Book(whole)
    readings = {rule.id: reading(rule, book) for rule in whole.rules}
    return PolicyCheck(
        ok=all(f.kind == "gap" for f in faults) and all(result.passed for result in results),
        rulebooks=tuple(str(p) for p in (*given, *kept) if files.is_rulebook(p)),
        rules=readings,
        edited=tuple(
            r.id for r in whole.rules if r.reads and r.reads.split() != readings[r.id].split()
        ),
        untranslated=whole.untranslated,
        differences=whole.differences,
        faults=tuple(faults),
        cases=tuple(results),
    )


async def _compiled(stated: Facts, settings: Settings) -> list[Shelved]:
    async with aclosing(open_gateway(None, settings)) as model:
        found = await Shelf(settings.home).rulebooks(stated.policies, Rulebook(), model)
    for shelved in (shelved for shelved in found if not shelved.text):
        how = "That takes a strong model, once: add --model openai:NAME. Any model can then use it."
        raise InputError(f"{shelved.policy.name} is not compiled. {shelved.reason or how}")
    return found


def is_cases(path: Path) -> bool:
    return path.name.lower().endswith(_CASES)


def cases_beside(path: Path) -> Path:
    stem = path.name[: -len(files.SUFFIX)] if files.is_rulebook(path) else path.stem
    return path.with_name(stem + _CASES)


def _cases(path: Path) -> tuple[_Case, ...]:
    data = files.parsed(read_text(path), str(path))
    found = files.validated(_Cases, {"cases": data} if isinstance(data, list) else data, str(path))
    if found.version > 1:
        raise InputError(
            f"{path} has cases of version {found.version}. Upgrade Synergy to run them."
        )
    return found.cases


def _run(case: _Case, given: Sequence[Path], settings: Settings) -> CaseResult:
    try:
        answer = ask(case.ask, facts=given, suppose=case.suppose, settings=settings)
    except InputError as error:
        raise InputError(f"{case.place}: {error}") from error
    # An unknown that only says that the case could not be read tests nothing.
    passed = bool(answer.logic) and _is_expected(case.expect, answer)
    return CaseResult(place=case.place, expected=case.expect, passed=passed, answer=answer)


def _is_expected(expect: str, answer: Answer) -> bool:
    expected, names = expect.casefold(), [name.casefold() for name in answer.names]
    if answer.logic.startswith("count:") and expected.isdecimal():
        return answer.verdict in ("true", "false") and len(names) == int(expected)
    if not names:
        return answer.verdict == _VERDICTS.get(expected, expected)
    if wanted := _amount(expect):
        is_same = (
            (found := _amount(names[0]))
            and found.value == wanted.value
            and found.unit.fits(wanted.unit)
        )
        return bool(is_same) or names == [shown(wanted.value, wanted.unit).casefold()]
    return names == [expected] or set(names) == {name.strip() for name in expected.split(",")}


def _amount(text: str) -> Amount | None:
    with suppress(LogicError):
        if isinstance(found := syntax.formula(text), Amount):
            return found
    return None
