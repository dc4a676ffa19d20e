"""The table of what each setting needs, against the games themselves."""

import pytest

from evaleco_env import Config
from evaleco_env.engine.config.edits import lists_of
from evaleco_env.games.v0.game import GAME
from tests.v0.config.changes import WORDS, changed, differ, keys, worlds

PROMPTS_ONLY = {*WORDS, "consumer_signal_in_prompt", "orientation_prompt_style"}  # no heuristic reads these
KEYS = [key for key in keys() if key.rpartition(".")[2] not in PROMPTS_ONLY]
ALWAYS_IDLE = (
    "providers.Apex AI.openness",
    "benchmarks.Creative Writing.noise_sigma",
    "profiles.legal.field_keywords",
)


def unmet(config, key):
    if key in Config.model_fields:
        return frozenset(need.remedy for need in GAME.needs.get(key, ()) if not need.is_met(config, None))
    listed, name, field = key.split(".")
    entry = next(each for each in getattr(config, listed) if each.name == name)
    needs = (
        *GAME.needs.get(listed, ()),
        *GAME.needs.get(f"{listed}.{field}", GAME.needs.get(f"{listed}.*", ())),
    )
    return frozenset(need.remedy for need in needs if not need.is_met(config, entry))


@pytest.mark.parametrize("key", KEYS)
def test_a_setting_changes_some_game_if_its_needs_are_met_and_none_if_one_is_not(key):
    tried, has_effect = set(), False
    for world in worlds():
        try:
            lacks = unmet(world, key)
        except StopIteration:  # it has no such entry
            continue
        if (lacks in tried if lacks else has_effect) or (other := changed(world, key)) is None:
            continue
        tried.add(lacks)
        if lacks and unmet(other, key):
            assert not differ(world, other), f"It has an effect without {set(lacks)}."
        elif not has_effect:
            has_effect = differ(world, other)
    assert has_effect or key in ALWAYS_IDLE


def test_every_row_is_of_a_setting():
    for row in GAME.needs:
        listed, _, field = row.partition(".")
        assert field in ("*", *lists_of(Config)[listed].model_fields) if field else row in Config.model_fields
