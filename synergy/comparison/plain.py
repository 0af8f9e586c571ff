"""A memo as plain sentences, with nothing left that tells who wrote it."""

import re
from collections.abc import Iterable

from synergy.citations.tags import untagged
from synergy.text.markdown import blocks, unwrap
from synergy.text.sentences import sentences

_NUMBERS = r"F?\d{1,4}(?:\s*(?:[,–-]|and)\s*F?\d{1,4})*"
# Asked for [3], a model may well write (line 3). That is a citation too, and no figure.
_MARKS = re.compile(
    rf"[^\S\n]*(?:\[{_NUMBERS}\]|⟨{_NUMBERS}⟩|[(\[](?i:lines?|sources?|facts?) {_NUMBERS}[)\]]"
    r"|\(F\d+(?:, F\d+)*\)|\((?:disputed|retracted)\)|†)"
)
_CAPTION = re.compile(r"^\*[^*\s](?:\\\*|[^*\n])*\*$", re.M)
_ANSWER = re.compile(r"\n\W*Answer\W*:[^\n]*\s*\Z")
_HEADLINE = re.compile(r"\A\s*#{1,6} (.*)")


def plain_sentences(memo: str, names: Iterable[str] = ()) -> list[str]:
    """An opening headline is a statement, and stays. Other headings, captions and questions go."""
    text = _CAPTION.sub("", _ANSWER.sub("", _MARKS.sub("", untagged(memo))))
    text = _HEADLINE.sub(r"\1\n", text)
    for name in names:
        text = re.sub(rf"\b{re.escape(name)}\b", "a colleague", text)
    lines = (line for block in blocks(text) for line in unwrap(block.text).splitlines())
    return [said for line in lines for said in sentences(line) if not said.endswith("?")]
