"""WebVTT and SubRip: who said what, and when."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from synergy.errors import InputError
from synergy.files import read_verbatim
from synergy.reading.content import Document, Section
from synergy.reading.limits import MOST_BYTES
from synergy.reading.outline import clean

_TIMING = re.compile(r"\s*(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,]\d+)?\s*-->\s*\d.*")
_VOICE = re.compile(r"<v(?:\.[^\s>]+)?\s+([^>]*)>")
_TAG = re.compile(r"</?(?:[vcibu]|lang|ruby|rt|font)(?:[.\s][^>]*)?>|<[\d:.]+>|\{\\[^}]*\}")
_NAMED = re.compile(r"(?:>> ?|- ?)?(?:\[([^\]]{1,40})\]:|([^:：!?]{1,40})(?::(?= |$)|：))(.*)")
_LONG = 500
"""Characters after which a section ends with its sentence, so that it fits in one passage."""


def read(path: Path) -> Document:
    sections: list[Section] = []
    turns: list[str] = []
    start, last = "", None
    for time, speaker, text in _speech(read_verbatim(path, MOST_BYTES)):
        size = sum(map(len, turns))
        if size > _LONG and (speaker != last or turns[-1][-1] in ".!?。！？" or size > 1.5 * _LONG):
            sections.append(Section(tuple(turns), page=f"at {start}"))
            turns = []
        if turns and speaker == last:
            turns[-1] += f" {text}"
        else:
            start = start if turns else time
            turns.append(f"{speaker}: {text}" if speaker else text)
        last = speaker
    if not turns:
        raise InputError(
            f"Cannot read {path}: it has no speech under times such as 01:05.000 --> 01:09.000."
        )
    return Document((*sections, Section(tuple(turns), page=f"at {start}")))


def _speech(text: str) -> Iterator[tuple[str, str, str]]:
    """The time, the speaker and the words of each line."""
    voiced, speaker = bool(_VOICE.search(text)), ""
    before: list[str] = []
    for time, lines in _cues(text):
        speaker = "" if voiced else speaker  # A voice ends with its cue, and a typed name goes on.
        said = [clean(html.unescape(_TAG.sub("", line))) for line in lines]
        # Captions that roll upwards show each line again.
        rolled = said[:1] == before[-1:] and (len(said) > 1 or len(before) > 1)
        before = said
        for line in lines[rolled and not voiced :]:
            for number, part in enumerate(_VOICE.split(line)):
                words = clean(html.unescape(_TAG.sub("", part)))
                if number % 2:
                    speaker, words = words, ""
                elif (
                    not voiced
                    and (named := _NAMED.fullmatch(words))
                    and _is_name(named[1] or named[2])
                ):
                    speaker, words = named[1] or named[2], named[3].strip()
                elif words.startswith((">>", "- ")):
                    speaker = speaker if voiced else ""  # Someone else, who is not named.
                if words:
                    yield time, speaker, words


def _is_name(text: str) -> bool:
    words = text.split()
    return len(words) == 1 or (
        0 < len(words) < 7 and not words[0][0].islower() and not words[-1][0].islower()
    )


def _cues(text: str) -> Iterator[tuple[str, list[str]]]:
    lines = re.split(r"\r*\n|\r", text)
    timed = [(n, found) for n, line in enumerate(lines) if (found := _TIMING.fullmatch(line))]
    for (first, found), end in zip(
        timed, [*(n for n, _ in timed[1:]), len(lines) + 1], strict=False
    ):
        block = lines[first + 1 : end]
        # The line before the next times may be that cue's number or name.
        if (
            end <= len(lines)
            and block[1:]
            and (block[-1].strip().isdigit() or not block[-2].strip())
        ):
            block.pop()
        block = re.split(r"\n\nNOTE\b", "\n".join(block))[0].split("\n")
        hours, minutes, seconds = (int(part or 0) for part in found.groups())
        yield f"{hours}:{minutes:02}:{seconds:02}", [line for line in block if line.strip()]
