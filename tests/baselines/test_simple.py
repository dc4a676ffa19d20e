import numpy as np
import pytest
from pytest import approx
from scipy import stats

from baselines import Constant, Random
from evaleco_env import ActionError, ConfigError, Observations, Seats, make_config, rollout
from evaleco_env.config.terms import AUDIT, NONE
from evaleco_env.seats.seat import seats_of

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
