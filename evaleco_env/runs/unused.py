"""Refusing what a job was given and would never use, since that would pass for a null result."""

from collections.abc import Iterable, Sequence

from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.lineup import require_seated
from evaleco_env.engine.policy_names import is_llm
from evaleco_env.storage.identity import is_users


def require_used(scenarios: Sequence[Scenario], seats: Iterable[str], policies: Iterable[str]) -> None:
    """Each setting and each seat must count in at least one of the job's worlds."""
    require_seated(seats, (scenario.config for scenario in scenarios))
    require_effective(scenarios, prompts=any(is_llm(name) or is_users(name) for name in policies))
