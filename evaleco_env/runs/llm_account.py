"""What a run's files say about its language models."""

from collections.abc import Iterable

from evaleco_env.engine.usage import Usage, invalid_seats, total
from evaleco_env.runs.files import Json
from evaleco_env.runs.llm import accounts

Used = tuple[str, Usage]  # by an agent, for one decision


class Account:
    """Takes the decisions of each round, and keeps every seat's total."""

    def __init__(self, agents: Iterable[str]) -> None:
        self._order = list(agents)
        self._usage: dict[str, Usage] = {}

    def add(self, decisions: list[Used]) -> Json:
        """Their part of the round's record. It has no tokens or times, so equal play gives equal bytes."""
        for agent, used in decisions:
            self._usage[agent] = self._usage.get(agent, Usage()) + used
        asked = {agent: used for agent, used in decisions if used.asked}
        if not asked:
            return {}
        whole = total(asked.values())
        reached = {agent: _furthest_stage(used) for agent, used in asked.items()}
        return {"llm_calls": {"asked": whole.asked, "fallbacks": whole.fallbacks, "reached": reached}}

    def as_json(self) -> Json:
        """For metadata.json and summary.json; nothing if no model has played."""
        usage = {agent: self._usage[agent] for agent in self._order if agent in self._usage}
        return {"valid": not invalid_seats(usage), "llm_usage": accounts.as_json(usage)} if usage else {}


def _furthest_stage(used: Usage) -> str:
    return [stage for stage in accounts.FUNNEL if getattr(used, stage)][-1]
