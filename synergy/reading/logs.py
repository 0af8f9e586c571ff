"""Log files. Each line stands by itself."""

import re
from pathlib import Path

from synergy.files import read_verbatim
from synergy.reading.content import Document, Section
from synergy.reading.limits import MOST_BYTES
from synergy.reading.outline import clean

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def read(path: Path) -> Document:
    text = _COLOUR.sub("", read_verbatim(path, MOST_BYTES))
    lines = tuple(filter(None, map(clean, text.splitlines())))
    return Document((Section(lines, ()),) if lines else ())
