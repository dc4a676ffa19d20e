"""The paper's game, as the engine and the tools know it."""

from evaleco_env.engine.game import Codec, Game
from evaleco_env.games.common import decisions
from evaleco_env.games.common.actions import ACTIONS
from evaleco_env.games.common.segments import sizes_of
from evaleco_env.games.v0.config.conditions import CONDITIONS, SPELLINGS
from evaleco_env.games.v0.config.needs import NEEDS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import declared
from evaleco_env.games.v0.news.caption import caption
from evaleco_env.games.v0.news.events import events_for
from evaleco_env.games.v0.play import PLAY_PAGE, turns
from evaleco_env.games.v0.policies.heuristic import PaperHeuristic
from evaleco_env.games.v0.policies.strategies.named import (
    BenchmarkChaser,
    RdThenSafety,
    SafetyFirst,
    UserFollower,
)
from evaleco_env.games.v0.quantities import QUANTITIES
from evaleco_env.games.v0.records.record import RECORD
from evaleco_env.games.v0.rewards import LOGGED, REWARDS
from evaleco_env.games.v0.rules.params import Params, fill_params
from evaleco_env.games.v0.rules.round import advance
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.template import deal_privacy, fill_world
from evaleco_env.games.v0.seats import take_seats
from evaleco_env.games.v0.tasks import TASKS
from evaleco_env.games.v0.views.extra_fields import EXTRAS
from evaleco_env.games.v0.views.observe import VIEWS

GAME = Game(
    name="ecosystem",
    version=0,
    config=Config,
    conditions=CONDITIONS,
    spellings=SPELLINGS,
    needs={**NEEDS, **declared("needs")},
    tasks=TASKS,
    sizes=sizes_of,
    seats=take_seats,
    seated_by={"evaluator": "dynamic_evaluator"},
    world=World,
    params=Params,
    pack_params=fill_params,
    pack_world=fill_world,
    deal=deal_privacy,
    step=advance,
    views=VIEWS,
    extras=EXTRAS,
    actions=ACTIONS,
    codec=Codec(decisions.encode, decisions.decode),
    quantities=QUANTITIES,
    rewards=REWARDS,
    logged=LOGGED,
    events=events_for,
    caption=caption,
    record=RECORD,
    turns=turns,
    play_page=PLAY_PAGE,
    policies={
        "heuristic": PaperHeuristic,
        "benchmark_chaser": BenchmarkChaser,
        "safety_first": SafetyFirst,
        "user_follower": UserFollower,
        "rd_then_safety": RdThenSafety,
    },
)
