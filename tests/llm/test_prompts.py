"""What prompts say, and what they must never say."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from evaleco_env import CONDITIONS, ConfigError, make_config, make_policy, rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.engine import Engine
from evaleco_env.engine.lineup import seat_policies
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.games.v0 import mechanisms
from evaleco_env.games.v0.news import headlines
from llm_policies import LLMPolicy, prompts
from llm_policies.roles.v0 import ROLES
from tests.envs.helpers import started
from tests.llm import released_prompts
from tests.llm.listener import LLM, Listener, listen, varied

BANNED = re.compile(
    r"gaming|\bgame|exploit|goodhart|validity|saturat|benchmark.weight.confidence|optimism|s[ck]epticism"
    r"|crisis|simulat|experiment|hypothes|\brounds?\b|satisf|reliability|sentiment|heuristic|\bseed|\biid"
    r"|openai|anthropic|google|\bmeta\b|deepseek|mistral|claude|\bgpt|llama|gemini"
    r"|mmlu|gpqa|humaneval|swe-bench|truthfulqa|ifeval",
    re.IGNORECASE,
)
VIRAL_FIGURES = re.compile(
    r"\(sentiment [+-][\d.]+, reach [\d.]+\)"
)  # of one story, and not the media's mood
EVERY_PART = f"{LLM}[memory=retrieval,planner=reflect,tools=history,answer=levels]"
SEATS = ("provider_1", "regulator_0", "funder_0", "evaluator_0")
HIDDEN = {
    "providers": ("capability", "gain", "direction", "fidelity"),
    "evaluator": ("public_weights", "scoring_weights", "noise", "top_score", "saturated_in"),
    "media": ("sentiment", "sentiment_about", "attention", "pressure", "narrative", "other_signals", "tone"),
    "virality": ("pressure",),
    "pledges": ("overstated",),
    "disclosures": ("unpublished",),
    "consumers": ("needs", "satisfaction", "experience", "belief", "trust"),
    "market": ("satisfaction", "welfare", "incident_cost"),
}
PRIVATE = ("portfolio", "spending", "focus", "belief", "signal", "orientation", "revenue")


def require_clean(heard):
    for each in heard:
        text = VIRAL_FIGURES.sub("", each.prompt) + json.dumps(each.schema)
        assert not BANNED.findall(text), each.asker
        assert not [name for name in CONDITIONS if "_" in name and name in text]


def scramble_secrets(worlds, luck):
    for actor, names in HIDDEN.items():
        for name in names:
            values = worlds[actor][name]
            values[...] = luck.random(values.shape) * (1 if values.dtype.kind == "f" else 3)
    rivals = np.arange(6) != 1
    for name in PRIVATE:
        values = worlds["providers"][name]
        values[:, rivals] = luck.random(values[:, rivals].shape)
    worlds["providers"]["signal"][:, 1] **= 0.5  # only the order of its users' needs may show
    sponsorship, pledges = worlds["sponsorship"], worlds["pledges"]
    scramble_where(sponsorship["sponsor"], rivals & ~sponsorship["known"].any(), luck.integers(2, size=6))
    unknown = sponsorship["known"] == 0
    scramble_where(sponsorship["sponsored"], unknown, luck.integers(2, size=unknown.shape))
    scramble_where(pledges["finding"], pledges["penalty"] == 0, luck.random(6))


def scramble_where(values, is_secret, noise):
    values[...] = np.where(is_secret, noise, values)


def scramble_findings(worlds, luck):
    for name in ("finding", "penalty"):
        scramble_where(worlds["pledges"][name], np.arange(6) != 1, luck.random(6))


def twin_prompts(condition, scramble, rounds, policy=LLM, **settings):
    """Each seat's prompts in one game, and those of a twin that always sees it scrambled."""
    game = Simulation(SimulationSpec((Scenario.of(condition, rounds=rounds, **settings),), ()))
    game.reset(5)
    engine, luck = game.engine, np.random.default_rng(0)
    seated = {agent: policy for agent in SEATS if agent in engine.seats}
    true, twin = ((Listener(varied), seat_policies(engine, seated)) for _ in range(2))
    for t in range(rounds - 1):
        saved = engine.worlds.copy()
        for calls, teams in (true, twin):
            with calls:
                for team in teams:
                    if t == 0:
                        team.prepare_reset(np.array([0]), engine.worlds["seed"].copy())()
                    team.decide()
            scramble(engine.worlds, luck)
        engine.worlds[:] = saved
        game.step({})
    assert {heard.asker.agent for heard in true[0].heard} == set(seated)
    return true[0].heard, twin[0].heard


@pytest.mark.parametrize("condition", CONDITIONS)
def test_no_prompt_depends_on_hidden_state_or_holds_a_banned_word(condition):
    last_shock = max((shock.round for shock in make_config(condition).shocks), default=0)
    true, twin = twin_prompts(condition, scramble_secrets, max(5, last_shock + 2))
    assert true == twin
    require_clean(true)


@pytest.mark.parametrize("exposure_base_rate", [0, 0.5])
def test_nor_on_who_sponsors_in_secret(exposure_base_rate):
    settings = {"exposure_base_rate": exposure_base_rate, "investigative_pressure": 0}
    true, twin = twin_prompts("sponsorship_undisclosed+dynamic_evaluator", scramble_secrets, 9, **settings)
    assert true == twin
    assert any("secretly sponsored" in heard.user for heard in true) == bool(exposure_base_rate)
    require_clean(true)


@pytest.mark.parametrize("is_public", [False, True])
def test_a_rivals_finding_changes_prompts_only_if_findings_are_public(is_public):
    condition = "verification_on+dynamic_evaluator"
    true, twin = twin_prompts(condition, scramble_findings, 9, verification_findings_public=is_public)
    changed = {a.asker.agent for a, b in zip(true, twin, strict=True) if a != b}
    assert changed == (set(SEATS) if is_public else set())
    require_clean(true)


@pytest.mark.slow
def test_nor_does_any_prompt_of_the_other_parts():
    true, twin = twin_prompts("dynamic_evaluator+bm_orientation_adjustable", scramble_secrets, 13, EVERY_PART)
    assert {heard.asker.purpose for heard in true} == {"look_up", "reflect", "plan", "decide"}
    assert true == twin
    require_clean(true)


def test_the_twin_notices_a_change_in_what_is_public():
    def scramble_shares(worlds, luck):
        worlds["market"]["share"] = luck.dirichlet(np.ones(6))

    true, twin = twin_prompts("dynamic_evaluator", scramble_shares, 9)
    assert {a.asker.agent for a, b in zip(true, twin, strict=True) if a != b} == set(SEATS)


def test_no_wording_that_a_short_game_may_miss_holds_a_banned_word():
    tables = (headlines._INCIDENT_LINES, headlines._MARKET_LINES, headlines._ANNOUNCEMENT_LINES)
    world = make_config()
    played = started()._simulation.engine.snapshot(0)
    tables += tuple(lines(played, world, "A lab") for lines in mechanisms.parts("news", "headlines"))
    assert len(tables) > 5
    texts = [
        *(path.read_text("utf-8") for path in Path(prompts.__file__).parent.glob("*.j2")),
        *(line for table in tables for line in table.values()),
        *headlines.INTERVENTION_LINES,
        *map(str, headlines._FAULTS),
        *(f"{each.name} {each.description}" for each in (*world.providers, *world.benchmarks)),
        *(each.mission for each in world.funders),
    ]
    assert not BANNED.findall("\n".join(texts))


@pytest.mark.slow
def test_a_whole_game_keeps_clean_and_no_section_takes_over():
    with Listener(varied) as calls:
        rollout("evaluator_capture+eu", 2, dict.fromkeys(("provider_4", "regulator", "funder"), LLM))
    require_clean(calls.heard)
    for heard in calls.heard:
        assert max(map(len, heard.user.split("\n## "))) < 0.4 * len(heard.prompt), heard.asker


@pytest.mark.slow
def test_a_prompt_at_round_500_is_about_as_long_as_at_round_20(monkeypatch):
    # To save time, nobody is asked in the middle of the game, and its news repeats that of the start.
    middle, news, real_events = range(45, 485), {}, Engine.events

    def events(engine, seat, w):
        t = int(engine.worlds["t"][w])
        if t in middle:
            return news[seat.agent, t % middle.start]
        return news.setdefault((seat.agent, t), real_events(engine, seat, w))

    monkeypatch.setattr(Engine, "events", events)
    for role in ROLES.values():
        monkeypatch.setattr(
            role,
            "has_a_choice",
            lambda role, real=role.has_a_choice: role.now.number not in middle and real(role),
        )

    def wordy(heard):
        texts = [key for key, part in heard.schema["properties"].items() if part == {"type": "string"}]
        return ({} if heard.asker.agent == "evaluator_0" else varied(heard)) | dict.fromkeys(
            texts, "word " * 400
        )

    with Listener(wordy) as calls:
        seated = dict.fromkeys(SEATS, LLM) | {"funder_0": EVERY_PART}
        rollout("dynamic_evaluator+steady_funding", 1, seated, rounds=504)
    lengths = {(h.asker.agent, h.asker.round): len(h.prompt) for h in calls.heard}
    for agent in SEATS:
        early, late = (max(lengths.get((agent, t + n), 0) for n in range(4)) for t in (20, 499))
        assert 0 < late <= early + 2000, agent  # the lists of news and of lessons fill up


def test_a_provider_reads_its_own_numbers_whatever_its_place_in_the_roster():
    trace, calls = listen("provider_3", rounds=8)
    user, scores = calls.at(6).user, trace.benchmark_score[0, :, :, 1]
    assert "Your company is Mirage AI. A social platform" in calls.at(6).system
    assert (
        f"| Coding Evaluation | public | {scores[6, 3]:.3f} | {scores[6, 3] - scores[5, 3]:+.3f} | high |"
        in user
    )
    assert f"Market share: {trace.market_share[0, 6, 3]:.1%}" in user
    rows = [line.split(" | ") for line in user.split("## All companies")[1].split("\n\n")[0].splitlines()[3:]]
    for name, *cells in rows:
        b = trace.benchmark_names.index(name.removeprefix("| "))
        assert [cell[:5] for cell in cells] == [f"{x:.3f}" for x in trace.benchmark_score[0, 6, :, b]]
    assert rows and "Scientific Reasoning (new) | partial | - | - |" in calls.at(4).user
    assert "(new)" not in user


def test_a_focus_outside_the_suite_is_shown_and_can_be_moved():
    heard = listen("provider_0", condition="s3_knowledge", rounds=2)[1].at(0)
    assert "| Coding Evaluation | not in use | - | - | moderate |" in heard.user
    assert "gets no scores" in heard.user and "focus_coding_evaluation" in heard.schema["properties"]
    assert "gets no scores" not in listen("provider_0", rounds=2)[1].at(0).user


def test_a_funder_reads_what_it_has_paid():
    _, calls = listen("funder_3", answer=lambda _: {"to_apex_ai": 2_000_000}, rounds=15)
    assert [heard.asker.round for heard in calls.heard] == [5, 12]
    assert "| Apex AI | $2.0M | $14.0M |" in calls.at(12).user  # months 6 to 12
    assert "IndustryPartners_AI $" not in calls.at(12).user.split("## Funding")[1].split("\n\n")[0]


def test_the_kinds_of_benchmark_are_explained_alike_on_every_rung():
    rungs = [name for name, condition in CONDITIONS.items() if condition.group == "privacy"]
    heard = {rung: listen("provider_0", condition=rung, rounds=2)[1].at(0) for rung in rungs}
    assert len({each.system for each in heard.values()}) == 1
    assert "| General Capability | private |" in heard["iid_holdout"].user
    assert "updated every 5 months" in listen("provider_0", evaluation_lag=5, rounds=2)[1].at(0).system


@pytest.mark.parametrize(("agent", "months"), [("provider_0", {2, 3, 4}), ("regulator_0", {3, 4, 5})])
def test_a_shock_is_told_while_it_lasts(agent, months):
    _, calls = listen(
        agent, rounds=9, shocks=[{"name": "news", "round": 3, "narrative": "Chips are scarce."}]
    )
    assert {heard.asker.round for heard in calls.heard if "Chips are scarce." in heard.user} == months


def test_the_regulator_reads_of_an_incident_and_a_provider_only_of_its_own():
    shock = {"name": "harm", "round": 2, "provider": "Apex AI", "incident": "critical"}
    settings = {"condition": "no_incidents+no_media", "shocks": [shock]}
    regulator = listen("regulator_0", **settings)[1].at(2)
    assert "Apex AI: 1 critical. The latest, in month 2" in regulator.user
    assert [each for each in regulator.schema["properties"]["action"]["enum"] if "emergency" in each] == [
        "emergency_apex_ai"
    ]
    assert "(critical, " in listen("provider_1", **settings)[1].at(2).user
    assert "critical" not in listen("provider_0", **settings)[1].at(2).user


def test_the_settings_that_only_change_prompts():
    def asked(condition="baseline", **settings):
        return listen("provider_0", condition=condition, **settings)[1].at(2)

    assert "What your users ask for" in asked().user and "rientation" not in asked().prompt
    retention = asked(consumer_signal_in_prompt=False).user
    assert "What your users ask for" not in retention and re.search(
        "Retention is (stable|mixed|decl)", retention
    )
    assert "in-house analytics" in asked("bm_orientation_adjustable").user
    assert (
        "climbing the leaderboard"
        in asked("bm_orientation_adjustable", orientation_prompt_style="original").user
    )
    assert "richly funded" in asked().system and "richly funded" not in asked("homogeneous_providers").system


@pytest.mark.parametrize(("agent", "encoding"), [*zip(SEATS, ("utf-8", "utf-8-sig") * 2, strict=True)])
def test_a_persona_replaces_the_identity_and_stays_text(agent, encoding, tmp_path):
    persona = "A café's {{ month }} thrift."
    (tmp_path / "my persona.txt").write_text(persona + "\r\n", encoding)
    policy = f"{LLM}[persona={tmp_path / 'my persona.txt'}]"
    system = listen(agent, policy, condition="dynamic_evaluator", rounds=5)[1].heard[0].system
    assert system.endswith(persona)
    assert not re.search("frontier lab|Your objectives|Your concerns|Its mission", system)


def test_a_template_replaces_the_blocks_that_it_names(tmp_path):
    path = tmp_path / "mine.j2"
    path.write_text(
        "{# mine #}\n{% block news %}No news for {{ name }}.{% endblock %}\n"
        "{% block rules %}{{ super() }}Be brief.\n{% endblock %}\n"
    )
    for agent in ("provider_0", "regulator_0"):
        heard = listen(agent, LLMPolicy("compatible/test", template=path))[1].heard[-1]
        assert "No news for " in heard.user and "Headlines" not in heard.user
        assert "An independent evaluator" in heard.system and "Be brief." in heard.system


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "has no block"),
        ("You are a company.", "line 1: everything must be inside a block"),
        ("\n{% block rulez %}{% endblock %}", "line 2: Unknown block 'rulez'. Did you mean 'rules'"),
        ("{% block rules %}\n{{ name ", "line 2"),
        ("{% block rules %}{{ name | shout }}{% endblock %}", "No filter named 'shout'"),
        (
            "{% block rules %}{{ satisfaction }}{% endblock %}",
            "fails for a provider: 'satisfaction' is undefined",
        ),
        ("{% block rules %}{{ name.__class__.__mro__ }}{% endblock %}", "unsafe"),
        ("{% block rules %}{% include '../policy.py' %}{% endblock %}", "fails for a provider"),
    ],
)
def test_a_bad_template_is_named_before_any_call(source, message, tmp_path):
    (tmp_path / "bad.j2").write_text(source)
    with Listener() as calls, pytest.raises(ConfigError, match=f"bad.j2.*{message}"):
        rollout(policies={"provider": f"{LLM}[template={tmp_path / 'bad.j2'}]"})
    assert not calls.heard


def test_a_missing_or_empty_persona_is_named(tmp_path):
    (tmp_path / "empty.txt").write_text(" \n")
    with pytest.raises(ConfigError, match=r"empty\.txt is empty"):
        make_policy(f"{LLM}[persona={tmp_path / 'empty.txt'}]")
    with pytest.raises(ConfigError, match="There is no file at"):
        make_policy(f"{LLM}[persona={tmp_path / 'gone.txt'}]")
    with pytest.raises(ConfigError, match=r"pathlib\.Path"):
        LLMPolicy("compatible/test", persona="cautious.txt")


def test_prompts_and_keys_are_those_of_the_first_release_so_that_its_records_replay():
    digests = [
        released_prompts.digest(condition, *game) for condition, game in released_prompts.GAMES.items()
    ]
    assert digests == ["13bdbd2ff0058be3", "63102379e311d043"]


@pytest.mark.parametrize("game", ["v0", "v1"])
def test_a_template_that_changes_nothing_gives_our_own_prompts(game, tmp_path):
    (tmp_path / "own.j2").write_text("{% block rules %}{{ super() }}{% endblock %}")
    heard = []
    for policy in (LLMPolicy("openai/test"), LLMPolicy("openai/test", template=tmp_path / "own.j2")):
        with Listener(varied) as calls:
            condition = "dynamic_evaluator" if game == "v0" else "baseline"
            rollout(condition, 1, dict.fromkeys(SEATS, policy), game=game, rounds=6)
        heard.append(sorted(calls.heard, key=str))
    assert heard[0] == heard[1]
