"""The belief base."""

from collections.abc import Iterator

from synergy.bdi.agentspeak.values import Struct


class Facts:
    """A fact is held once, with the annotations of everyone who stated it."""

    def __init__(self) -> None:
        self._held: dict[Struct, Struct] = {}
        self._alike: dict[tuple[str, int], list[Struct]] = {}
        self.initial: set[Struct] = set()

    def __iter__(self) -> Iterator[Struct]:
        """Oldest first."""
        return iter(self._held.values())

    def like(self, pattern: Struct) -> list[Struct]:
        """In Jason's order: the newest first, and then those of the file from the top."""
        return [self._held[bare] for bare in self._alike.get(pattern.key, ())]

    def add(self, belief: Struct, is_initial: bool = False) -> bool:
        """Whether anything changed."""
        old = self._held.get(bare := belief.bare)
        if old is None:
            alike = self._alike.setdefault(bare.key, [])
            alike.insert(len(alike) if is_initial else 0, bare)
            if is_initial:
                self.initial.add(bare)
        self._held[bare] = (old or bare).noting(*belief.annots)
        return self._held[bare] != old

    def remove(self, belief: Struct) -> bool:
        """Takes away its annotations, and with its last source the fact."""
        if (old := self._held.get(bare := belief.bare)) is None:
            return False
        left = bare.noting(*(annot for annot in old.annots if annot not in belief.annots))
        if left.sources:
            self._held[bare] = left
        else:
            del self._held[bare]
            self._alike[bare.key].remove(bare)
            self.initial.discard(bare)
        return left != old
