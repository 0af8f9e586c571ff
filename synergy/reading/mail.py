"""A message saved from a mail program."""

import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import MIMEPart
from itertools import groupby
from pathlib import Path

from synergy.errors import InputError
from synergy.files import decode_text
from synergy.reading import html, text
from synergy.reading.content import Document, Section
from synergy.reading.limits import read_bytes
from synergy.reading.outline import clean

_QUOTED = "Quoted from an earlier message"


def read(path: Path) -> Document:
    data = read_bytes(path).removeprefix(b"\xef\xbb\xbf").lstrip()
    data = re.sub(rb"(?im)^(content-transfer-encoding:\s*\S+)[ \t]+", rb"\1", data)
    message = message_from_bytes(data, policy=policy.default)
    if not (message["from"] or message["subject"]):
        raise InputError(
            f"Cannot read {path}: it has no sender and no subject. Save the message again as .eml."
        )
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise InputError(f"Cannot read {path}: it is encrypted. Save its text instead.")
    names = ", ".join(
        clean(name)
        for part in message.walk()
        if (name := part.get_filename()) and not part.is_multipart()
    )
    note = f"In {path.name}, attachments are left out: {names}. Save them to have them read."
    return Document(tuple(_sections(message, path)), notes=(note,) if names else ())


def _sections(message: MIMEPart, path: Path) -> Iterator[Section]:
    subject, sender = (clean(str(message[name] or "")) for name in ("subject", "from"))
    sent = getattr(message["date"], "datetime", None)
    byline = ", ".join(filter(None, [sender and f"From {sender}", sent and str(sent.date())]))
    found = _body(message, "plain", path) or _body(message, "html", path)
    for quoted, section in found or [(False, Section((subject or byline,)))]:
        headings = subject, _QUOTED if quoted else byline, *section.headings
        yield replace(section, headings=tuple(filter(None, headings)))
    for part in message.iter_attachments():
        if part.get_content_type() == "message/rfc822":
            yield from _sections(part.get_content(), path)


def _body(message: MIMEPart, kind: str, path: Path) -> list[tuple[bool, Section]]:
    """Each section, after whether it is quoted, and so is not the sender's own."""
    part = message.get_body((kind,))
    if (
        part is None
        or not isinstance(data := part.get_payload(decode=True), bytes)
        or not data.strip()
    ):
        return []
    body = decode_text(data, path, part.get_content_charset())
    if kind == "html":
        soup = html.parse(body)
        outermost = [quote for quote in soup("blockquote") if not quote.find_parent("blockquote")]
        quotes = [quote.extract() for quote in outermost]
        runs = [(False, html.document_of(soup, path))]
        runs += [(True, html.document_of(html.parse(str(quote)), path)) for quote in quotes]
    else:
        runs = [
            (quoted, text.document_of("\n".join(line.lstrip("> ") for line in lines), plain=True))
            for quoted, lines in groupby(body.splitlines(), lambda line: line.startswith(">"))
        ]
    return [(quoted, section) for quoted, document in runs for section in document.sections]
