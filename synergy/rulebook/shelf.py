"""The workspace's rulebooks, each under the digest of its policy's words."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from synergy.errors import BadReplyError, InputError, LogicError
from synergy.files import read_text, write_text
from synergy.journal.policies import Compiled, Policy
from synergy.logic.translate import Translator
from synergy.models.gateway import Gateway
from synergy.records import content_id
from synergy.rulebook import drafts, files
from synergy.rulebook.book import Book, checked
from synergy.rulebook.cases import CaseReader
from synergy.rulebook.compiling import Compiler
from synergy.rulebook.passages import MAX_WORDS, outline
from synergy.rulebook.written import Rulebook


class Shelved(NamedTuple):
    policy: Policy
    text: str = ""
    """Its rulebook's. Empty if it has none."""
    path: Path | None = None
    """Where that is kept, unless the policy is itself a rulebook."""
    reason: str = ""
    """Why a model that compiles gave it none."""


class Shelf:
    def __init__(self, home: Path) -> None:
        self._folder = home / "rulebooks"

    async def rulebooks(
        self, policies: Sequence[Policy], base: Rulebook, model: Gateway, in_use: Sequence[str] = ()
    ) -> list[Shelved]:
        """Each is found or compiled in the terms of those before it. Raises InputError if broken.

        Rules come before cases, so that another case does not have the rules compiled again.
        """

        def order(policy: Policy) -> tuple[int, int]:
            if policy.is_rulebook or self._find(policy, Rulebook()):
                return not policy.is_rulebook, -len(policy.text)
            said = (passage.text for passage in outline(policy).passages)
            return 2, -sum(map(model.part(Translator).looks_like_rule, said))

        found = []
        for policy in sorted(policies, key=order) if policies[1:] else policies:
            found.append(shelved := await self._shelved(policy, base, model, in_use))
            if shelved.text:
                base += files.loaded(shelved.text, str(shelved.path or policy.name))
                try:
                    checked(base)
                except LogicError as error:
                    raise InputError(str(error)) from error
        return found

    async def _shelved(
        self, policy: Policy, base: Rulebook, model: Gateway, in_use: Sequence[str]
    ) -> Shelved:
        if policy.is_rulebook:
            return Shelved(policy, policy.text)
        if not self._find(policy, base) and model.part(CaseReader).can_compile:
            if (cut := outline(policy)).is_too_long:
                return Shelved(
                    policy, reason=f"It has over {MAX_WORDS:,} words. Split it by topic."
                )
            try:
                own = await Compiler(cut, base, model).compile(in_use)
            except (LogicError, BadReplyError) as error:
                return Shelved(policy, reason=str(error))
            text = files.dumped(own.model_copy(update={"policy": policy.name}), Book(base + own))
            if not self._find(policy, base):  # Another process may have been quicker.
                name = f"{_stem(policy.name)}-{_key(policy, base)}{files.SUFFIX}"
                write_text(self._folder / name, text)
        path = self._find(policy, base)
        return Shelved(policy, read_text(path) or "\n", path) if path else Shelved(policy)

    def edited(self, copy: Compiled, at: float) -> Path | None:
        """Its file, if that has been changed since a run took this copy."""
        own = sorted(self._folder.glob(f"{_stem(copy.name)}-{'?' * 12}{files.SUFFIX}"))
        if any(read_text(path).strip() == copy.rulebook.strip() for path in own):
            return None
        return next((path for path in own if path.stat().st_mtime > at), None)

    def _find(self, policy: Policy, base: Rulebook) -> Path | None:
        if not self._folder.is_dir():
            return None
        return min(self._folder.glob(f"*-{_key(policy, base)}{files.SUFFIX}"), default=None)


def _stem(name: str) -> str:
    return re.sub(r"[\W_]+", "-", Path(name).stem).strip("-")[:40]


def _key(policy: Policy, base: Rulebook) -> str:
    """An edit of the base's rules changes nothing here. One of its vocabulary does."""
    vocabulary = drafts.for_a_model(base.model_copy(update={"rules": ()}))
    return content_id(outline(policy).text, vocabulary)[:12]
