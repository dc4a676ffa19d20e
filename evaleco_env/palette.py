"""One colour for each provider, the same in every picture."""

PROVIDER_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#6B6B6B", "#B8A800")
"""After Okabe and Ito's palette for colour-blind readers. Larger rosters repeat it."""


def provider_colour(p: int) -> str:
    return PROVIDER_COLOURS[p % len(PROVIDER_COLOURS)]
