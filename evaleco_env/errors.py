"""Errors whose message is meant for the user. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_NAMES_LISTED = 16
_LONGEST_SHOWN = 200  # characters


class EvalEcoError(Exception):
    """The base of every error that evaleco raises on purpose."""


class ConfigError(EvalEcoError, ValueError):
    """A bad name, setting or file."""


class ActionError(EvalEcoError, ValueError):
    """An action that cannot be played. The world is as it was before the call."""


class PolicyError(EvalEcoError, RuntimeError):
    """A policy that could not be loaded, raised, or answered with something that is no action."""


class MechanismError(EvalEcoError, RuntimeError):
    """A user's mechanism that raised, or wrote a value out of range."""


class EpisodeError(EvalEcoError, RuntimeError):
    """A call that needs a running episode, made before `reset` or after the end."""


class MaskedMoveWarning(UserWarning):
    """The caller's regulator or evaluator made illegal moves, most likely because it ignores its mask."""


class MissingExtraError(EvalEcoError, ImportError):
    """An optional dependency is not installed."""

    @classmethod
    def of(cls, extra: str, purpose: str) -> "MissingExtraError":
        """It never says to install evaleco by name: an index would have nothing, or a stranger's package."""
        message = (
            f"{purpose} needs the '{extra}' extra. In the evaleco checkout, run: pip install \".[{extra}]\""
        )
        if packages := _packages_of(extra):
            message += "\nWith no checkout, run: pip install " + " ".join(f'"{each}"' for each in packages)
        return cls(message)


def _packages_of(extra: str) -> list[str]:
    """With their bounds, as the installed evaleco declares them; none if it is used without an install."""
    from importlib import metadata  # slow to import, and rarely needed

    try:
        requirements = [line.partition(";") for line in metadata.requires("evaleco") or ()]
    except metadata.PackageNotFoundError:
        return []
    return [package.strip() for package, _, marker in requirements if f'extra == "{extra}"' in marker]


def briefly(value: object) -> str:
    """How a message shows what a caller gave. A config, for one, would fill pages."""
    if isinstance(value, str):
        return repr(value[:_LONGEST_SHOWN])
    shown = repr(value)
    return shown if len(shown) <= _LONGEST_SHOWN else f"<{type(value).__name__}>"


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> str:
    """The message for a name that is not among `valid`, with the nearest ones."""
    names = list(valid)
    typed = str(name)[:_LONGEST_SHOWN].casefold()
    folded = {candidate.casefold(): candidate for candidate in names}
    few = len(names) <= _MOST_NAMES_LISTED
    nearest = [folded[match] for match in get_close_matches(typed, folded, 3, 0.6)]
    if not nearest and not few:
        nearest = [folded[match] for match in get_close_matches(typed, folded, 3, 0.0)]
    message = f"Unknown {kind} {briefly(name)}."
    if nearest:
        message += f" Did you mean {' or '.join(map(repr, nearest))}?"
    if few and names:
        message += f" Valid names: {', '.join(names)}."
    return message


def require_name(kind: str, name: object, valid: Iterable[str]) -> None:
    """Raise a `ConfigError` with the nearest names unless `name` is among `valid`."""
    names = list(valid)
    if not isinstance(name, str) or name not in names:
        raise ConfigError(unknown_name(kind, name, names))


def require_count(what: str, value: object, low: int, high: int | None = None) -> int:
    """`value` as an int, or a `ConfigError` unless it is a whole number from `low` to `high`."""
    if hasattr(value, "__index__") and not isinstance(value, bool) and getattr(value, "ndim", 0) == 0:
        count: int = value.__index__()
        if count >= low and (high is None or count <= high):
            return count
    expected = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
    raise ConfigError(f"{what} must be a whole number {expected}, not {briefly(value)}.")
