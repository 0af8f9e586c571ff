"""Whether a new statement or file replaces an old one. Where that is not sure, the run asks."""

import filecmp
from collections.abc import Iterator, Sequence
from pathlib import Path

from synergy.journal import changes
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import NEWER_FILE
from synergy.records import USER, Source, content_id
from synergy.records.turns import Pause
from synergy.retrieval.shelves import files_in, is_within


def with_corrections(words: ev.Words, rivals: Sequence[ev.Rival]) -> ev.Words:
    """These replace their claims, and are no longer in question."""
    sources = (new for said in words.sources for new in _restated(said, rivals) or [said])
    update = {
        "sources": tuple(sources),
        "corrects": words.corrects | {id: r.restated for r in rivals for id in r.claims},
        "unsure": tuple(rival for rival in words.unsure if rival not in rivals),
    }
    return words.model_copy(update=update)


def _restated(said: Source, rivals: Sequence[ev.Rival]) -> list[Source]:
    texts = dict.fromkeys(rival.restated for rival in rivals if rival.sentence == said.text)
    return [Source.of("fact", said.source, text, said.run) for text in texts]


def computed(rival: ev.Rival, history: History) -> list[str]:
    """The figures of tables that would be set aside with it, which a person must see first."""
    others = (history.claims[id] for id in rival.claims[1:])
    return [c.text for c in others if any(history.sources[id].query for id in c.sources)]


def old_and_new(rival: ev.Rival, history: History) -> str:
    lines = [f"Old: “{history.claims[rival.claims[0]].text}”"]
    lines += (f"Old, from a table: “{text}”" for text in computed(rival, history))
    return "\n".join([*lines, f"New: “{rival.restated}”"])


def question(history: History) -> Pause | None:
    """The next one that nobody has answered."""
    asked = [*(own[0] for own in _statements(history)), *(own[0] for own in _files(history))]
    open_ones = (p for p in asked if not history.find(ev.Answered, f"answered/{p.id}"))
    return next((p for p in open_ones if not history.find(ev.Lapsed, f"lapsed/{p.id}")), None)


def is_moot(pause: Pause, history: History) -> bool:
    """One of the two statements that it asks about has been taken back."""
    return pause.kind == "replace" and all(
        own[0].id != pause.id for own in (*_statements(history), *_files(history))
    )


def answered(pause: Pause, replaces: bool, history: History) -> ev.Answered:
    answer = ev.Answered(by=pause.person, pause=pause, approved=replaces)
    for own, rivals, said in _statements(history) if replaces else ():
        if own.id == pause.id:
            new = [source for source in _restated(said, rivals) if source.text != said.text]
            gone = {id: rival.restated for rival in rivals for id in rival.claims}
            if all(rival.restated != said.text for rival in rivals):
                gone[said.id] = rivals[0].restated
            return answer.model_copy(update={"sources": tuple(new), "corrects": gone})
    for own, old, docs in _files(history) if replaces else ():
        if own.id == pause.id:
            return answer.model_copy(update={"docs": docs, "corrects": _citing(old, history)})
    return answer


def _statements(history: History) -> Iterator[tuple[Pause, list[ev.Rival], Source]]:
    for words in (*history.all(ev.Answered), *history.all(ev.Spoke)):
        for said in (source for source in words.sources if source.id not in history.withdrawn):
            own = (rival for rival in words.unsure if rival.sentence == said.text)
            if rivals := [rival for rival in own if rival.claims[0] not in history.withdrawn]:
                pause = Pause(
                    id=content_id("replace", said.id),
                    kind="replace",
                    person=words.by,
                    text="Does what you said replace an earlier statement?",
                    details="\n".join(old_and_new(rival, history) for rival in rivals),
                )
                yield pause, rivals, said


def _files(history: History) -> Iterator[tuple[Pause, Path, tuple[str, ...]]]:
    """A file that has come under the name of an earlier one: that one, and the documents left."""
    for place, entry in enumerate(history.entries):
        for file in map(Path, entry.event.rewritten if isinstance(entry.event, ev.Resumed) else ()):
            if _citing(file, changes.before(place, history)):
                yield _on_a_file(content_id(place, file), file), file, history.docs
    added = [path for path in history.docs if path not in history.started.docs]
    for path in added:
        earlier = [
            file for own in history.docs[: history.docs.index(path)] for file in files_in(own)
        ]
        for new in files_in(path):
            same = [old for old in earlier if old.name.casefold() == new.name.casefold()]
            if len(same) == 1 and not filecmp.cmp(same[0], new, shallow=False):
                pause = _on_a_file(content_id(same[0], new), new)
                yield pause, same[0], _without(same[0], history.docs)


def _on_a_file(id: str, new: Path) -> Pause:
    text = f"Does the new {new.name} replace the earlier one?"
    return Pause(id=id, kind="replace", person=USER, text=text, details=new.name)


def rewritten(given: Sequence[str], history: History) -> tuple[str, ...]:
    """Of the files that a run is given again, those that have been saved since it last was."""
    since: dict[str, float] = {}
    for entry in history.entries if given else ():
        if isinstance(event := entry.event, ev.Started | ev.Resumed):
            since = dict.fromkeys(event.docs, entry.at) | since
        if isinstance(event, ev.Resumed):
            since |= dict.fromkeys(event.rewritten, entry.at)
    return tuple(
        str(file)
        for path in given
        for own in since.keys() & set(history.docs)
        for file in (files_in(path) if is_within(path, own) else ())
        if max(file.stat().st_mtime, file.stat().st_ctime) > since.get(str(file), since[own])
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
        if source.kind == "document"
        and source.source.split(" › ")[0].rpartition("/")[2].startswith(old.name)
    }
    claims = (c for c in history.claims.values() if c.id not in history.withdrawn)
    return {claim.id: NEWER_FILE for claim in claims if not own.isdisjoint(claim.sources)}
