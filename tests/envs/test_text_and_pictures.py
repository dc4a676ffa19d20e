"""Events, headlines and rendering."""

import numpy as np
import pytest

from evaleco_env import make_config
from tests.envs.helpers import EVERY_ROLE, episode, every_condition, idle_actions, play_on, same, started

STUDY_EVENTS = ("sponsorship", "exposure", "finding", "disclosure")


def heard(env, agent, kind):
    return [event for event in env.events(agent) if event.kind == kind]


@every_condition
def test_every_round_can_be_put_into_words(condition):
    env, headlines = started(condition, render_mode="ansi"), []
    while play_on(env, 1):
        news = [event.text for event in heard(env, "provider_0", "headline")]
        shown = [line[2:] for line in env.render().splitlines() if line.startswith("* ")]
        public = set.intersection(*(set(env.events(agent)) for agent in env.possible_agents))
        of_studies = [
            each.text for each in env.events("provider_0") if each in public and each.kind in STUDY_EVENTS
        ]
        assert shown == of_studies + [text for text in news if text not in of_studies]
        headlines += news
    assert bool(headlines) == env.config.enable_media
    assert not any("{" in text for text in headlines)


@pytest.mark.parametrize(("severity", "is_news"), [("minor", False), ("critical", True)])
def test_an_incident_reaches_its_provider_and_the_overseers_and_rivals_only_as_news(severity, is_news):
    shock = {"name": "slip", "round": 1, "provider": "Apex AI", "incident": severity}
    env = started(f"{EVERY_ROLE}+no_incidents", steps=1, shocks=[shock])
    told = [agent for agent in env.agents if heard(env, agent, "incident")]
    assert told == ["provider_1", "regulator_0", *(f"funder_{f}" for f in range(6))]
    (event,) = heard(env, "provider_1", "incident")
    assert event.provider == "Apex AI" and severity in event.text
    assert any(event.text.startswith(each.text) for each in heard(env, "provider_0", "headline")) == is_news


def test_interventions_and_arrivals_are_known_without_the_media():
    env = started("no_media")
    for _ in range(3):
        env.step(idle_actions(env))
    sanction = env.encode_action("regulator_0", {"lever": "sanction", "target": "Mirage AI"})
    env.step(idle_actions(env) | {"regulator_0": sanction})
    assert heard(env, "funder_2", "intervention") == [
        ("intervention", "Regulator sanctions Mirage AI", "Mirage AI")
    ]
    assert [event.text for event in heard(env, "provider_0", "benchmark")] == [
        "Scientific Reasoning joins the suite"
    ]


def test_a_shocks_story_is_told_for_the_rounds_that_a_seat_decides_on():
    env = started(shocks=[{"name": "law", "round": 2, "narrative": "A law passes.", "narrative_rounds": 2}])
    told = {"provider_0": [], "regulator_0": []}
    for t in range(6):
        for agent, rounds in told.items():
            rounds += [t] * len(heard(env, agent, "shock"))
        play_on(env, 1)
    assert told == {"provider_0": [1, 2], "regulator_0": [2, 3]}


def test_rendering_and_reading_events_consume_no_randomness(capsys):
    shown, plain = started(render_mode="human"), started()
    assert same(episode(shown, 0, 20), episode(plain, 0, 20))
    assert "Round 20 of 39" in capsys.readouterr().out
    assert plain.render() is None


def test_a_picture_needs_no_display_and_follows_the_game(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    env = started(render_mode="rgb_array")
    first, state = env.render(), env.state()
    assert first.shape == (540, 960, 3) and len(np.unique(first[::4, ::4].reshape(-1, 3), axis=0)) > 20
    assert same(env.state(), state)
    play_on(env, 5)
    assert not same(env.render(), first)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_a_users_names_stay_text(mode):
    name = r"$\frac{x$ {0} and a name much too long for an axis"
    first, *others = make_config().providers
    shock = {"name": "slip", "round": 1, "provider": name, "incident": "critical"}
    frame = started(
        steps=1, render_mode=mode, providers=[first.replace(name=name), *others], shocks=[shock]
    ).render()
    assert frame.count(name) >= 2 if mode == "ansi" else (frame[100:360, 0] == 255).all()
