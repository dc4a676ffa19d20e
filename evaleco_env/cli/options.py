"""Options that several commands share."""

from collections.abc import Iterable
from typing import Annotated

import typer

from evaleco_env.errors import ConfigError

Condition = Annotated[str, typer.Option(help="A condition, or several joined by +; see `evaleco list`.")]
Seats = Annotated[
    list[str] | None,
    typer.Option("--seat", metavar="AGENT=POLICY", help="Who plays an agent or a whole role. Repeatable."),
]


def assignments(option: str, texts: Iterable[str] | None, example: str) -> dict[str, str]:
    """Repeated `key=value` options as a dict."""
    assigned: dict[str, str] = {}
    for text in texts or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value):
            raise ConfigError(f"{option} expects something like {example}, not {text!r}.")
        if key in assigned:
            raise ConfigError(f"{option} names {key!r} twice.")
        assigned[key] = value
    return assigned
