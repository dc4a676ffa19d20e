import numpy as np
import pytest
from pytest import approx
from scipy import stats

from baselines import Constant, Random, Schedule
from evaleco_env import ActionError, ConfigError, EvalEcoError, Observations, Seats, make_config, rollout
from evaleco_env.engine.seat import seats_of
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import AUDIT

ROWS = 3000


def random_actions(agent, keys=range(ROWS), t=0, legal=()):
    seat = seats_of(make_config("dynamic_evaluator"))[agent]
    seats = Seats((seat,), np.zeros(len(keys), int), np.array(keys, np.uint64))
    layout = seat.layout.observations[seat.role]
    vectors = np.zeros((len(keys), layout.length), np.float32)
    vectors[:, layout.slices["round_number"].start] = t / layout.slices["round_number"].unit
    for move in legal:
        vectors[:, layout.slices["legal"].start + move] = 1
    return Random().act(Observations(vectors, seats, lambda row: []), None)


@pytest.mark.parametrize(("agent", "entries"), [("provider_0", 26), ("funder_0", 8)])
def test_random_is_uniform_over_the_box(agent, entries):
    actions = random_actions(agent)
    assert (actions.shape, actions.dtype) == ((ROWS, entries), np.float32)
    assert stats.kstest(actions.ravel(), stats.uniform(-1, 2).cdf).pvalue > 0.001


@pytest.mark.parametrize("agent", ["regulator_0", "evaluator_0"])
def test_random_is_uniform_over_the_legal_moves(agent):
    moves, counts = np.unique(random_actions(agent, legal=(0, 3, 16)), return_counts=True)
    assert moves.tolist() == [0, 3, 16]
    assert counts / ROWS == approx(1 / 3, abs=0.03)


def test_random_depends_on_the_key_and_the_round_and_not_on_other_rows():
    alone = random_actions("provider_0", [7])[0]
    assert (random_actions("provider_0", [3, 7])[1] == alone).all()
    assert (random_actions("provider_0", [8])[0] != alone).all()
    assert (random_actions("provider_0", [7], t=1)[0] != alone).all()


@pytest.mark.parametrize(
    ("policy", "levels"),
    [
        (Constant(), (0.425, 0.425, 0.275)),
        (Constant(rd=0.7, safety=0.2, product=0.1), (0.7, 0.2, 0.1)),
        (Constant({"portfolio": {"rd": 0.7, "safety": 0.2, "product": 0.1}}), (0.7, 0.2, 0.1)),
        (Constant(np.ones(26)), (0.75, 0.70, 0.50)),
    ],
    ids=["centre", "keywords", "decision", "action"],
)
def test_a_constant_provider_keeps_its_portfolio(policy, levels):
    portfolios = rollout(policies={"provider_0": policy}, rounds=6).portfolio[0, 1:, 0]
    assert portfolios == approx(np.tile(levels, (5, 1)) / sum(levels), abs=1e-6)


@pytest.mark.parametrize(("policy", "audits"), [(Constant(), []), (Constant(lever="audit"), [0, 8, 16])])
def test_a_constant_regulator_moves_whenever_it_may(policy, audits):
    levers = rollout(policies={"regulator": policy}, rounds=20).intervention[0]
    assert levers.tolist() == [AUDIT if t in audits else NONE for t in range(20)]


def test_a_constant_takes_an_action_or_a_decision_and_not_both():
    with pytest.raises(ConfigError, match="not both"):
        Constant(np.zeros(26), rd=0.5)


@pytest.mark.parametrize("policy", [Constant([0, 0]), Constant(lever="audit"), Constant(rd=7)])
def test_a_constant_that_does_not_fit_its_seat_names_the_agent(policy):
    with pytest.raises(ActionError, match="provider_0"):
        rollout(policies={"provider_0": policy}, rounds=2)


@pytest.mark.parametrize(
    ("agent", "policy", "message"),
    [
        ("provider_0", "constant[rd=0.8,safety=0.2,product=0.05]", "rd must be at most 0.75, not 0.8"),
        ("provider_0", "constant[safety=0.1]", "safety must be at least 0.15"),
        ("provider_0", "constant[product=0]", "product must be at least 0.05"),
        ("provider_0", "constant[orientation=1]", "orientation must be at most 0.95"),
        ("provider_0", Constant(focus={"Hard Coding": 0}), "Hard Coding must be at least 0.1"),
        ("provider_0", Constant(np.full(26, 2.0)), "from -1 to 1"),
        ("provider_0", "constant[orientation=0.2]", "bm_orientation_adjustable"),
        ("provider_0", Schedule("provider", [{}, {"orientation": 0.2}]), "bm_orientation_adjustable"),
        ("funder_0", "constant[evaluator=1]", "may not fund the evaluator"),
        ("funder_0", "constant[rd=0.5]", "Unknown key 'portfolio'"),
    ],
)
def test_a_fixed_decision_that_would_not_be_played_as_stated_is_refused(agent, policy, message):
    with pytest.raises(EvalEcoError, match=message):
        rollout(policies={agent: policy}, rounds=3)


def test_the_ends_of_the_ranges_are_played():
    policy = "constant[rd=0.75,safety=0.15,product=0.05,orientation=0.05]"
    trace = rollout("bm_orientation_adjustable", policies={"provider_0": policy}, rounds=3)
    assert trace.portfolio[0, 1, 0] == approx(np.array([0.75, 0.15, 0.05]) / 0.95, abs=1e-6)
