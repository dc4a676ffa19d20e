"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env.engine.config.plain_data import typed_value
from evaleco_env.engine.game import Game
from evaleco_env.engine.mechanisms import NamedMechanism, load_mechanisms
from evaleco_env.engine.registry import get_game
from evaleco_env.errors import ConfigError

Condition = Annotated[str, typer.Option(help="A condition, or several joined by +; see `evaleco list`.")]
Seats = Annotated[
    list[str] | None,
    typer.Option("--seat", metavar="AGENT=POLICY", help="Who plays an agent or a whole role. Repeatable."),
]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A world of your own: TOML, YAML or JSON.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a setting; see `evaleco list settings`. Repeatable."
    ),
]
GameName = Annotated[
    str | None,
    typer.Option(
        "--game", metavar="NAME", help="v0, v1 or module:attribute. Unless a task or a file says, it is v0."
    ),
]
Mechanisms = Annotated[
    list[str] | None,
    typer.Option("--mechanism", metavar="MODULE:ATTRIBUTE", help="A mechanism of your own. Repeatable."),
]
Measures = Annotated[
    list[str] | None,
    typer.Option("--measure", metavar="NAME", help="A further measure, or module:attribute. Repeatable."),
]


def typed_game(name: str | None) -> Game | None:
    """What `--game` names. The user typed it, so it may import code."""
    return None if name is None else get_game(name, allow_import=True)


def typed_mechanisms(names: list[str] | None) -> tuple[NamedMechanism, ...]:
    """What `--mechanism` names."""
    return load_mechanisms(names or (), allow_import=True)


def setting_value(text: str) -> Any:
    """A value typed on the command line: true, false, none, a number or JSON, and otherwise text."""
    words = {"true": True, "false": False, "none": None}
    return words[text.lower()] if text.lower() in words else typed_value(text, "A setting's value")


def settings(option: str, texts: Iterable[str] | None) -> dict[str, Any]:
    """Repeated `key=value` options as settings of the config."""
    return {key: setting_value(text) for key, text in assignments(option, texts, "evaluation_lag=0").items()}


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
