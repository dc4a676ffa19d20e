"""What requests may hold. An unknown key, or a value of another type, is refused."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.seeds import LARGEST_SEED
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.envs.simulation import LONGEST_MESSAGE
from evaleco_env.errors import unknown_name

LONGEST_PERSONA = 4000  # characters

Name = Annotated[str, Field(max_length=400)]
GameName = Annotated[Name | None, Field(description="v0 or v1; by default that of the task or world, or v0.")]
Persona = Annotated[str, Field(max_length=LONGEST_PERSONA, description="The text, never a file.")]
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

    policy: Name = Field(
        description="A built-in one, rl:pretrained, llm (the first allowed model) or llm:VENDOR/MODEL. In "
        "brackets, a model takes the `model_options` of GET /."
    )
    persona: Persona | None = None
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
    task: Name | None = Field(default=None, description="It fixes the world and the reward.")
    seed: Seed | None = Field(default=None, description="Drawn, if it is left out.")
    condition: Name | None = None
    world: dict[str, Any] | None = Field(default=None, description="What a world file would hold.")
    policies: dict[Name, PolicyChoice] = Field(
        default={}, description="By agent or role; the rest are heuristic."
    )


class TextBody(Body):
    """The text environment's options, with its defaults. `true` stands for none of them."""

    decide_every: Annotated[int, Field(le=MAX_ROUNDS)] | None = None
    attempts: int | None = None
    penalty: float | None = None
    explain: bool | None = None
    answer: Name | None = None
    memory: Name | None = Field(default=None, description="A built-in one.")
    persona: Persona | None = None


TextChoice = Annotated[
    TextBody | None,
    BeforeValidator(
        lambda given: {} if given is True else None if given is False else given,
        json_schema_input_type=bool | TextBody | None,
    ),
]


class ResetBody(RunBody):
    text: TextChoice = Field(default=None, description="Play in prompts and replies.")
    seats: Seats | None = Field(
        default=None,
        description="The client's agents or roles; by default the task's, or the first provider.",
    )
    reward: Name | None = Field(default=None, description="Of the first seat's role.")
    episode_id: Name | None = Field(
        default=None, description="The client's own label, which the state repeats."
    )


class SessionBody(Body):
    session_id: Name


class StepBody(SessionBody):
    action: Any = Field(description="A vector, a move's number, a named decision or a reply; or by agent.")
    round: int | None = Field(
        default=None, description="The round just seen, so that a repeat is not played twice."
    )
    step_count: int | None = Field(
        default=None, description="Likewise, for a text episode, in which a bad reply plays no round."
    )
    since: int = Field(default=0, ge=0, description="The trajectory holds only the rounds after this one.")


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
