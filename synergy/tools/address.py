"""Where an MCP server is, and the secrets in that address."""

import base64
import json
import re
import sys
from collections.abc import Mapping, Sequence
from urllib.parse import quote, unquote, urlsplit

from synergy.errors import InputError
from synergy.settings import filled
from synergy.tools.results import clean, one_line

_SHORT = 8


class Address:
    """Its variables are filled in, and `hide` keeps their values out of what is shown."""

    def __init__(
        self,
        command: Sequence[str],
        url: str,
        folder: str,
        env: Mapping[str, str],
        headers: Mapping[str, str],
    ) -> None:
        if bool(command) == bool(url):
            raise InputError("An MCP server needs either a command or a url.")
        self._secrets = set[str]()
        self.folder = folder
        self.command = [self._fill(word) for word in command]
        if command and self.command[0] in ("python", "python3"):
            self.command[0] = sys.executable
        self.env = {name: self._fill(value) for name, value in env.items()}
        self.headers = {name: self._fill(value).strip() for name, value in headers.items()}
        for name, value in self.headers.items():
            if not (value.isascii() and value.isprintable()):
                raise InputError(f"The header {name} holds a character that no header can.")
        self.url = self._fill(url)
        if url:
            self._read_url()
        shown = re.sub(r"(?<=//)[^/]*@|[?#].*", "", url) or " ".join(command[:2])
        self.name = f"MCP server `{self.quote(shown)}`"

    def hide(self, text: str) -> str:
        forms = {form for secret in self._secrets for form in _spellings(secret) if form.strip()}
        # A short value, such as 1, is part of many a figure that has nothing to do with it.
        patterns = [
            re.escape(form) if len(form) >= _SHORT else rf"(?<!\w){re.escape(form)}(?!\w)"
            for form in sorted(forms, key=len, reverse=True)
        ]
        return re.sub("|".join(patterns), "***", text) if patterns else text

    def quote(self, text: str) -> str:
        return one_line(self.hide(clean(text)))

    def _fill(self, text: str) -> str:
        return filled(text, "An MCP server", self._secrets.add)

    def _read_url(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise InputError("An MCP server's url must be a valid http:// or https:// address.")
        pairs = parts.query.split("&")
        values = [pair.partition("=")[2] for pair in pairs] + [parts.username or ""]
        self._secrets |= {parts.query, *pairs, *(v for v in values if len(v) >= _SHORT)}
        if login := parts.netloc.rpartition("@")[0]:
            basic = unquote(f"{parts.username}:{parts.password or ''}").encode()
            self._secrets |= {login, parts.password or "", base64.b64encode(basic).decode()}


def _spellings(secret: str) -> set[str]:
    """As it is, as a url or JSON would have it, and as `as_text` would."""
    escaped = {quote(clean(secret), safe=""), unquote(secret), json.dumps(secret)[1:-1]}
    return {secret, " ".join(secret.split()), " ".join(secret.replace("_", " ").split()), *escaped}
