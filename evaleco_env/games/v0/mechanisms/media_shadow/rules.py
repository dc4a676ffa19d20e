"""Which stories go viral, and how they sway what users expect."""

from typing import Any

import numpy as np

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Floats, Ints
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.vectors import clip, dot
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.media_shadow import FOLLOWER_TRUST, PRESSURE_UNIT, Fields
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World


def pack_params(params: Any, config: Config) -> None:
    weights = np.maximum(config.media_weights, config.media_weight_floor)
    params.newsworthiness = weights / weights.sum()
    params.uniform_media_reach = config.media_reach == "uniform"


def pack_world(world: Any, config: Config) -> None:
    world.virality.kind = world.virality.subject = NONE


@rule
def virality(world: World, kind: int) -> float:
    """Attention times tone, and so negative for bad news."""
    return world.media.story_attention[kind] * world.media.story_tone[kind]


@rule
def pick_viral_stories(world: World, params: Params) -> None:
    """The loudest three; on a tie the earlier kind, then by precedence. Their subjects feel the pressure."""
    viral, providers = world.virality, len(params.present)
    viral.kind[:] = NONE
    viral.subject[:] = NONE
    viral.pressure[:] = 0.0
    for kind in range(len(world.media.stories)):
        for place in range(providers + 1):
            subject = world.precedence[place] if place < providers else NONE
            if world.media.stories[kind, subject]:
                rank_story(world, kind, subject)
    for place in range(len(viral.kind)):
        if viral.subject[place] != NONE:
            viral.pressure[viral.subject[place]] += virality(world, viral.kind[place])


@rule
def rank_story(world: World, kind: int, subject: int) -> None:
    """Put a story above those that are less loud."""
    viral, loudness = world.virality, abs(virality(world, kind))
    last = len(viral.kind) - 1
    for place in range(last, -1, -1):
        held = 0.0 if viral.kind[place] == NONE else abs(virality(world, viral.kind[place]))
        if loudness <= held:
            break
        if place < last:
            viral.kind[place + 1], viral.subject[place + 1] = viral.kind[place], viral.subject[place]
        viral.kind[place], viral.subject[place] = kind, subject


@rule
def media_opinion(world: World, params: Params, p: int) -> float:
    """The skills that make news, coloured by this round's stories about the provider."""
    mood = 1.0 + params.media_tone_weight * clip(world.media.tone[p], -1.0, 1.0)
    return clip(dot(world.providers.capability[p], params.newsworthiness) * mood, 0.0, 1.0)


@rule
def sway(world: World, params: Params, p: int, standing: Floats, on_scores: Floats, expected: Floats) -> None:
    """Make `expected` [S] a blend of scores, opinion and experience, and `on_scores` the first's weight."""
    consumers, opinion = world.consumers, media_opinion(world, params, p)
    whole = 1.0 / (params.leaderboard_trust + params.media_trust)
    for s in range(len(expected)):
        reach = 1.0 if params.uniform_media_reach else min(consumers.trust[s] / FOLLOWER_TRUST, whole)
        on_scores[s], on_media = reach * params.leaderboard_trust, reach * params.media_trust
        on_experience = 1.0 - on_scores[s] - on_media
        expected[s] = (
            on_scores[s] * standing[s] + on_media * opinion + on_experience * consumers.experience[p, s]
        )


@rule
def write_fields(view: Fields, world: World, listed: Ints) -> None:
    for place, p in enumerate(listed):
        view.media_pressure[place] = world.virality.pressure[p] / PRESSURE_UNIT
