"""The library's tokens, adjusted where its parser would refuse or garble what Jason accepts."""

import re
from itertools import accumulate
from typing import Any, NoReturn, Self

from agentspeak import StringSource
from agentspeak.lexer import TokenType, tokenize

from synergy.bdi.agentspeak.program import ProgramError

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", '"': '"', "'": "'", "\\": "\\"}


class Tokens:
    """Also stands in for the library's log, which would print."""

    def __init__(self, source: str, line: int) -> None:
        self.source, self.first_line, self.line = source, line, line
        self.chained: set[Any] = set()
        """The place of each `if` that was written `elif` or `else if`."""
        self.taken: list[Any] = []
        self._starts = [0, *accumulate(len(row) + 1 for row in source.split("\n"))]
        # The lexer widens tabs, after which its columns would not fit the source.
        found = list(tokenize(StringSource("", source.replace("\t", " ")), self, line))
        self.rest = self._adjusted(found)[::-1]

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not self.rest:
            raise ProgramError(self.line, "unexpected end of the text. Is a full stop missing?")
        self.taken.append(token := self.rest.pop())
        self.line = token.loc.lineno
        return token

    def error(self, message: str, *args: Any, loc: Any, **_: Any) -> NoReturn:
        reason = message % args
        if reason == "illegal character '\"'":
            reason = "a string is not closed on its line"
        raise ProgramError(loc.lineno, reason)

    def between(self, first: Any, last: Any) -> str:
        start = self._starts[first.loc.lineno - self.first_line] + first.loc.startcol
        end = self._starts[last.loc.lineno - self.first_line] + last.loc.endcol
        return self.source[start:end]

    def _adjusted(self, found: list[Any]) -> list[Any]:
        kept: list[Any] = []
        groups: list[tuple[str, list[int]]] = []
        for token in found:
            word, before = token.lexeme, kept[-1].lexeme if kept else ""
            if token.token.string:
                token = token._replace(lexeme=_in_ascii(self.between(token, token)))
            elif word in ("begin", "end", "include"):
                token = token._replace(token=TokenType.functor.value)
            elif (before, word) in (("}", "elif"), ("else", "if")):
                del kept[len(kept) - (before == "else") :]
                self.chained.add(token.loc)
                token = token._replace(lexeme="if")
            elif (before, word) == (";", "."):
                kept.pop()
            elif word in ("(", "["):
                groups.append((word, []))
            elif word in (")", "]") and groups:
                groups.pop()
            elif word == "," and groups:
                groups[-1][1].append(len(kept))
            elif word == "|" and groups and groups[-1][0] == "[":
                # The parser reads [A, B|T] only as [A|B|T].
                for comma in groups[-1][1]:
                    kept[comma] = kept[comma]._replace(lexeme="|")
            kept.append(token)
        return kept


def _in_ascii(quoted: str) -> str:
    """The parser reads a string as Latin-1 with Python's escapes."""

    def unescape(found: re.Match[str]) -> str:
        code = found[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, found[0])

    units = _ESCAPE.sub(unescape, quoted[1:-1]).encode("utf-16", "surrogatepass")
    return f'"{units.decode("utf-16", "replace").encode("unicode_escape").decode()}"'
