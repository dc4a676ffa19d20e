"""Refusing what a later evaleco has stored."""

from pathlib import Path

from evaleco_env.errors import ConfigError


class NewerFormatError(ConfigError):
    """A version that this evaleco does not know."""


def require_known_version(
    path: Path, found: object, newest: int, advice: str = "Upgrade evaleco, or choose another folder."
) -> None:
    """Every version from 1 to `newest` opens, and so does a file that states none."""
    if found is not None and str(found) not in map(str, range(1, newest + 1)):
        raise NewerFormatError(
            f"{path} has format_version {found}, and this evaleco reads up to {newest}. {advice}"
        )
