"""Which URLs are fit to call, and which of those the user has allowed."""

from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from synergy.errors import InputError

_PORTS = {"http": 80, "https": 443}


def place_of(url: str) -> tuple[str, int]:
    """Its host and port. Loopback goes by one name, since agents' cards mix them."""
    with suppress(ValueError, KeyError):
        parts = urlsplit(url)
        # What two parsers could read in two ways is not taken.
        is_plain = url.isascii() and url.isprintable() and not set(url) & set("\\ #?")
        if parts.hostname and is_plain and "@" not in parts.netloc:
            usual = _PORTS[parts.scheme]
            return _named(parts.hostname), parts.port or usual
    # It is not shown, since a login or a query may hold a key.
    raise InputError("An agent's URL starts with http:// or https://, and has no login or query.")


def is_allowed(url: str, patterns: Iterable[str]) -> bool:
    """A pattern is HOST, *.DOMAIN or *, with or without :PORT."""
    try:
        host, port = place_of(url)
    except InputError:
        return False
    return any(_matches(pattern, host, port) for pattern in patterns)


def pattern_for(url: str) -> str:
    host, port = place_of(url)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _matches(pattern: str, host: str, port: int) -> bool:
    with suppress(ValueError):
        parts = urlsplit(pattern if "://" in pattern else f"//{pattern}")
        name = _named(parts.hostname or "")
        is_below = name.startswith("*.") and host.endswith(name[1:])
        return (name in (host, "*") or is_below) and parts.port in (None, port)
    return False


def _named(host: str) -> str:
    with suppress(ValueError):
        return "localhost" if str(ip_address(host)) in ("127.0.0.1", "::1") else host
    return host
