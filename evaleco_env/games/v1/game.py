"""The benchmark game, as the engine and the tools know it."""

from functools import partial

import numpy as np

from evaleco_env.engine.game import Codec, Game
from evaleco_env.games.common import decisions
from evaleco_env.games.common.actions import ACTIONS
from evaleco_env.games.common.segments import sizes_of
from evaleco_env.games.v1.config import CONDITIONS, NEEDS, Config
from evaleco_env.games.v1.focus import GEOMETRIC, focus_by_skill
from evaleco_env.games.v1.observe import VIEWS
from evaleco_env.games.v1.play import PLAY_PAGE
from evaleco_env.games.v1.policies.named import POLICIES
from evaleco_env.games.v1.quantities import LOGGED, QUANTITIES, REWARDS
from evaleco_env.games.v1.records import RECORD
from evaleco_env.games.v1.rules.params import Params, fill_params, fill_world
from evaleco_env.games.v1.rules.state import World
from evaleco_env.games.v1.rules.step import advance
from evaleco_env.games.v1.seats import caption, events_for, take_seats
from evaleco_env.games.v1.tasks import TASKS

GAME = Game(
    name="ecosystem",
    version=1,
    config=Config,
    conditions=CONDITIONS,
    needs=NEEDS,
    tasks=TASKS,
    sizes=sizes_of,
    seats=take_seats,
    world=World,
    params=Params,
    pack_params=fill_params,
    pack_world=fill_world,
    step=advance,
    views=VIEWS,
    actions=ACTIONS,
    action_dtype=np.float32,
    codec=Codec(
        partial(decisions.encode, scale=GEOMETRIC),
        partial(decisions.decode, scale=GEOMETRIC),
        focus_by_skill,
    ),
    quantities=QUANTITIES,
    rewards=REWARDS,
    logged=LOGGED,
    events=events_for,
    caption=caption,
    record=RECORD,
    turns=lambda config, seat: range(0, config.rounds - 1, seat.cooldown or 1),
    play_page=PLAY_PAGE,
    policies=POLICIES,
)
