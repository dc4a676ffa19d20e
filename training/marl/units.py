"""What a network's units stand for, so that it can treat all providers, or all skills, alike.

A unit is a pair: its kind, and the item (a provider or a skill) that it is about. Weights between the same
two kinds are one parameter where both units are about the same item, and another elsewhere. The network is
then equivariant, as in Deep Sets (Zaheer et al., 2017), and yet is stored and played as a dense one.
"""

from collections.abc import Hashable, Sequence

import numpy as np

from evaleco_env.engine import Layout
from evaleco_env.games.common import lever_and_target

from ..network import Part

Unit = tuple[Hashable, int]
GENERAL = -1
"""In place of an item."""
ALIKE = {"provider": "D", "regulator": "P"}
"""By role, the axis of the items among which it chooses."""
OWN_PACE = 4  # Adam moves all parameters alike, and these few do the work of many
_ACTION_AXES = {"focus_by_skill": "D", "moves": "regulator_moves"}


def units_of(layout: Layout, view: str | None, parts: Sequence[Part], axis: str | None) -> list[Unit]:
    """Of some parts of a view's vector, or else of an action."""
    units: list[Unit] = []
    for part in parts:
        axes = (
            layout.views[view].slices[part.name].axes if view else _ACTION_AXES.get(part.name, "")
        ).split()
        for index in np.ndindex(part.shape):
            item = GENERAL
            if axis == "P" and axes == ["regulator_moves"]:
                lever, item = lever_and_target(index[0], layout.seat_counts["provider"])
                index = (lever,)
            elif axis in axes:
                at = axes.index(axis)
                item, index = index[at], index[:at] + index[at + 1 :]
            units.append(((view, part.name, index), item))
    return units


def hidden_units(name: Hashable, width: int, items: int, symmetry: float) -> list[Unit]:
    """The part `symmetry` of them is shared out among the items."""
    each = int(width * symmetry) // items if items else 0
    own: list[Unit] = [((name, kind), item) for kind in range(each) for item in range(items)]
    return own + [((name, kind), GENERAL) for kind in range(each, each + width - len(own))]


def ties(inputs: Sequence[Unit], outputs: Sequence[Unit]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[input, output] each: a weight's parameter, the factor on that, and the spread that it starts with."""
    (source, of), (target, to) = _numbered(inputs), _numbered(outputs)
    is_about_item = (of != GENERAL)[:, None]
    is_own = is_about_item & (of[:, None] == to)
    pairs = 2 * (source[:, None] * len(outputs) + target) + is_own
    items = max(of.max() + 1, 1)
    weight = np.where(is_about_item & ~is_own, 1 / items, 1)  # other items count by their mean
    own, other = is_own.sum(axis=0), (weight * ~is_own).sum(axis=0)
    fan_in = np.where(is_own, own, other) * np.where(own > 0, 2, 1)  # its own item weighs as much as all else
    pace = np.where(is_own, OWN_PACE, 1)
    return np.unique(pairs, return_inverse=True)[1].reshape(pairs.shape), weight * pace, fan_in**-0.5 / pace


def _numbered(units: Sequence[Unit]) -> tuple[np.ndarray, np.ndarray]:
    numbers: dict[Hashable, int] = {}
    kinds = [numbers.setdefault(kind, len(numbers)) for kind, _ in units]
    return np.array(kinds), np.array([item for _, item in units])
