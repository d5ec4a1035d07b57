"""Units and currencies beside numbers."""

import re

CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|MX|[ACRS])?\p{Sc}|Rs\.?|kr\.?|Fr\."
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|CZK|HUF|NZD|SGD|HKD|MXN|ZAR|AED"
)
MULTIPLES = {
    **dict.fromkeys(("k", "thousand", "tsd"), 1e3),
    **dict.fromkeys(("m", "mm", "mn", "mln", "mil", "mio", "million"), 1e6),
    **dict.fromkeys(("b", "bn", "bln", "bil", "mrd", "billion"), 1e9),
    **dict.fromkeys(("t", "tn", "trn", "trillion"), 1e12),
}
# Alone these may be metres, a seat or a size. They multiply beside a currency, or in a column that has other multiples.
LETTERS = ("m", "MM", "b", "B", "T")

# Units that convert into each other, each as a multiple of its family's first.
FAMILIES = (
    {"g": 1, "mg": 1e-3, "kg": 1e3, "lb": 453.59237, "oz": 28.349523125},
    {"m": 1, "mm": 1e-3, "cm": 1e-2, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"l": 1, "ml": 1e-3, "cl": 1e-2},
    {"s": 1, "ms": 1e-3, "min": 60, "h": 3600, "day": 86400, "week": 604800},
    {"month": 1, "year": 12},
    {"kb": 1, "mb": 1e3, "gb": 1e6, "tb": 1e9},
)
SYNONYMS = {"sec": "s", "second": "s", "minute": "min", "hr": "h", "hour": "h", "yr": "year", "mile": "mi"}
SYNONYMS |= {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "gram": "g", "inch": "in", "inche": "in"}
KNOWN = {unit for family in FAMILIES for unit in family} | {
    *("$", "€", "£", "¥", "%", "‰", "°", "°c", "°f", "℃", "m2", "m²", "m3", "m³", "ha", "sqft", "µm", "μm", "nm"),
    *("km/h", "m/s", "mph", "mpg", "rpm", "hp", "cc", "kw", "kwh", "hz", "khz", "mhz", "ghz", "db", "mah"),
    *("pa", "hpa", "kpa", "bar", "psi", "mmhg", "ppm", "bpm", "kcal", "px", "pc", "pt", "chf", "zł", "円", "元"),
}
UNIT_FORM = re.compile(r"(?i)\(.{1,15}\)|\[.{1,15}\]|(?!n/a)[^\W\d]{1,5}/\w{1,5}|per \S+|units?")


def unit_key(unit: str) -> str:
    """One spelling for a unit's many.

    >>> [unit_key(unit) for unit in ("KG", "lbs", "Hours", "ms", "USD")]
    ['kg', 'lb', 'h', 'ms', '$']
    """
    key = unit.lower().rstrip(".")
    key = key.removesuffix("s") if len(key) > 2 and key not in KNOWN else key
    return SYNONYMS.get(key, key)


def is_unit(cell: str) -> bool:
    """Whether a cell is a well-known unit, a ratio such as mg/dL, or anything short in brackets."""
    return unit_key(cell) in KNOWN or UNIT_FORM.fullmatch(cell) is not None


def factor(unit: str, target: str) -> float:
    """What turns a number in `unit` into one in `target`; NaN where nothing does. A bare number is in any unit."""
    have = unit_key(unit)
    want = unit_key(target)
    if not have or have == want:
        return 1.0
    return next((family[have] / family[want] for family in FAMILIES if have in family and want in family), float("nan"))
