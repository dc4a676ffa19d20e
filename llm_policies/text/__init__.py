"""The games as text environments: a prompt comes out, and a reply goes in. Nothing is called."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any

from evaleco_env import ConfigError
from evaleco_env.engine import DEFAULT_CONDITION, ROLES
from evaleco_env.envs import spec_of
from evaleco_env.errors import require_count

from ..prompter import Prompter
from .parallel import ParallelTextEnv
from .single import BatchedTextEnv, TextEnv

_OF_PROMPTS = tuple(signature(Prompter).parameters)
_OF_THE_ENVIRONMENT = ("max_cycles", "render_mode", "penalty", "teacher")
_OF_THE_GAME = ("game", "task", "config", "mechanisms", "reward", "policies")


def text_env(condition: str = DEFAULT_CONDITION, *, seat: str | None = None, **keywords: Any) -> TextEnv:
    """One seat, as a Gymnasium environment: `seat`, or the task's, or else `provider_0`.

    The keywords are those of `parallel_env`, `game`, the options of `LLMPolicy` that shape a prompt, and:

    - `penalty`: taken off the reward for each bad reply.
    - `teacher`: a policy that watches, and whose action is in `info["teacher_reply"]`, written as a reply.
    """
    return TextEnv(*_games(1, [condition], seat, "provider_0", keywords))


def parallel_text_env(
    condition: str = DEFAULT_CONDITION, *, agents: str | Iterable[str] | None = None, **keywords: Any
) -> ParallelTextEnv:
    """Several seats, as a PettingZoo `ParallelEnv`: `agents`, or the task's seat, or else all."""
    return _games(1, [condition], agents, ROLES, keywords)[0]


def batched_text_env(
    num_worlds: int,
    condition: str | Sequence[str] = DEFAULT_CONDITION,
    *,
    seat: str | None = None,
    **keywords: Any,
) -> BatchedTextEnv:
    """`text_env` many times over. World `w` plays `condition[w % len(condition)]`."""
    games = _games(require_count("num_worlds", num_worlds, 1), condition, seat, "provider_0", keywords)
    return BatchedTextEnv([TextEnv(game) for game in games])


def _games(
    count: int, condition: Any, agents: Any, usual_agents: Any, keywords: dict[str, Any]
) -> list[ParallelTextEnv]:
    prompts, environment, game = (
        {name: keywords.pop(name) for name in names if name in keywords}
        for names in (_OF_PROMPTS, _OF_THE_ENVIRONMENT, _OF_THE_GAME)
    )
    spec, prompter = (
        spec_of(condition, agents, usual_agents=usual_agents, settings=keywords, **game),
        Prompter(**prompts),
    )
    if not spec.agents:
        raise ConfigError("agents must name at least one agent or role.")
    if len(spec.scenarios) > count:
        raise ConfigError(f"{len(spec.scenarios)} conditions need at least as many worlds, not {count}.")
    specs = [replace(spec, scenarios=(scenario,)) for scenario in spec.scenarios]
    return [ParallelTextEnv(specs[w % len(specs)], prompter, **environment) for w in range(count)]
