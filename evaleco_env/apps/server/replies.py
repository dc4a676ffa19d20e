"""The shapes of an error and of the replies about an episode, for /openapi.json and /schema."""

from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

Json = dict[str, Any]


class Error(TypedDict):
    """`code` is for programs, and `detail` names the cause."""

    code: str
    detail: str


class SeatView(TypedDict):
    """What one seat sees. `fields` is `vector` by name, in real units; GET /schema describes each.

    A seat comes first in its own view, so `provider_order` and `funder_order` name the fields' axes.
    `deciding` is whether its next action counts. A provider or a funder has its present `decision` and the
    `ranges` of its levels. The regulator or the evaluator has `legal_moves`, the same as an `action_mask`,
    and a count of its `masked_actions`, which did nothing.

    In a text episode, `prompt` is "" if the seat is not asked, and the keys after it are those of the text
    environment's `info`.
    """

    agent: str
    role: str
    name: str
    round: int
    reward: float | None
    vector: list[float]
    fields: Json
    provider_order: list[str]
    funder_order: list[str]
    events: list[Json]
    deciding: bool
    ranges: NotRequired[Json]
    decision: NotRequired[Json]
    legal_moves: NotRequired[list[Json]]
    action_mask: NotRequired[list[int]]
    masked_actions: NotRequired[int]
    prompt: NotRequired[str]
    messages: NotRequired[list[Json]]
    schema: NotRequired[Json | None]
    fault: NotRequired[str]
    fallback: NotRequired[bool]
    funnel: NotRequired[dict[str, int]]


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
    step_count: int
    rewards: dict[str, float]
    trajectory: list[Point]


class State(Stepped):
    """All that the client may know, which is enough to take an episode up again."""

    episode_id: str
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
