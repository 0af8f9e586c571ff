"""The sentences of a compared task that say how to answer, told by their first word."""

import re
from collections.abc import Collection, Sequence

from synergy.comparison.tasks import InstructionFinder
from synergy.models.gateway import Gateway

_OPENING = re.compile(r"(please )?(answer|reply|respond|choose|pick|select|explain)\b", re.I)


class WordInstructionFinder(InstructionFinder):
    async def instructions(self, said: Sequence[str], model: Gateway) -> Collection[str]:
        return [sentence for sentence in said if _OPENING.match(sentence)]
