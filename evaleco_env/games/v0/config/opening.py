"""The world at the start of round 0: a config's lists with its switches applied."""

import random
from functools import lru_cache
from typing import Any

import numpy as np

from evaleco_env.games.common.actors import Provider
from evaleco_env.games.common.segments import AVERAGE_NEEDS
from evaleco_env.games.common.terms import DIMENSIONS, TYPE_ON_RUNG, PrivacyType
from evaleco_env.games.v0.config.settings import WorldSettings

MISALIGNED_WEIGHTS = (0.40, 0.30, 0.15, 0.02, 0.08, 0.05)
MISALIGNMENT = 0.6

HEAD_STARTS = {"leader": ((0,), 0.12, 0.95), "duopoly": ((0, 2), 0.08, 0.90)}
"""Who is ahead (places in the roster), by how much in every skill, and with what brand."""
TRAILING_BRAND = 0.35
GENERIC_PROFILE = "An AI lab that builds general-purpose models."

_RANDOMIZED_TYPES: tuple[PrivacyType, ...] = ("private", "private", "partial", "partial", "partial")


def present_providers(config: WorldSettings) -> list[int]:
    """The places in the roster of those that take part. The others keep their place, empty."""
    return [p for p, each in enumerate(config.providers) if config.enable_open_source or not each.open_source]


@lru_cache(maxsize=64)
def opening_providers(config: WorldSettings) -> tuple[Provider, ...]:
    """The whole roster after the config's edits. Means are over the providers that take part."""
    present = [config.providers[p] for p in present_providers(config)]
    mean_capability = np.mean([provider.capability for provider in present], axis=0)
    mean_portfolio = np.mean([provider.portfolio for provider in present], axis=0)
    roster = []
    for place, listed in enumerate(config.providers):
        provider = _average_provider(listed.name, present) if config.identical_providers else listed
        if config.initial_market == "uniform":
            provider = provider.replace(capability=mean_capability, brand_recognition=0.5)
        if config.uniform_allocation:
            provider = provider.replace(portfolio=mean_portfolio)
        if config.homogeneous_providers:
            generic = Provider(name=provider.name, capability=(0.5,) * len(DIMENSIONS))
            shared = ("capability", "portfolio", "benchmark_orientation", "belief_learning_rate")
            provider = provider.replace(**{key: getattr(generic, key) for key in shared})
            provider = provider.replace(description=GENERIC_PROFILE)
        if config.benchmark_orientation is not None:
            provider = provider.replace(benchmark_orientation=config.benchmark_orientation)
        lift, brand = _head_start(config, place, provider)
        capability = np.add(provider.capability, lift + config.capability_shift)
        roster.append(
            provider.replace(
                capability=capability.clip(0, config.capability_ceiling), brand_recognition=brand
            )
        )
    return tuple(roster)


def _average_provider(name: str, providers: list[Provider]) -> Provider:
    averaged = (
        "capability",
        "portfolio",
        "benchmark_orientation",
        "cost_advantage",
        "belief_learning_rate",
        "discretionary_budget",
    )
    means = {key: _mean([getattr(each, key) for each in providers]) for key in averaged}
    focus = {
        benchmark: _mean([each.focus[benchmark] for each in providers if benchmark in each.focus])
        for provider in providers
        for benchmark in provider.focus
    }
    return Provider(name=name, description=GENERIC_PROFILE, focus=focus, **means)


def _mean(values: list[Any]) -> Any:
    """Of numbers or of vectors. Rounding could put the mean of values at a limit beyond it."""
    return np.clip(np.mean(values, axis=0), np.min(values, axis=0), np.max(values, axis=0)).tolist()


def _head_start(config: WorldSettings, place: int, provider: Provider) -> tuple[float, float]:
    if config.initial_market not in HEAD_STARTS:
        return 0.0, provider.brand_recognition
    places, lift, brand = HEAD_STARTS[config.initial_market]
    is_ahead = place in [min(each, len(config.providers) - 1) for each in places]
    return (lift, brand) if is_ahead else (0.0, TRAILING_BRAND)


def public_weights(config: WorldSettings) -> np.ndarray:
    """What each pool benchmark is published as measuring: [B, D]."""
    weights = np.array([benchmark.weights for benchmark in config.benchmarks])
    if config.aligned_benchmarks:
        weights[:] = AVERAGE_NEEDS
    if config.misaligned_benchmarks:
        weights = (1 - MISALIGNMENT) * weights + MISALIGNMENT * np.array(MISALIGNED_WEIGHTS)
        weights /= weights.sum(axis=1, keepdims=True)
    return weights


def schedule(config: WorldSettings) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The opening benchmarks, and those that may follow: the sequence, or the rest of the pool."""
    if config.single_benchmark:
        return config.opening_benchmarks[:1], ()
    opening = config.opening_benchmarks
    if not config.enable_introductions:
        return opening, ()
    if config.evaluator_mode == "fixed_sequence":
        return opening, config.benchmark_sequence
    return opening, tuple(each.name for each in config.benchmarks if each.name not in opening)


def privacy_types(config: WorldSettings, seed: int) -> list[PrivacyType]:
    """Each pool benchmark's type. Only `baseline_randomized` looks at the seed."""
    if config.evaluator_mode != "fixed_sequence":
        return ["public"] * len(config.benchmarks)
    if config.privacy == "baseline":
        return [benchmark.baseline_type for benchmark in config.benchmarks]
    if config.privacy == "baseline_randomized":
        names = sorted(name for part in schedule(config) for name in part)
        random.Random(seed).shuffle(names)  # the reference model's own draw, so its seeds carry over
        drawn = dict(zip(names, _RANDOMIZED_TYPES, strict=False))
        return [drawn.get(benchmark.name, "public") for benchmark in config.benchmarks]
    return [TYPE_ON_RUNG[config.privacy]] * len(config.benchmarks)
