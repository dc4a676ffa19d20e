"""One colour for each provider, the same in every picture."""

HUES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#6B6B6B", "#B8A800")
"""After Okabe and Ito's palette for colour-blind readers."""

_TINTS = (0.0, 0.45, -0.4, 0.7, -0.6, 0.25, -0.2, 0.85)  # towards white, or black


def _tinted(hue: str, tint: float) -> str:
    goal = 255 if tint > 0 else 0
    return (
        "#" + bytes(round(part + abs(tint) * (goal - part)) for part in bytes.fromhex(hue[1:])).hex().upper()
    )


PROVIDER_COLOURS = tuple(_tinted(hue, tint) for tint in _TINTS for hue in HUES)
"""By place in the roster: the hues, and then the same again in each tint."""


def provider_colour(p: int) -> str:
    return PROVIDER_COLOURS[p % len(PROVIDER_COLOURS)]
