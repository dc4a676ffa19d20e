"""The world that every episode of a config is copied from, before anything is drawn or scored."""

from typing import Any

import numpy as np

from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.segments import segments
from evaleco_env.games.common.terms import DIMENSIONS, NEVER, PRIVACY_TYPES, SILENCE
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import parts
from evaleco_env.games.v0.rules.state import ACTIVE

DEFAULT_FOCUS = 1.0  # for a provider whose config lists none


def fill_world(world: Any, config: Config) -> None:
    own = (_pack_providers, _pack_evaluator, _pack_consumers, _pack_oversight)
    for pack in (*own, *parts("rules", "pack_world")):
        pack(world, config)


def deal_privacy(worlds: np.ndarray, rows: np.ndarray, config: Config) -> None:
    if config.privacy == "baseline_randomized" and len(rows):
        worlds["evaluator"]["privacy"][rows] = [
            privacy_codes(config, seed) for seed in worlds["seed"][rows].tolist()
        ]


def privacy_codes(config: Config, seed: int) -> list[int]:
    return [PRIVACY_TYPES.index(kind) for kind in opening.privacy_types(config, seed)]


def _pool_index(config: Config) -> dict[str, int]:
    return {benchmark.name: b for b, benchmark in enumerate(config.benchmarks)}


def _pack_providers(world: Any, config: Config) -> None:
    providers = world.providers
    pool = _pool_index(config)
    roster = opening.opening_providers(config)
    opening_names, _ = opening.schedule(config)
    providers.announcement = providers.latest_announcement = SILENCE
    for p in opening.present_providers(config):
        provider = roster[p]
        providers.capability[p] = provider.capability
        providers.portfolio[p] = np.divide(provider.portfolio, sum(provider.portfolio))
        providers.spending[p] = providers.past_portfolios[p, 0] = providers.portfolio[p]
        providers.orientation[p] = provider.benchmark_orientation
        providers.belief[p] = 1 / len(DIMENSIONS)
        providers.submissions[p] = 1
        mean_focus = np.mean(list(provider.focus.values()) or DEFAULT_FOCUS)
        for name, level in {**dict.fromkeys(opening_names, mean_focus), **provider.focus}.items():
            providers.focus[p, pool[name]] = level
            providers.has_belief[p, pool[name]] = name in opening_names


def _pack_evaluator(world: Any, config: Config) -> None:
    evaluator = world.evaluator
    pool = _pool_index(config)
    active, queue = ([pool[name] for name in names] for names in opening.schedule(config))
    evaluator.public_weights = opening.public_weights(config)
    evaluator.credibility = 1.0
    evaluator.privacy = privacy_codes(config, seed=0)
    evaluator.status[active] = ACTIVE
    evaluator.active[: len(active)], evaluator.active_count = active, len(active)
    evaluator.queue[: len(queue)], evaluator.queue_count = queue, len(queue)
    world.precedence = evaluator.leaderboard = np.arange(len(config.providers))
    evaluator.saturated_in = evaluator.ordered_in = evaluator.ordered_out = NONE
    evaluator.budget = config.evaluator_base_budget


def _pack_consumers(world: Any, config: Config) -> None:
    market = segments(config)
    present = opening.present_providers(config)
    roster = opening.opening_providers(config)
    brands = np.array([roster[p].brand_recognition for p in present])
    world.consumers.needs = np.transpose([segment.needs for segment in market])
    world.consumers.trust = [segment.archetype.initial_trust for segment in market]
    world.consumers.share[present] = (brands / brands.sum())[:, None]
    world.market.share[present] = world.market.previous_share[present] = 1 / len(present)


def _pack_oversight(world: Any, config: Config) -> None:
    media, regulator = world.media, world.regulator
    media.leader = media.benchmark_leader = media.known_recipient = NONE
    regulator.lever = regulator.target = world.funders.top_recipient = NONE
    regulator.last_used = regulator.gap_started = NEVER
    regulator.sanctioned_in = regulator.sanctioned_until = regulator.investigated_in = NEVER
