"""Two invented companies. Put calls to your own data service here."""

FIELDS = ("year", "revenue", "net income", "debt", "cash")
ACCOUNTS = {
    "KELP": [(2029, 412, 33, 150, 61), (2030, 498, 47, 210, 44)],
    "REEF": [(2029, 960, 101, 180, 140), (2030, 1008, 104, 170, 165)],
}
QUOTES = {"KELP": ("$38.20", "31 million", "REEF"), "REEF": ("$54.00", "29 million", "KELP")}
NEWS = {
    "KELP": [
        "KELP's largest customer, with 22% of its revenue, has put its contract out to tender.",
        "KELP's second factory opens in June 2031, and adds 40% to its capacity.",
    ]
}


def accounts(ticker: str) -> list[dict[str, object]]:
    """A company's last two annual accounts."""
    rows = ((year, *(f"${n} million" for n in rest)) for year, *rest in ACCOUNTS[ticker.upper()])
    return [{"ticker": ticker, **dict(zip(FIELDS, row, strict=True))} for row in rows]


def quote(ticker: str) -> dict[str, str]:
    """A company's share price, its number of shares, and its nearest peer."""
    price, shares, peer = QUOTES[ticker.upper()]
    return {"ticker": ticker, "share price": price, "shares": shares, "peer": peer}


def news(ticker: str) -> list[str]:
    """The latest news of a company."""
    return NEWS.get(ticker.upper(), [])
