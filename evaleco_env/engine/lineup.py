"""Which policy plays which seats."""

from collections.abc import Iterable, Mapping

from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.engine import Engine
from evaleco_env.engine.policy import Policy, PolicyLike
from evaleco_env.engine.policy_names import DEFAULT_POLICY, make_policy
from evaleco_env.engine.seat import Seat, require_agent, seats_of
from evaleco_env.engine.seated_policy import SeatedPolicy
from evaleco_env.engine.terms import ROLES
from evaleco_env.errors import ConfigError, briefly

Policies = Mapping[str, PolicyLike]
"""Keyed by agent or by role. An agent's entry wins, and a seat with neither gets the heuristic."""


def assign_policies(
    policies: Policies | None, agents: Iterable[str], seats: Mapping[str, Seat]
) -> dict[str, PolicyLike]:
    """The policy of each of `agents`."""
    policies = {} if policies is None else policies
    if not isinstance(policies, Mapping):
        raise ConfigError(
            f"policies must be keyed by agent or role, as in {{'provider_0': {briefly(policies)}}}."
        )
    for key in policies:
        if key not in ROLES:
            require_agent(key, seats, also=ROLES)
    return {agent: policies.get(agent, policies.get(seats[agent].role, DEFAULT_POLICY)) for agent in agents}


def require_seated(keys: Iterable[str], configs: Iterable[GameConfig], what: str = "policy") -> None:
    """Refuse an agent or role that none of a job's worlds has: what is given for it would do nothing."""
    given = waiting = list(keys)
    seats: dict[str, Seat] = {}
    for config in configs:
        if not waiting:
            return
        seats |= seats_of(config)
        roles = {seat.role for agent, seat in seats.items() if agent not in given}
        waiting = [key for key in waiting if key not in seats and key not in roles]
    for key in waiting:
        reason = "Every seat of that role has an entry of its own."
        try:
            if not any(seat.role == key for seat in seats.values()):
                require_agent(f"{key}_0" if key in ROLES else key, seats, also=ROLES)
        except ConfigError as error:
            reason = str(error)
        raise ConfigError(f"The {what} for {key!r} would never be used. {reason}")


def seat_policies(
    engine: Engine, assigned: Mapping[str, PolicyLike], reports_usage: bool = False
) -> list[SeatedPolicy]:
    """Seats of one role that share a policy are played by one call of it."""
    policies: dict[str | int, Policy] = {}
    labels: dict[str | int, str] = {}
    members: dict[tuple[str, str | int], list[str]] = {}
    for agent, choice in assigned.items():
        key = choice if isinstance(choice, str) else id(choice)
        if key not in policies:
            policies[key], labels[key] = make_policy(choice), policy_label(choice)
        members.setdefault((engine.seats[agent].role, key), []).append(agent)
    return [
        SeatedPolicy(engine, agents, policies[key], labels[key], reports_usage)
        for (_, key), agents in members.items()
    ]


def policy_label(policy: PolicyLike) -> str:
    return policy if isinstance(policy, str) else getattr(policy, "__name__", type(policy).__name__)
