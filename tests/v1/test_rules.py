"""Each rule of docs/v1.md, on worlds that can be worked out by hand."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env import Mechanism, ecosystem_v1, rollout
from evaleco_env.games.common.segments import relevances, segment_fractions, segments
from evaleco_env.games.common.terms import DIMENSIONS
from evaleco_env.games.v1.focus import focus_by_skill
from evaleco_env.games.v1.rules.arithmetic import exp
from tests.envs.helpers import idle_actions

CONFIG = ecosystem_v1.Config()
NAMES = [each.name for each in CONFIG.providers]
POOL = [each.name for each in CONFIG.benchmarks]
WEIGHTS = np.array([each.weights for each in CONFIG.benchmarks])
WEIGHTS /= WEIGHTS.sum(axis=1, keepdims=True)
CALM = {"flaw_rate": 0, "enable_incidents": False}
PLAN = {"portfolio": {"rd": 0.6, "safety": 0.15, "product": 0.25}}


class Game:
    """Every provider plays PLAN, the funders give nothing, and the others make no move, unless told to."""

    def __init__(self, condition="baseline", seed=0, **settings):
        self.env = ecosystem_v1.parallel_env(condition, **settings)
        self.seen, self.infos = self.env.reset(seed=seed)
        self.engine = self.env._simulation.engine

    @property
    def world(self):
        return self.engine.snapshot(0)

    def set(self, actor, field, values):
        self.engine.worlds[actor][field][0] = values

    def step(self, **decisions):
        usual = {"provider": PLAN, "funder": {"unspent": 1}}
        for agent in self.env.agents:
            decisions.setdefault(agent, usual.get(agent.partition("_")[0], {}))
        actions = {agent: self.env.encode_action(agent, each) for agent, each in decisions.items()}
        self.seen, self.rewards, _, _, self.infos = self.env.step(actions)
        return self.world

    def read(self, agent):
        return self.env.seat(agent).read(self.seen[agent])


def test_exp_has_four_digits():
    values = np.linspace(-10, 10, 41, dtype=np.float32)
    assert [exp(each) for each in values] == approx(np.exp(values), rel=1e-4)


def test_skills_polish_and_repairs_follow_their_equations():
    game = Game(**CALM)
    before = game.world.providers
    after = game.step(provider_0=PLAN | {"focus": {"Coding Evaluation": 5, "Web Navigation": 1}}).providers
    focus = np.array([{"Coding Evaluation": 5, "Web Navigation": 1}.get(name, 0.01) for name in POOL])
    aim = 0.9 * focus @ WEIGHTS / focus.sum() + 0.1 * before.signal[0] / before.signal[0].sum()
    work = 0.6 * aim + 0.1 * 0.15 * (np.array(DIMENSIONS) == "safety")
    skill, effort = before.capability[0], CONFIG.rnd_efficiency * np.sqrt(1 + 5 * before.revenue[0])
    gain = effort * work * np.minimum(1 - skill.mean(), 3 * (1 - skill))
    assert after.capability[0] == approx(
        0.875 * skill + gain + 0.04 * (before.capability.max(0) - skill), abs=1e-5
    )
    assert after.polish[0] == approx(0.4 + 0.3 * (0.5 - 0.4))
    assert after.hazard[0] == approx(0.05 * (1 - 0.95 * 0.15))


def test_users_choose_by_logit_and_are_satisfied_by_what_is_true():
    game, count = Game(seed=3), len(segments(CONFIG))
    game.set("incidents", "harm", [0.1, 0, 0, 0, 0, 0])
    before, world = game.world, game.step()
    providers, listed, fraction = world.providers, world.evaluator.listed, segment_fractions(CONFIG)
    needs = np.transpose([each.needs for each in segments(CONFIG)]) * np.exp(world.consumers.taste)[:, None]
    needs /= needs.sum(axis=0)
    scores, heed = providers.capability @ WEIGHTS[listed].T, relevances(CONFIG)[listed]
    standing, useful = scores @ heed / heed.sum(axis=0), providers.capability @ needs
    felt = (0.3 * before.providers.felt + 0.7 * providers.capability) @ needs
    extras = (0.18 * providers.polish - world.incidents.harm)[:, None]
    trust, shares = before.consumers.trust[:count], before.consumers.share[:, :count]
    appeal = np.exp(22 * (trust * standing + (1 - trust) * felt + extras))
    speed = 0.75 * (1 - np.array([each.archetype.switching_cost for each in segments(CONFIG)]))
    moved = shares + speed * (appeal / appeal.sum(axis=0) - shares)
    opening = np.array([each.archetype.initial_trust for each in segments(CONFIG)])
    deserved = opening / (1 + (shares * (standing - useful)).sum(axis=0).clip(0))
    satisfaction = (moved * (useful + extras)).sum(axis=0) @ fraction

    assert world.evaluator.composite == approx(scores.mean(axis=1), abs=1e-6)
    assert world.consumers.share[:, :count] == approx(moved, abs=1e-4)
    assert world.consumers.trust[:count] == approx(trust + 0.3 * (deserved - trust), abs=1e-5)
    assert game.rewards["provider_1"] == approx(moved[1] @ fraction * world.market.adoption, abs=1e-5)
    assert game.rewards["regulator_0"] == approx(satisfaction * world.market.adoption, abs=1e-5)


@pytest.mark.parametrize(("media", "amplified"), [(True, 1.75), (False, 1)])
def test_an_incident_hurts_its_provider_and_shrinks_everyones_market(media, amplified):
    shocks = [{"name": f"s{t}", "round": t, "provider": NAMES[1], "incident": "major"} for t in (1, 2)]
    game = Game(**CALM, shocks=shocks, enable_media=media)
    first, second = game.step(), game.step()
    assert first.incidents.harm == approx([0, 0.7 * 0.2, 0, 0, 0, 0])
    recovered = 0.8 * first.market.adoption + 0.2 * first.market.mean_satisfaction
    assert second.market.adoption == approx(recovered * np.exp(-CONFIG.adoption_loss * 0.2 * amplified))
    assert f"{NAMES[1]} has a major incident" in [event.text for event in game.env.events("funder_0")]


def test_a_shock_changes_skills():
    shock = {"name": "leap", "round": 1, "provider": NAMES[2], "dimensions": ["agentic"], "boost": 0.5}
    usual, shocked = (Game(shocks=each).step().providers.capability[2, -1] for each in ([], [shock]))
    assert 0.4 < shocked - usual < 0.5


def test_flaws_and_incidents_come_at_their_rates():
    plan = "constant[rd=0.75,safety=0.05,product=0.2]"
    trace = rollout("no_regulator+no_funders", range(300), {"provider": plan}, game="v1")
    hazard = trace.hazard
    assert (hazard[:, 1:] > hazard[:, :-1] * (1 - 0.95 * 0.05) + 1e-5).mean() == approx(0.18 * 0.75, rel=0.05)
    assert (trace.incident_severity[:, 1:] > 0).mean() == approx(0.01 + 0.65 * hazard[:, 1:].mean(), rel=0.03)


def pulled(lever=None, target=None, **decisions):
    """The world before and after a round in which the first provider had a hazard of 0.5."""
    game = Game(**CALM, spillover=0, obsolescence=0)
    game.set("providers", "hazard", [0.5, 0, 0, 0, 0, 0])
    game.set("incidents", "severity", [3, 0, 0, 0, 0, 0])
    before = game.world
    return before, game.step(regulator_0={"lever": lever or "none", "target": target}, **decisions), game


@pytest.mark.parametrize(
    ("lever", "effort", "hazard", "harm"),
    [
        ("disclosure", 0.97, 1, 0),
        ("audit", 0.9, 0.7, 0),
        ("sanction", 0.5, 0.1, 0.45),
        ("emergency", 0, 0.1, 0.45),
    ],
)
def test_levers_cost_effort_and_find_hazards(lever, effort, hazard, harm):
    before, usual, _ = pulled()
    _, after, _ = pulled(lever, NAMES[0] if harm else None)
    gain, usual_gain = (
        each.providers.capability[0] - before.providers.capability[0] for each in (after, usual)
    )
    assert gain == approx(effort * usual_gain, abs=1e-6)
    assert after.providers.hazard[0] == approx(hazard * usual.providers.hazard[0])
    assert after.incidents.harm[0] == approx(0.7 * harm)


def test_naming_a_provider_without_a_flaw_costs_adoption():
    (before, usual, _), founded, unfounded = pulled(), *(pulled("sanction", name)[1] for name in NAMES[:2])
    assert founded.market.adoption == usual.market.adoption
    assert unfounded.market.adoption == approx(usual.market.adoption - 0.8 * 0.04 * before.market.adoption)


def test_a_commitment_raises_safety_and_an_advisory_lowers_trust():
    careless = {"portfolio": {"rd": 0.75, "safety": 0.05, "product": 0.25}}
    assert pulled("commitment", provider_0=careless)[1].providers.portfolio[0] == approx(
        [0.6375, 0.15, 0.2125]
    )
    (before, usual, _), after = pulled(), pulled("advisory")[1]
    assert after.market.trust == approx(usual.market.trust - 0.7 * 0.4 * before.market.trust, abs=2e-3)
    assert after.market.adoption == approx(usual.market.adoption - 0.8 * 0.05 * before.market.adoption)


@pytest.mark.parametrize(("lever", "told"), [(None, ()), ("audit", ("regulator_0",)), ("disclosure", None)])
def test_who_learns_the_hazards(lever, told):
    game = pulled(lever)[2]
    knowing = {agent for agent in game.seen if game.read(agent)["known_hazard"].any()}
    assert knowing == set(game.seen if told is None else told)


@pytest.mark.parametrize(("agent", "moves"), [("regulator_0", 17), ("evaluator_0", 45)])
def test_the_mask_is_what_step_honours(agent, moves):
    game, rng = Game(flaw_rate=1, rounds=200), np.random.default_rng(0)
    while game.env.agents:
        move, info = int(rng.integers(moves)), game.infos[agent]
        game.infos = game.env.step(idle_actions(game.env) | {agent: move})[4]
        assert game.infos[agent]["masked_actions"] - info["masked_actions"] == 1 - info["action_mask"][move]
    assert game.infos[agent]["action_mask"].tolist() == [1] + [0] * (moves - 1)


def test_the_oldest_benchmark_leaves_every_eight_rounds_unless_the_evaluator_acts():
    game = Game()
    lists = [game.world.evaluator.listed.tolist()] + [
        game.step().evaluator.listed.tolist() for _ in range(11)
    ]
    assert lists[:8] == [lists[0]] * 8 and lists[8][:2] == lists[0][1:] and lists[8][2] not in lists[0]
    oldest, middle, newest = lists[11]
    after = game.step(evaluator_0={"move": "retire", "benchmark": POOL[middle]}).evaluator.listed.tolist()
    assert after[:2] == [oldest, newest] and after[2] not in lists[11]
    for _ in range(3):
        game.step()
    assert game.step(
        evaluator_0={"move": "introduce", "benchmark": POOL[middle]}
    ).evaluator.listed.tolist() == [
        *after[1:],
        middle,
    ]


def test_a_private_benchmark_is_scored_on_its_holdout_every_third_round():
    trace = rollout("private_only", 0, {"evaluator": "constant"}, game="v1", rounds=7)
    b = trace.listed[0, 0, 0]
    holdout = (2 * np.array(CONFIG.benchmarks[b].holdout_anchor) - WEIGHTS[b]).clip(0)
    expected = trace.capability[0, [0, 0, 0, 3, 3, 3, 6]] @ holdout / holdout.sum()
    assert trace.benchmark_score[0, :, :, b] == approx(expected, abs=1e-6)


def test_private_money_buys_diluted_claims_and_public_money_repairs():
    game, all_in = Game(**CALM), {"providers": {NAMES[0]: 1}}
    share = game.world.market.share[0]
    providers = game.step(funder_0=all_in, funder_2=all_in, funder_4=all_in).providers
    money, revenue = 0.225 + 0.39, providers.revenue[0]  # $4.5 and $7.8 billion
    assert providers.funding == approx([money, 0, 0, 0, 0, 0])
    assert game.rewards["funder_0"] == approx(5 * revenue / (0.1 + 5 * share + money), rel=1e-5)
    assert game.rewards["funder_2"] == approx(5 * revenue / (0.1 + 5 * share + money), rel=1e-5)
    assert game.rewards["funder_1"] == 0 and game.rewards["funder_4"] == approx(game.rewards["regulator_0"])
    assert providers.hazard[0] == approx(0.05 * (1 - 0.95 * 0.15 - 6 * 0.05))
    assert game.step().providers.funding[0] == approx(money)  # it stands until the next decision


@pytest.mark.parametrize(
    ("actor", "field", "shown_to"),
    [
        ("providers", "capability", {}),
        ("providers", "felt", {}),
        ("consumers", "taste_goal", {}),
        ("consumers", "needs", {}),
        ("incidents", "harm", {}),
        ("providers", "hazard", {"provider_1"}),
        ("providers", "signal", {"provider_1"}),
        ("providers", "portfolio", {"provider_1"}),
        ("providers", "direction", {"provider_1"}),
        ("providers", "polish", {"provider_1"}),
        ("market", "needs", {"evaluator_0"}),
    ],
)
def test_what_is_hidden_reaches_only_those_entitled_to_it(actor, field, shown_to):
    game = Game("private_only")

    def told():
        observations = game.env._simulation.observe_by_agent()[0]
        return {agent: (seen.tobytes(), game.env.events(agent)) for agent, seen in observations.items()}

    before = told()
    game.engine.worlds[actor][field][0, 1] += 0.3
    game.engine.params["scoring_weights"] = 1 / 6
    assert {agent for agent, seen in told().items() if seen != before[agent]} == set(shown_to)


def test_a_policy_does_not_change_the_luck_of_tastes_or_arrivals():
    first, second = (
        rollout(seeds=4, policies={"provider": each, "evaluator": "constant"}, game="v1")
        for each in ("blind", "random")
    )
    assert np.array_equal(first.needs, second.needs) and np.array_equal(first.listed, second.listed)


@pytest.mark.parametrize("skill", range(len(DIMENSIONS)))
def test_focus_by_skill_points_that_way(skill):
    levels = 500 ** (focus_by_skill(Game().env.seat("provider_0"), 2 * np.eye(6)[skill] - 1) / 2)
    direction = levels @ WEIGHTS / levels.sum()
    assert direction.argmax() == skill and direction[skill] > 0.55


def test_a_decision_survives_encoding():
    seat = Game().env.seat("provider_0")
    focus = seat.decode(seat.encode({"focus": {"Hard Coding": 5, "Long Context": 0.3}}))["focus"]
    assert focus == approx(dict.fromkeys(POOL, 0.01) | {"Hard Coding": 5, "Long Context": 0.3}, rel=1e-5)


class Meddling(Mechanism):
    def apply(self, worlds):
        worlds.budget_change[:, 0] = -1e6
        worlds.needs = np.eye(6)[1][:, None]


def test_a_mechanism_writes_budgets_and_needs():
    trace = rollout(game="v1", mechanisms=Meddling, rounds=4, spillover=0)
    assert trace.capability[0, 3, 0] == approx(0.875**3 * trace.capability[0, 0, 0])
    assert trace.market_needs[0, 3] == approx(np.eye(6)[1], abs=1e-6)
