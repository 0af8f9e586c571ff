"""Messages that open with a slash. They act on the run, and are never said to the team."""

import re

ANSWERS = {"/approve": True, "/refuse": False}


def command(text: str) -> tuple[str | None, str | None]:
    """Its name, if the text is one, and any words after it. A path such as /srv/a is none."""
    found = re.fullmatch(r"(/\w+)[.,:!]?(?:\s+(.*))?", text.strip(), re.S)
    return (found[1].lower(), found[2]) if found else (None, None)
