"""What requests may hold. An unknown key, or a value of another type, is refused."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.seeds import LARGEST_SEED
from evaleco_env.envs.simulation import LONGEST_MESSAGE
from evaleco_env.errors import unknown_name

LONGEST_PERSONA = 4000  # characters

Name = Annotated[str, Field(max_length=400)]
GameName = Annotated[Name | None, Field(description="v0 or v1; by default that of the task or world, or v0.")]
Seed = Annotated[int, Field(ge=0, le=LARGEST_SEED)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown_name("key", key, cls.model_fields))
        return given


class PolicyBody(Body):
    """A policy's name alone stands for this. The other keys are for language models."""

    policy: Name
    persona: Annotated[str, Field(max_length=LONGEST_PERSONA)] | None = Field(
        default=None, description="The text."
    )
    memory: Name | None = None
    planner: Name | None = None


PolicyChoice = Annotated[
    PolicyBody,
    BeforeValidator(
        lambda given: {"policy": given} if isinstance(given, str) else given,
        json_schema_input_type=str | PolicyBody,
    ),
]
Seats = Annotated[
    list[Name],
    Field(min_length=1),
    BeforeValidator(
        lambda given: [given] if isinstance(given, str) else given, json_schema_input_type=str | list[str]
    ),
]


class RunBody(Body):
    game: GameName = None
    task: Name | None = None
    seed: Seed | None = Field(default=None, description="Drawn, if it is left out.")
    condition: Name | None = None
    world: dict[str, Any] | None = Field(default=None, description="What a world file would hold.")
    policies: dict[Name, PolicyChoice] = Field(
        default={}, description="By agent or role; the rest are heuristic."
    )


class ResetBody(RunBody):
    seats: Seats | None = Field(default=None, description="The agents or roles that the client plays.")
    reward: Name | None = Field(default=None, description="Of the first seat's role.")
    episode_id: Name | None = Field(
        default=None, description="The client's own label, which the state repeats."
    )


class SessionBody(Body):
    session_id: Name


class StepBody(SessionBody):
    action: Any = Field(description="A vector, a move's number or a named decision; or those by agent.")
    round: int | None = Field(
        default=None, description="The round just seen, so that a repeat is not played twice."
    )


class MessageBody(Body):
    agent: Name
    text: Annotated[str, Field(max_length=LONGEST_MESSAGE)]


class InjectBody(SessionBody):
    shock: dict[str, Any] | None = Field(default=None, description="As in a world file, but with no round.")
    message: MessageBody | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.shock is None) == (self.message is None):
            raise ValueError("Give either a shock or a message.")
        return self


class GraderBody(SessionBody):
    seat: Name | None = Field(default=None, description="One of the client's; by default the first.")


class BaselineBody(Body):
    """Either a finished episode, or a task and a seed."""

    policy: PolicyChoice = PolicyBody(policy=DEFAULT_POLICY)
    session_id: Name | None = None
    seat: Name | None = None
    game: GameName = None
    task: Name | None = None
    seed: Seed | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if self.session_id is not None and {self.game, self.task, self.seed} != {None}:
            raise ValueError("A session has its own game, task and seed; give either it or them.")
        if self.session_id is None and self.seat is not None:
            raise ValueError("A task has its own seat; `seat` goes with a session_id.")
        return self
