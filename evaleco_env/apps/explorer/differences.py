"""How a run's world differs from its plain condition, in words. `setups.py` tells worlds apart by digests."""

import json
from collections.abc import Iterator
from typing import Any

from evaleco_env.engine.round_record import Json
from evaleco_env.games.common.terms import AREAS, DIMENSIONS

MOST_TOLD = 24  # of one list; every set-up's are in the index
MOST_NAMED = 3
LONGEST_VALUE = 32


def differences(key: str, own: Any, plain: Any) -> list[str]:
    """Entries that were added or removed come first, and then single values."""
    told, (mine, usual) = [], map(_by_name, (own, plain))
    if mine is not None and usual is not None:
        gone, new = (
            [name for name in one if name not in other] for one, other in ((usual, mine), (mine, usual))
        )
        for word, names in (("without", gone), ("with", new)):
            if names:
                listed = ", ".join(names) if len(names) <= MOST_NAMED else f"{len(names)} entries"
                told.append(f"{key} {word} {listed}")
        for name in sorted(mine, key=new.__contains__):
            told += _values(name, mine[name], usual.get(name))
    else:
        told += _values(key, own, plain)
    return told[:MOST_TOLD] or [f"{key} in another order"]


def _by_name(entries: Any) -> Json | None:
    if not isinstance(entries, list) or not all(
        isinstance(each, dict) and "name" in each for each in entries
    ):
        return None
    named: Json = {}
    for place, each in enumerate(map(dict, entries), 1):
        name = str(each.pop("name"))
        named[f"{name} {place}" if name in named else name] = each  # two shocks may share a name
    return named


def _values(path: str, own: Any, plain: Any) -> Iterator[str]:
    if own == plain or (plain is None and not own):
        return
    axis = (
        DIMENSIONS
        if path.endswith(("capability", "weights", "needs"))
        else AREAS * path.endswith("portfolio")
    )
    if axis and isinstance(own, list) and len(own) == len(axis):
        own, plain = (dict(zip(axis, each or (), strict=False)) for each in (own, plain))
    if isinstance(own, dict):
        plain = plain if isinstance(plain, dict) else {}
        for key in own | plain:
            yield from _values(f"{path}.{key}", own.get(key), plain.get(key))
    else:
        value = own if isinstance(own, str) else json.dumps(own, ensure_ascii=False).replace('"', "")
        yield f"{path}={value}" if len(value) <= LONGEST_VALUE else f"own {path}"
