"""`evaleco list`."""

import inspect
from collections.abc import Callable
from typing import Annotated

import typer

from evaleco_env.apps.cli import terminal
from evaleco_env.engine.policy_names import named_policies
from evaleco_env.engine.seat import seats_of
from evaleco_env.errors import require_name
from evaleco_env.games.v0.config.case_studies import ASSUMPTIONS
from evaleco_env.games.v0.config.conditions import ALIASES, CONDITIONS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.rewards import REWARDS
from evaleco_env.games.v0.tasks import TASKS
from evaleco_env.storage.identity import PRETRAINED

Rows = list[list[str]]


def condition_rows() -> Rows:
    other_names = {name: f" Also called {alias}." for alias, name in ALIASES.items()}
    return [
        [each.name, each.group, each.description + other_names.get(each.name, "")]
        for each in CONDITIONS.values()
    ]


def agent_rows() -> Rows:
    remarks = {"evaluator": "Only under dynamic_evaluator.", "regulator": "Pulls at most one lever a round."}
    seats = seats_of(Config(evaluator_mode="dynamic")).values()
    return [[seat.agent, seat.name, seat.description or remarks[seat.role]] for seat in seats]


def policy_rows() -> Rows:
    named = [
        [name, (inspect.getdoc(policy) or "").partition("\n")[0]] for name, policy in named_policies().items()
    ]
    return [
        *named,
        [PRETRAINED, "The provider networks that come with evaleco."],
        ["rl:PATH", "A network saved by `evaleco train`."],
        ["schedule:PATH", "A constant or a fixed schedule saved by `evaleco search`."],
        ["llm:VENDOR/MODEL", "A language model, in any seat. Plain `llm` is the default model."],
        ["package.module:attribute", "Your own policy, or a function from one observation to one action."],
    ]


def reward_rows() -> Rows:
    return [
        [role, name + (" (default)" if index == 0 else ""), reward.description]
        for role, named in REWARDS.items()
        for index, (name, reward) in enumerate(named.items())
    ]


def task_rows() -> Rows:
    return [
        [
            task.name,
            task.difficulty + (", held out" if task.held_out else ""),
            task.seat,
            task.description,
            task.criterion.description,
        ]
        for task in TASKS.values()
    ]


def setting_rows() -> Rows:
    defaults = Config()
    assumed = {name for names in ASSUMPTIONS.values() for name in names}
    rows = []
    for name, field in Config.model_fields.items():
        value = getattr(defaults, name)
        mark = " Our assumption." if name in assumed else ""
        rows.append([name, _shown(value), (field.description or "") + mark])
    return rows


def _shown(value: object) -> str:
    if not isinstance(value, tuple):
        return str(value)
    if value and all(isinstance(each, float) for each in value):
        return ", ".join(f"{each:g}" for each in value)
    return f"{len(value)} entries"


TOPICS: dict[str, tuple[list[str], Callable[[], Rows]]] = {
    "conditions": (["Condition", "Group", "Effect"], condition_rows),
    "agents": (["Agent", "Name", "About"], agent_rows),
    "policies": (["Policy", "About"], policy_rows),
    "rewards": (["Role", "Reward", "Per step"], reward_rows),
    "tasks": (["Task", "Difficulty", "Seat", "About", "To pass"], task_rows),
    "settings": (["Setting", "Default", "Meaning"], setting_rows),
}


def list_names(
    topic: Annotated[str | None, typer.Argument(help=f"One of: {', '.join(TOPICS)}.")] = None,
) -> None:
    """List the conditions, agents, policies, rewards and tasks, or the settings."""
    if topic is not None:
        require_name("topic", topic, TOPICS)
    for name in [topic] if topic else [each for each in TOPICS if each != "settings"]:
        header, rows = TOPICS[name]
        terminal.table(name.capitalize(), header, rows())
