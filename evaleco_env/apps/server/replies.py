"""The shapes of an error and of the replies about an episode, for /openapi.json and /schema."""

from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

Json = dict[str, Any]


class Error(TypedDict):
    """`code` is for programs, and `detail` names the cause."""

    code: str
    detail: str


class SeatView(TypedDict):
    """What one seat sees. `fields` is `vector` by name, in real units."""

    agent: str
    role: str
    name: str
    round: int
    reward: float | None
    vector: list[float]
    fields: Json
    provider_order: list[str]  # of the fields' P axes
    funder_order: list[str]  # of their F axes
    events: list[Json]
    deciding: bool  # whether its next action counts
    ranges: NotRequired[Json]  # a provider's or a funder's, shaped like its decision
    decision: NotRequired[Json]  # theirs as it stands
    legal_moves: NotRequired[list[Json]]  # the regulator's or the evaluator's, as decisions
    action_mask: NotRequired[list[int]]
    masked_actions: NotRequired[int]  # its moves so far that were not legal, and did nothing


class Observation(SeatView):
    """The view of the client's first seat, with those of any others inside."""

    other_seats: dict[str, SeatView]


class Point(TypedDict):
    """One step of a trajectory."""

    round: int
    reward: float | None
    rewards: dict[str, float]
    market_share: dict[str, float]
    score: dict[str, float]


class PastRound(Point):
    events: dict[str, list[Json]]  # by seat
    decisions: Json  # by seat: those that led to this round


class Outcome(TypedDict):
    """`reward` is the first seat's, and null before the first step."""

    observation: Observation
    reward: float | None
    done: bool


class Stepped(Outcome):
    session_id: str
    round: int
    rewards: dict[str, float]
    trajectory: list[Point]


class State(Stepped):
    """All that the client may know, which is enough to take an episode up again."""

    episode_id: str
    step_count: int
    game: str
    task: str | None
    seed: int
    condition: str
    rounds: int
    seats: list[str]
    agents: list[Json]
    providers: list[str]
    benchmarks: list[str]
    history: list[PastRound]  # from round 0
    shocks: list[Json]  # those injected
    messages: list[Json]
    notes: list[Json]  # the models' explanations, once it is done
