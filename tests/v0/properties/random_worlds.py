"""Random worlds, drawn from the limits that the config itself declares, and extreme actions for them."""

from functools import cache

import numpy as np

from evaleco_env import Config, ConfigError, make_config
from evaleco_env.games.common.actor_settings import MOST_POPULATION_RATIO
from evaleco_env.games.common.sizes import Sizes
from evaleco_env.games.common.terms import AREAS, CATEGORIES, DIMENSIONS, FOCUS_RANGE, SEVERITIES

DEFAULT_SIZES = Sizes(providers=6, benchmarks=22, segments=51, funders=6)
LONGEST_GAME = 70
EXTREME_ENTRIES = (-1.0, 1.0, 0.0, -1e300, 1e300, np.nextafter(-1, 0), 5e-324)


@cache
def schema():
    return Config.model_json_schema()


def choose(rng, options):
    return options[rng.integers(len(options))]


def random_value(rng, field):
    """Often one of its limits. None for what is neither a number, a switch nor a choice."""
    field = field.get("anyOf", [field])[0]
    if "$ref" in field:
        field = schema()["$defs"][field["$ref"].rpartition("/")[2]]
    if "enum" in field or field.get("type") == "boolean":
        return choose(rng, field.get("enum", [False, True]))
    if field.get("type") not in ("number", "integer"):
        return None
    low, high = field.get("minimum", 1e-9), field.get("maximum", field.get("exclusiveMaximum", 1) - 1)
    value = choose(rng, [low, high, rng.uniform(low, high), low + (high - low) * 10 ** rng.uniform(-6, 0)])
    return round(value) if field["type"] == "integer" else float(value)


def random_fields(rng, model, chance):
    drawn = {name: random_value(rng, field) for name, field in model["properties"].items()}
    return {name: value for name, value in drawn.items() if value is not None and rng.random() < chance}


def random_weights(rng, length):
    return rng.dirichlet(np.full(length, choose(rng, [0.02, 1.0]))).clip(0, 1).tolist()


def random_actors(rng, sizes, rounds):
    def many(kind, count, own):
        model = schema()["$defs"][kind]
        return [{**random_fields(rng, model, 1), "name": f"{kind} {i}", **own()} for i in range(count)]

    def weights():
        return random_weights(rng, len(DIMENSIONS))

    def provider():
        return {
            "capability": rng.choice([0, 1, *rng.random(6)], len(DIMENSIONS)).tolist(),
            "portfolio": random_weights(rng, len(AREAS)),
            "focus": {choose(rng, pool): choose(rng, FOCUS_RANGE) for _ in range(rng.integers(4))},
        }

    def profile():
        population = MOST_POPULATION_RATIO ** choose(rng, [0, 1, rng.random()])
        return {"population": population, "needs": weights(), "exposed_to": [choose(rng, CATEGORIES)]}

    def shock():
        when = int(rng.integers(1, rounds))
        return {"round": when, "provider": choose(rng, roster), "incident": choose(rng, SEVERITIES[1:])}

    pool = rng.permutation([f"Benchmark {b}" for b in range(sizes.benchmarks)]).tolist()
    roster = [f"Provider {p}" for p in range(sizes.providers)]
    opening, last = sorted(rng.integers(1, sizes.benchmarks + 1, 2).tolist())
    archetypes = 3 if sizes.segments % 3 == 0 else 1  # of each class
    classes = iter(["individual", "organization"] * archetypes)
    return {
        "providers": many("Provider", sizes.providers, provider),
        "benchmarks": many(
            "Benchmark", sizes.benchmarks, lambda: {"weights": weights(), "holdout_anchor": weights()}
        ),
        "opening_benchmarks": pool[:opening],
        "benchmark_sequence": pool[opening:last],
        "max_benchmarks": int(rng.integers(opening, sizes.benchmarks + 1)),
        "profiles": many("Profile", sizes.segments // archetypes, profile),
        "archetypes": many("Archetype", 2 * archetypes, lambda: {"consumer_class": next(classes)}),
        "funders": many("Funder", sizes.funders, lambda: {"cooldown": choose(rng, [1, 2, 4, 7, 100])}),
        "shocks": many("Shock", rng.integers(4), shock),
    }


def random_config(rng, sizes=DEFAULT_SIZES, longest=LONGEST_GAME):
    """Half keep the default actors. A setting that the config refuses beside the others is dropped."""
    while True:
        settings = random_fields(rng, schema(), choose(rng, [0.1, 0.5, 1]))
        settings["rounds"] = choose(rng, [2, longest, *rng.integers(2, longest + 1, 4).tolist()])
        has_own_actors = sizes != DEFAULT_SIZES or rng.random() < 0.5
        actors = random_actors(rng, sizes, settings["rounds"]) if has_own_actors else {}
        while True:
            try:
                return make_config(config={**settings, **actors})
            except ConfigError as error:
                named = [name for name in settings if name in str(error) and name != "rounds"]
                if not named:
                    break
                del settings[choose(rng, named)]


def extreme_actions(rng, env):
    """For a batched environment. Masks are ignored, and half of the seats play one extreme throughout."""
    actions = {}
    for role, space in env.action_spaces.items():
        seats = env.present[role].shape
        if not space.shape:
            actions[role] = rng.integers(space.n, size=seats)
            continue
        shape = (*seats, *space.shape)
        entries = np.where(
            rng.random(shape) < 0.5, rng.uniform(-1, 1, shape), rng.choice(EXTREME_ENTRIES, shape)
        )
        actions[role] = np.where(
            rng.random((*seats, 1)) < 0.5, entries, rng.choice(EXTREME_ENTRIES, (*seats, 1))
        )
    return actions
