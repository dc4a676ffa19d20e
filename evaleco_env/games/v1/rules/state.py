"""`World`: everything that changes during an episode. Axis letters: see engine/records.py.

Segments are padded to whole vector instructions, with copies of the last that have no people in them.
"""

from typing import Annotated

from evaleco_env.engine.records import BaseWorld, Ints, Record, Singles, Small
from evaleco_env.games.v1.config import LISTED

OPENING_SKILLS, TASTES, POOL_PICK, RISKS, CONSUMER_SIGNAL, HAZARD_READING, SURVEY = range(7)
"""The streams of random numbers."""


class Providers(Record):
    capability: Annotated[Singles, "P D"]
    felt: Annotated[Singles, "P D"]  # capability, as far as users have felt it
    direction: Annotated[Singles, "P D"]  # the focus-weighted mean of public weights
    signal: Annotated[Singles, "P D"]  # what users seem to need
    portfolio: Annotated[Singles, "P A"]
    orientation: Annotated[Singles, "P"]
    polish: Annotated[Singles, "P"]
    hazard: Annotated[Singles, "P"]
    revenue: Annotated[Singles, "P"]
    funding: Annotated[Singles, "P"]  # private money
    grants: Annotated[Singles, "P"]  # public money
    budget_change: Annotated[Singles, "P"]  # to the coming round's, by a user's mechanism


class Evaluator(Record):
    listed: Annotated[Ints, f"{LISTED}"]  # oldest first
    is_listed: Annotated[Small, "B"]
    score: Annotated[Singles, "P B"]
    mean_score: Annotated[Singles, f"{LISTED}"]  # over providers
    mean_weights: Annotated[Singles, "D"]  # public, over the listed
    composite: Annotated[Singles, "P"]
    rotated_in: int  # a round
    introduced: int  # this round's events, each a benchmark or NONE
    retired: int
    masked_moves: int


class Incidents(Record):
    severity: Annotated[Small, "P"]  # this round's
    harm: Annotated[Singles, "P"]  # what recent ones take off satisfaction
    attention: Annotated[Singles, "P"]  # of the media


class Consumers(Record):
    needs: Annotated[Singles, "D padded_S"]
    share: Annotated[Singles, "P padded_S"]
    trust: Annotated[Singles, "padded_S"]  # in the leaderboard
    taste: Annotated[Singles, "D"]  # logarithms, like the next
    taste_goal: Annotated[Singles, "D"]


class Market(Record):
    needs: Annotated[Singles, "D"]  # the mean over all users, like the next two
    trust: float
    mean_satisfaction: float
    satisfaction: Annotated[Singles, "P"]  # of each provider's own users
    share: Annotated[Singles, "P"]
    previous_share: Annotated[Singles, "P"]
    adoption: float
    welfare: float


class Regulator(Record):
    lever: int  # taken when the last round closed, or NONE
    target: int
    last_used: Annotated[Ints, "L"]  # rounds, like the next
    sanctioned_in: Annotated[Ints, "P"]
    masked_moves: int


class Funders(Record):
    stake: Annotated[Singles, "F P"]  # fractions of its budget, paid every round until its next decision
    price: Annotated[Singles, "F P"]  # the valuations at which it bought
    payoff: Annotated[Singles, "F"]


class World(BaseWorld):
    providers: Providers
    evaluator: Evaluator
    incidents: Incidents
    market: Market
    regulator: Regulator
    funders: Funders
    consumers: Consumers
