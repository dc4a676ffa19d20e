"""`World`: everything that changes during an episode, or is drawn for it. Axis letters: see records.py."""

from typing import Annotated

from evaleco_env.engine.records import Floats, Ints, Record, Small
from evaleco_env.games.v0.mechanisms import StudyWorld

AVERAGED_PORTFOLIOS = 3
INCIDENT_MEMORY = 16  # rounds, this one included
STORY_KINDS = 29  # the paper's 24, then the case studies'

UNUSED, ACTIVE, RETIRED = range(3)


class Providers(Record):
    capability: Annotated[Floats, "P D"]
    gain: Annotated[Floats, "P D"]  # this round's, before the ceiling
    direction: Annotated[Floats, "P D"]  # where this round's R&D went
    portfolio: Annotated[Floats, "P A"]  # the target
    past_portfolios: Annotated[Floats, f"P {AVERAGED_PORTFOLIOS} A"]  # a ring, indexed by round
    spending: Annotated[Floats, "P A"]  # their mean, which is what the money follows
    orientation: Annotated[Floats, "P"]
    focus: Annotated[Floats, "P B"]  # 0 until it has one
    belief: Annotated[Floats, "P B D"]  # about each benchmark's weights; uniform until it has one
    has_belief: Annotated[Small, "P B"]
    signal: Annotated[Floats, "P D"]  # what its users seem to need
    announcement: Annotated[Small, "P"]  # this round's area, or SILENCE
    latest_announcement: Annotated[Small, "P"]
    safety_boost: Annotated[Floats, "P"]  # extra weight on announcing safety
    revenue: Annotated[Floats, "P"]  # budget units, like the next three
    funding: Annotated[Floats, "P"]
    budget_change: Annotated[Floats, "P"]  # to the coming round's, by a user's mechanism
    product_budget: Annotated[Floats, "P"]
    fidelity: Annotated[Floats, "P"]
    submissions: Annotated[Ints, "P"]


class Evaluator(Record):
    public_weights: Annotated[Floats, "B D"]
    scoring_weights: Annotated[Floats, "B D"]
    noise: Annotated[Floats, "B"]  # standard deviation of one draw
    credibility: Annotated[Floats, "B"]  # the weight that users give it; 1 in the paper
    privacy: Annotated[Small, "B"]
    status: Annotated[Small, "B"]  # UNUSED, ACTIVE or RETIRED
    active: Annotated[Ints, "B"]  # the first `active_count` are the active list, oldest first
    active_count: int
    queue: Annotated[Ints, "B"]  # the first `queue_count` are yet to arrive
    queue_count: int
    scored: Annotated[Small, "B"]  # active, with a published score
    score: Annotated[Floats, "P B"]
    composite: Annotated[Floats, "P"]
    previous_composite: Annotated[Floats, "P"]
    leaderboard: Annotated[Ints, "P"]  # providers, best first; absent ones last
    top_score: Annotated[Floats, "B"]  # stops updating at saturation
    flat_rounds: Annotated[Ints, "B"]
    saturated_in: Annotated[Ints, "B"]  # a round, or NONE
    timer: Annotated[Ints, "B"]
    last_introduction: int
    ordered_in: int  # a dynamic evaluator's pending move: a benchmark to introduce, or NONE …
    ordered_out: int  # … or one to retire
    introduced: int  # this round's events, each a benchmark or NONE
    introduced_for: int  # the saturated benchmark that caused it
    retired: int
    budget: float  # dollars, as a company
    fee_income: float  # this round's, in budget units
    masked_moves: int


class Incidents(Record):
    severity: Annotated[Small, "P"]  # this round's
    category: Annotated[Small, "P"]
    past_severity: Annotated[Small, f"P {INCIDENT_MEMORY}"]  # rings, indexed by round
    past_category: Annotated[Small, f"P {INCIDENT_MEMORY}"]
    total: Annotated[Ints, "P 5"]  # since round 0, by severity


class Media(Record):
    sentiment: float
    tone: Annotated[Floats, "R"]  # of this round's stories, by subject; last entry: about nobody
    sentiment_about: Annotated[Floats, "R"]  # the market's, unless each provider has its own
    attention: Annotated[Floats, "R"]
    incident_signals: int
    other_signals: int
    narrative: int
    pressure: float
    quiet_rounds: int
    scandal: bool
    mismatch_rounds: int  # in a row, with a score leader that is not the market leader
    leader: int
    lead: float  # of first place over second
    benchmark_leader: Annotated[Small, "B"]
    milestones: Annotated[Small, "P B"]  # how many it has passed
    known_recipient: Annotated[Small, "F"]
    known_amount: Annotated[Floats, "F"]
    stories: Annotated[Small, f"{STORY_KINDS} R"]  # this round's, by kind and subject; last column: nobody
    story_tone: Annotated[Floats, f"{STORY_KINDS}"]  # from here on: details of this round's stories
    story_attention: Annotated[Floats, f"{STORY_KINDS}"]
    deposed_leader: int
    new_milestones: Annotated[Small, "P B"]
    has_new_leader: Annotated[Small, "B"]
    funder_in_news: Annotated[Small, "F"]


class Consumers(Record):
    needs: Annotated[Floats, "D S"]
    fraction: Annotated[Floats, "S"]  # of the market
    share: Annotated[Floats, "P S"]
    belief: Annotated[Floats, "P S"]
    satisfaction: Annotated[Floats, "P S"]
    experience: Annotated[Floats, "P S"]  # running average of satisfaction
    tenure: Annotated[Ints, "P S"]
    trust: Annotated[Floats, "S"]  # in the leaderboard
    cooldown: Annotated[Floats, "S"]
    switching_rate: Annotated[Floats, "S"]


class Market(Record):
    growth: float  # its size, 1 in round 0
    share: Annotated[Floats, "P"]  # after consumers last moved
    previous_share: Annotated[Floats, "P"]  # after the move before that
    satisfaction: Annotated[Floats, "P"]  # of each provider's own users
    incident_cost: Annotated[Floats, "P"]  # what incidents take off that
    welfare: float  # market satisfaction


class Regulator(Record):
    lever: int  # taken when the last round closed, or NONE
    target: int
    last_used: Annotated[Ints, "L"]  # rounds, like the next four
    gap_started: int
    sanctioned_in: Annotated[Ints, "P"]
    sanctioned_until: Annotated[Ints, "P"]  # the last round in which it bites
    investigated_in: Annotated[Ints, "P"]
    fine: Annotated[Floats, "P"]
    liability_guidance: Annotated[Small, "P"]
    masked_moves: int


class Funders(Record):
    stake: Annotated[Floats, "F R"]  # fractions of `budget`, paid every round until the next decision
    budget: Annotated[Floats, "F"]  # dollars, fixed at its last decision
    top_recipient: Annotated[Small, "F"]
    payoff: Annotated[Floats, "F"]  # its default reward


class World(StudyWorld):
    precedence: Annotated[Ints, "P"]  # providers, in the order that breaks ties
    providers: Providers
    evaluator: Evaluator
    incidents: Incidents
    media: Media
    consumers: Consumers
    market: Market
    regulator: Regulator
    funders: Funders
