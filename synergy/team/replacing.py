"""Whether a new statement or file replaces an old one. Where that is not sure, the run asks."""

import filecmp
from collections.abc import Iterator, Sequence
from pathlib import Path

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import NEWER_FILE
from synergy.records import USER, Source, content_id
from synergy.records.turns import Pause
from synergy.retrieval.shelves import files_in


def with_corrections(words: ev.Words, rivals: Sequence[ev.Rival]) -> ev.Words:
    """These replace their claims, and are no longer in question."""
    restated = {rival.sentence: rival.restated for rival in rivals}
    sources = (
        Source.of("fact", s.source, restated[s.text], s.run) if s.text in restated else s
        for s in words.sources
    )
    changes = {
        "sources": tuple(sources),
        "corrects": words.corrects | {id: r.restated for r in rivals for id in r.claims},
        "unsure": tuple(rival for rival in words.unsure if rival not in rivals),
    }
    return words.model_copy(update=changes)


def old_and_new(rival: ev.Rival, history: History) -> str:
    first, *others = (history.claims[id] for id in rival.claims)
    computed = (c.text for c in others if any(history.sources[id].query for id in c.sources))
    lines = [f"Old: “{first.text}”", *(f"Old, from a table: “{text}”" for text in computed)]
    return "\n".join([*lines, f"New: “{rival.restated}”"])


def question(history: History) -> Pause | None:
    """The next one that nobody has answered."""
    asked = [*(own[0] for own in _statements(history)), *(own[0] for own in _files(history))]
    return next((p for p in asked if not history.find(ev.Answered, f"answered/{p.id}")), None)


def answered(pause: Pause, replaces: bool, history: History) -> ev.Answered:
    answer = ev.Answered(by=pause.person, pause=pause, approved=replaces)
    for own, rival, said in _statements(history) if replaces else ():
        if own.id == pause.id:
            is_reworded = rival.restated != said.text
            new = [Source.of("fact", said.source, rival.restated, said.run)] * is_reworded
            gone = dict.fromkeys([*rival.claims, *[said.id] * is_reworded], rival.restated)
            return answer.model_copy(update={"sources": tuple(new), "corrects": gone})
    for own, old in _files(history) if replaces else ():
        if own.id == pause.id:
            changes = {"docs": _without(old, history.docs), "corrects": _citing(old, history)}
            return answer.model_copy(update=changes)
    return answer


def _statements(history: History) -> Iterator[tuple[Pause, ev.Rival, Source]]:
    for words in (*history.all(ev.Answered), *history.all(ev.Spoke)):
        for rival in words.unsure:
            said = next(source for source in words.sources if source.text == rival.sentence)
            if history.withdrawn.keys().isdisjoint([said.id, rival.claims[0]]):
                pause = Pause(
                    id=content_id("replace", said.id),
                    kind="replace",
                    person=words.by,
                    text="Does what you said replace an earlier statement?",
                    details=old_and_new(rival, history),
                )
                yield pause, rival, said


def _files(history: History) -> Iterator[tuple[Pause, Path]]:
    """A file that was added since the start, under the name of one that was there before."""
    added = [path for path in history.docs if path not in history.started.docs]
    for path in added:
        earlier = [
            file for own in history.docs[: history.docs.index(path)] for file in files_in(own)
        ]
        for new in files_in(path):
            same = [old for old in earlier if old.name.casefold() == new.name.casefold()]
            if len(same) == 1 and not filecmp.cmp(same[0], new, shallow=False):
                text = f"Does the new {new.name} replace the earlier one?"
                yield (
                    Pause(
                        id=content_id(same[0], new),
                        kind="replace",
                        person=USER,
                        text=text,
                        details=new.name,
                    ),
                    same[0],
                )


def _without(old: Path, docs: Sequence[str]) -> tuple[str, ...]:
    """A folder that holds it gives way to its other files."""
    found: list[str] = []
    for path in docs:
        files = files_in(path)
        found += [str(file) for file in files if file != old] if old in files else [path]
    return tuple(found)


def _citing(old: Path, history: History) -> dict[str, str]:
    """The newer file has not been read yet, so any passage of that name is the old one's."""
    own = {
        id
        for id, source in history.sources.items()
        if source.kind == "document" and old.name in source.source.split(" › ")[0]
    }
    claims = (c for c in history.claims.values() if c.id not in history.withdrawn)
    return {claim.id: NEWER_FILE for claim in claims if not own.isdisjoint(claim.sources)}
