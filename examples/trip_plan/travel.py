"""Made-up figures. Put calls to your own weather and fare services here."""

SUMMER = {"lisbon": (29, 1), "kraków": (24, 10), "bologna": (31, 5)}
WINTER = {"lisbon": (15, 10), "kraków": (2, 8), "bologna": (7, 6)}
PRICES = {"lisbon": (180, 95, 45), "kraków": (110, 60, 30), "bologna": (140, 105, 50)}


def weather(city: str, month: int) -> dict[str, object]:
    """The usual weather in a month, from 1 to 12."""
    share = 1 - abs(month - 7) / 6
    ends = zip(WINTER[city.lower()], SUMMER[city.lower()], strict=True)
    high, rain = (round(low + share * (top - low)) for low, top in ends)
    return {"city": city, "daily high": f"{high} °C", "rainy days in the month": rain}


def prices(city: str) -> dict[str, str]:
    """What one traveller pays."""
    items = ("return flight", "hotel, a night", "food and local travel, a day")
    return {"city": city} | {k: f"€{v}" for k, v in zip(items, PRICES[city.lower()], strict=True)}
