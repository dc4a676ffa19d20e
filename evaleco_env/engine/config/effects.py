"""Refusing input that changes nothing in any world of a job, since that would pass for a null result."""

import reprlib
from collections.abc import Iterable, Iterator
from typing import Any

from evaleco_env.engine.config.base import PROMPTS, GameConfig
from evaleco_env.engine.config.edits import lists_of
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.registry import game_of
from evaleco_env.errors import ConfigError

Verdict = tuple[str, str | None]  # an input, and what it lacks in one world
_MOST_SHOWN = 8


def require_effective(scenarios: Iterable[Scenario], *, prompts: bool = True) -> None:
    """Call it once with all the worlds of a job, when no further condition can be added to them.

    `prompts` is false if it is known that no seat reads a prompt.
    """
    lacking: dict[str, str] = {}
    used = set()
    for scenario in scenarios:
        for what, lack in (*_settings(scenario, prompts), *_conditions(scenario, prompts)):
            if lack is None:
                used.add(what)
            else:
                lacking.setdefault(what, lack)
    if idle := [
        f"{what} would have no effect: it needs {lacking[what]}." for what in lacking if what not in used
    ]:
        more = [f"… and {len(idle) - _MOST_SHOWN} more."] * (len(idle) > _MOST_SHOWN)
        raise ConfigError("\n".join(idle[:_MOST_SHOWN] + more))


def lack_of(config: GameConfig, row: str, entry: Any = None, prompts: bool = True) -> str | None:
    """The first thing that a row of the game's `needs` asks for and this world lacks."""
    needs = game_of(config).needs
    for need in needs.get(row, needs.get(f"{row.partition('.')[0]}.*", ()) if entry else ()):
        if not (prompts if need is PROMPTS else need.is_met(config, entry)):
            return need.remedy.format(entry=entry)
    return None


def _settings(scenario: Scenario, prompts: bool) -> Iterator[Verdict]:
    """A value that the world would have had anyway is harmless, unless a condition replaces it."""
    asked, config, lists = scenario.asked, scenario.config, lists_of(scenario.game.config)
    usual = scenario.game.config() if scenario.base.stated else scenario.base
    for key in sorted(asked.stated):
        value = getattr(asked, key)
        if key not in lists and value != getattr(config, key):
            culprit = next(part for part in scenario.parts if key in scenario.game.conditions[part].settings)
            shown = reprlib.repr(getattr(config, key))
            yield key, f"a world without the condition {culprit!r}, which makes it {shown}"
        elif value == getattr(usual, key):
            if lack_of(config, key, prompts=prompts) is None:
                yield key, None
        else:
            lack = lack_of(config, key, prompts=prompts)
            if lack and key not in lists and (before := getattr(usual, key)) != getattr(type(config)(), key):
                # The change may be what ends an effect.
                lack = lack_of(config.model_copy(update={key: before}), key, prompts=prompts)
            yield key, None if lack and _spells_out_a_condition(asked, config, key) else lack
            if key in lists and lack is None:
                yield from _entries(config, key, value, getattr(usual, key))


def _spells_out_a_condition(asked: GameConfig, config: GameConfig, key: str) -> bool:
    """Whether it is one of all the settings of a condition that has an effect, as in a downloaded world."""
    return any(
        key in changes
        and all(getattr(asked, name) == value for name, value in changes.items())
        and not all(lack_of(config, name) for name in changes)
        for changes in ({**each.adjustable, **each.settings} for each in game_of(config).conditions.values())
    )


def _entries(config: GameConfig, key: str, entries: Any, usual: Any) -> Iterator[Verdict]:
    known, fields = {each.name: each for each in usual}, lists_of(type(config))[key].model_fields
    for place, entry in enumerate(entries):
        repeats = sum(each.name == entry.name for each in entries[:place])
        what = f"{key}.{entry.name}" + (f" (number {repeats + 1})" if repeats else "")
        if entry in usual:
            continue
        before = known.get(entry.name)
        if before is None or not entry.stated:
            lack = lack_of(config, f"{key}.*", entry)
            if lack and before and len(entries) > 1 and not any(each in usual for each in entries):
                continue  # a dump of the list in which every entry was changed
            yield what, lack
            if lack:
                continue
        for name in sorted(entry.stated):
            value, field = getattr(entry, name), fields[name]
            if before is None and field.is_required():
                continue
            if value != (getattr(before, name) if before else field.get_default(call_default_factory=True)):
                lack = lack_of(config, row := f"{key}.{name}", entry)
                is_used = not lack or any(
                    not lack_of(config, row, each) for each in _peers(entry, entries, name)
                )
                yield f"{what}.{name}", None if is_used else lack


def _peers(entry: Any, entries: Any, name: str) -> list[Any]:
    """A field given to a whole list, or with one value to several entries, is one change."""
    given = [each for each in entries if name in each.stated]
    is_whole = len(given) == len(entries)
    return [each for each in given if is_whole or getattr(each, name) == getattr(entry, name)]


def _conditions(scenario: Scenario, prompts: bool) -> Iterator[Verdict]:
    """A condition is idle if all that it changes is, or if none of its shocks happens."""
    asked, config = scenario.asked, scenario.config
    for part in scenario.parts:
        changes = {**scenario.game.conditions[part].adjustable, **scenario.game.conditions[part].settings}
        shocks = [shock for shock in changes.get("shocks", ()) if shock not in asked.shocks]
        lacks = [lack_of(config, "shocks.*", shock) for shock in shocks] or [
            lack_of(config, key, prompts=prompts)
            for key in changes
            if getattr(config, key) != getattr(asked, key)
        ]
        lack = lacks[0] if lacks and all(lacks) else None
        is_undone = all(getattr(config, key) == type(config).model_fields[key].default for key in changes)
        if scenario.game.conditions[part].adjustable and is_undone:
            lack = "settings that do not switch all of it off again"
        # Each condition plays on its own, even a repair that has nothing to mend in the default world.
        if (
            lack
            and scenario.parts == (part,)
            and lack == lack_of(Scenario.of(part, game=scenario.game).config, part)
        ):
            lack = None
        yield f"{'The shock of the' if shocks else 'The'} condition {part!r}", lack
