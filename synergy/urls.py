"""What the clients of models and tools share about URLs."""

from ipaddress import ip_address
from urllib.parse import urlsplit

OPENAI = "https://api.openai.com/v1"


def is_loopback(url: str) -> bool:
    """A proxy from the environment must not see text that was meant for this machine."""
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
