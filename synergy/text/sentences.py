"""The sentence splitter.

Code finds the stops, and sentencex says which of them belong to an abbreviation. Left to itself,
it would not cut after "arm B.", nor anywhere within quotes. A short list of our own
misses too many abbreviations, so the two together cut better than either.
"""

import re
from collections.abc import Iterable, Iterator

from synergy.text.language import foreign_language
from synergy.text.words import WORD, content_words, words

_LINE_MARK = re.compile(r"\s*(?:(?:[-*+•>]|#{1,6}|\d{1,2}[.)])\s+)?")
# Marks of citation, such as [3] or [F1, F2], stay with the sentence that they follow.
_ID = r"(?:[A-Z]?[\da-f]+|(?i:proposal))"
_END = rf"[.!?](?P<closed>[\"”)])?(?P<cited>(?:[^\S\n]?\[{_ID}(?:[,;–-] ?{_ID})*\])++)?+"
_BREAK = re.compile(rf"(?P<end>{_END})\s+(?=(?P<next>\S{{1,20}}))")
_LAST_END = re.compile(rf"{_END}$")
_JOINT = re.compile(r"; |, (?:(?P<and>and)|but|while|whereas|yet) |, (?=so |which [a-z]+s that )")
_INITIAL = re.compile(r"[A-Z]\.")
_NEVER_LAST = re.compile(r"\b(?:e\.g|i\.e|vs|Mr|Mrs|Ms|Dr|approx|U\.S|U\.K)\.$")


def sentences(text: str) -> list[str]:
    """Each sentence as it stands in the text, without list marks. A line break ends one."""
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends."""
    found, offset = [], 0
    for line in text.splitlines(keepends=True):
        found += [(offset + a, offset + b) for a, b in _spans(line) if WORD.search(line, a, b)]
        offset += len(line)
    return found


def clause_spans(sentence: str) -> list[tuple[int, int]]:
    """Its parts that could stand as sentences, with the words that join them left out."""
    found, start = [], 0
    for joint in _JOINT.finditer(sentence):
        before, after = sentence[start : joint.start()], sentence[joint.end() :]
        is_list = joint["and"] and ", " in before and len(before.rpartition(", ")[2].split()) < 4
        is_inside = before.count("(") > before.count(")")
        if min(len(before.split()), len(after.split())) >= 3 and not (is_list or is_inside):
            found.append((start, joint.start()))
            start = joint.end()
    return [*found, (start, len(sentence))]


def joints(sentence: str) -> list[tuple[int, int]]:
    """Each place where two statements may be joined, with or without a comma."""
    return [found.span() for found in re.finditer(f"{_JOINT.pattern}| and ", sentence)]


def is_finished(sentence: str) -> bool:
    """Whether it ends in a full stop, a question mark or an exclamation mark."""
    return _LAST_END.search(sentence) is not None


def without_unfinished(text: str) -> str:
    """A text that was cut off, up to its last finished sentence. With none, all of it."""
    for start, end in reversed(sentence_spans(text)):
        # A last "3." may be the start of 3.5, or of an item in a list.
        may_go_on = not text[end:].strip() and re.search(r"(?<!\S)\d+\.$", text[start:end])
        if is_finished(text[start:end]) and not may_go_on:
            return text[:end]
    return text


def paragraph(said: Iterable[str]) -> str:
    """Sentences joined so that they split the same way again."""
    return "".join(s + (" " if s[-1] in ".!?" else "\n") for s in said).strip()


def _spans(line: str) -> Iterator[tuple[int, int]]:
    start = next(_LINE_MARK.finditer(line)).end()
    stops = list(_BREAK.finditer(line, start))
    language = foreign_language(line) if stops and _may_be_foreign(line) else None
    for stop in stops:
        if not _goes_on(stop, language):
            yield start, stop.end("end")
            start = stop.end()
    yield start, len(line.rstrip())


def _may_be_foreign(line: str) -> bool:
    """The language takes a while to tell, and English has more small words than this."""
    said = [word for word in words(line) if word.isalpha()]
    return len(said) > 5 and len(content_words(line)) > 0.85 * len(said)


def _goes_on(stop: re.Match[str], language: str | None) -> bool:
    following = stop["next"]
    if stop["cited"] or stop["closed"]:
        return not stop["cited"] and following[0].islower()  # "Does it work?" she asked.
    *before, word = stop.string[max(stop.start() - 20, 0) : stop.start() + 1].split()
    word = word.lstrip('(["“')
    if language:
        return _is_one(f"{' '.join(before[-1:])} {word}", following, language)
    is_initial = _INITIAL.fullmatch(word) and any(map(_INITIAL.match, [*before[-1:], following]))
    if _NEVER_LAST.search(word) or is_initial:
        return True
    # sentencex takes "no.", "May." and the "B." of "arm B." for abbreviations wherever they stand.
    is_title = word.istitle() and word != "May."  # As in "Fig. 3" and "Prof. Lee".
    is_within = is_title or following[0].islower() or following[0] in ",;"
    is_word = re.fullmatch(r"[A-Za-z./]+[A-Za-z]\.", word)
    return bool(is_within and is_word) and _is_one(word, following, "en")


def _is_one(before: str, after: str, language: str) -> bool:
    from sentencex import segment

    said = f"{before} {after}".strip().encode(errors="replace").decode()
    return not any(part.strip() == after for part in segment(language, said))


def quote_key(sentence: str) -> str:
    """The same for a sentence and for a quotation of it."""
    return " ".join(re.sub(r"[\"“”]", "", sentence).lower().split()).rstrip(".")
