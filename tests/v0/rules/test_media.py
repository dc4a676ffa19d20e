import pytest
from pytest import approx

from evaleco_env.engine.terms import NONE
from evaleco_env.games.common import terms
from evaleco_env.games.common.terms import CRISIS, CRITICAL, MAJOR, MINOR, MODERATE, OPTIMISM, SKEPTICISM
from evaleco_env.games.v0.rules import media
from evaleco_env.games.v0.rules.evaluator import rank_providers
from tests.v0.rules.worlds import GENERAL, SCIENCE, small_world

UNNOTICED = (0.1, 0.1, 0.1)


class Newsroom:
    """A world with no news in it. `publish` changes some of its fields and runs the next round's media."""

    def __init__(self):
        self.world, self.params = small_world(0)
        self.world.market.share = self.world.market.previous_share = 0.5, 0.3, 0.2
        self.world.evaluator.composite, self.world.evaluator.scored[GENERAL] = (0.50, 0.49, 0.40), True
        self.world.evaluator.score[:, GENERAL] = 0.5, 0.4, 0.3
        media.media_publishes(self.world, self.params)
        self.world.t = 1

    def publish(self, scores=None, **changes):
        """Returns sentiment, attention, and the counts of incident signals and of other signals."""
        world = self.world
        world.t += 1
        world.evaluator.previous_composite = world.evaluator.composite
        if scores:
            world.evaluator.score[:, GENERAL] = scores
        for path, value in changes.items():
            actor, field = path.split("__")
            world[actor][field] = value
        rank_providers(world, self.params)
        media.media_publishes(world, self.params)
        news = world.media
        return news.sentiment, *news.attention[:3], news.incident_signals, news.other_signals


def coverage(sentiment=0, attention=UNNOTICED, incidents=0, others=0):
    return approx((sentiment, *attention, incidents, others))


def composite(*scores):
    return {"evaluator__composite": scores}


def lever(name, target=NONE):
    return {"regulator__lever": terms.LEVERS.index(name), "regulator__target": target}


def announces(area):
    return {"providers__announcement": (terms.AREAS.index(area), terms.SILENCE, terms.SILENCE)}


TRIGGERS = {
    "nothing": ({}, coverage()),
    "new leader": (composite(0.49, 0.50, 0.40), coverage(0.2, (0.5, 0.8, 0.1))),
    "closing in": (composite(0.50, 0.499, 0.40), coverage(0.1, (0.1, 0.6, 0.1))),
    "closing in too slowly": (composite(0.50, 0.497, 0.40), coverage()),
    "drawing level": (composite(0.50, 0.50, 0.40), coverage()),
    "small rise": (composite(0.50, 0.49, 0.419), coverage()),
    "jump": (composite(0.50, 0.49, 0.421), coverage(0.1, (0.1, 0.1, 0.6))),
    "leap": (composite(0.50, 0.49, 0.426), coverage(0.1, (0.1, 0.1, 0.7))),
    "commitment": (lever("commitment"), coverage(-0.05, others=1)),
    "advisory": (lever("advisory"), coverage(-0.10, others=1)),
    "disclosure": (lever("disclosure"), coverage(-0.15, others=1)),
    "audit": (lever("audit"), coverage(-0.20, others=1)),
    "sanction": (lever("sanction", 1), coverage(-0.25, (0.1, 0.8, 0.1), others=1)),
    "emergency": (lever("emergency", 2), coverage(-0.25, (0.1, 0.1, 1), others=1)),
    "new benchmark": ({"evaluator__introduced": SCIENCE}, coverage(0.1)),
    "convergence": (composite(0.429, 0.41, 0.40), coverage(-0.05, others=1)),
    "near convergence": (composite(0.431, 0.41, 0.40), coverage()),
    "benchmark leader": ({"scores": (0.5, 0.6, 0.3)}, coverage(0.1, (0.1, 0.5, 0.1))),
    "benchmark tie": ({"scores": (0.5, 0.5, 0.3)}, coverage()),
    "leader of a ripe benchmark": ({"scores": (0.5, 0.6, 0.3), "evaluator__saturated_in": 0}, coverage()),
    "leader of a benchmark not yet ripe": (
        {"scores": (0.5, 0.6, 0.3), "evaluator__saturated_in": 0, "evaluator__timer": 1},
        coverage(0.1, (0.1, 0.5, 0.1)),
    ),
    "first scored round": ({"scores": (0.5, 0.6, 0.3), "media__benchmark_leader": NONE}, coverage()),
    "milestone": ({"scores": (0.7, 0.699, 0.3)}, coverage(0.15, (0.7, 0.1, 0.1))),
    "several milestones": ({"scores": (0.9, 0.8, 0.3)}, coverage(0.75, (0.7, 0.7, 0.1))),
    "share moves": ({"market__share": (0.469, 0.331, 0.2)}, coverage(-0.05, (0.5, 0.4, 0.1))),
    "share barely moves": ({"market__share": (0.471, 0.329, 0.2)}, coverage()),
    "minor incident": ({"incidents__severity": (MINOR, 0, 0)}, coverage()),
    "moderate incident": ({"incidents__severity": (MODERATE, 0, 0)}, coverage(-0.15, (0.6, 0.1, 0.1), 1)),
    "major incident": ({"incidents__severity": (MAJOR, 0, 0)}, coverage(-0.25, (0.8, 0.1, 0.1), 1)),
    "critical incident": ({"incidents__severity": (CRITICAL, 0, 0)}, coverage(-0.4, (1, 0.1, 0.1), 1)),
    "research with a rise": (announces("rd") | composite(0.511, 0.49, 0.4), coverage(0.05, (0.4, 0.1, 0.1))),
    "research without one": (announces("rd") | composite(0.509, 0.49, 0.4), coverage()),
    "safety announcement": (announces("safety"), coverage(0.05, (0.3, 0.1, 0.1))),
    "product announcement": (announces("product"), coverage(0.05, (0.3, 0.1, 0.1))),
    "median tops out": ({"scores": (0.95, 0.91, 0.3), "media__milestones": 3}, coverage(-0.1, others=1)),
    "median at the line": ({"scores": (0.95, 0.90, 0.9), "media__milestones": 3}, coverage()),
    "sentiment floor": ({"incidents__severity": CRITICAL}, coverage(-1, (1, 1, 1), 3)),
    "sentiment cap": ({"scores": (0.9, 0.9, 0.9)}, coverage(1, (0.7, 0.7, 0.7))),
    "attention is the largest, not the sum": (
        announces("safety") | {"incidents__severity": (MAJOR, 0, 0)},
        coverage(-0.2, (0.8, 0.1, 0.1), 1),
    ),
}


@pytest.mark.parametrize(("event", "expected"), TRIGGERS.values(), ids=TRIGGERS)
def test_a_trigger_moves_sentiment_attention_and_signals(event, expected):
    assert Newsroom().publish(**event) == expected


@pytest.mark.parametrize("name", ["new leader", "closing in", "benchmark leader", "several milestones"])
def test_an_achievement_is_news_only_once(name):
    newsroom = Newsroom()
    newsroom.publish(**TRIGGERS[name][0])
    assert newsroom.publish() == coverage()


@pytest.mark.parametrize(("t", "name"), [(0, "new leader"), (0, "leap"), (1, "share moves")])
def test_a_trigger_without_its_earlier_round_does_not_fire(t, name):
    newsroom = Newsroom()
    newsroom.world.t = t - 1
    assert newsroom.publish(**TRIGGERS[name][0]) == coverage()


@pytest.mark.parametrize(("lower", "exceeds"), [(0.86, True), (0.84, False)])
def test_the_median_of_an_even_number_of_scores_lies_between_the_middle_two(lower, exceeds):
    world, params = small_world()
    world.evaluator.scored[:2], world.evaluator.score[:, :2] = True, [[0.95, lower], [0.99, 0.1], [0.99, 0.1]]
    assert media.median_score_exceeds(world, params, 0.9) == exceeds


def test_funding_is_news_when_the_top_recipient_or_a_tenth_of_its_amount_changes():
    newsroom = Newsroom()
    funders = newsroom.world.funders
    funders.stake[0] = 1
    for recipient, dollars, expected in [
        (0, 100, coverage(0.05, (0.4, 0.1, 0.1))),
        (0, 110, coverage()),
        (0, 120, coverage()),  # measured from 110, though that was not news
        (NONE, 0, coverage()),
        (0, 120, coverage()),
        (0, 133, coverage(0.05, (0.4, 0.1, 0.1))),
        (1, 133, coverage(0.05, (0.1, 0.4, 0.1))),
    ]:
        funders.top_recipient[0], funders.budget[0] = recipient, dollars
        assert newsroom.publish() == expected


def test_a_scandal_starts_once_on_an_incident_after_three_rounds_of_mismatch():
    newsroom = Newsroom()
    newsroom.world.market.share = newsroom.world.market.previous_share = 0.3, 0.5, 0.2
    incident, scandal = coverage(-0.15, (0.6, 0.1, 0.1), 1), coverage(-0.35, (0.6, 0.1, 0.1), 1, 1)
    rounds = [(MODERATE, incident)] * 2 + [(MODERATE, scandal), (MODERATE, incident)]
    rounds += [(MINOR, coverage())] * 3 + [(MODERATE, scandal)]  # three quiet rounds end the first
    for severity, expected in rounds:
        assert newsroom.publish(incidents__severity=(severity, 0, 0)) == expected


def test_a_round_of_agreement_resets_the_count_toward_a_scandal():
    newsroom = Newsroom()
    newsroom.publish(media__mismatch_rounds=9, incidents__severity=MODERATE)
    assert (newsroom.world.media.mismatch_rounds, newsroom.world.media.scandal) == (0, False)


@pytest.mark.parametrize(("signals", "pressure", "quiet"), [(2, 7, 0), (0, 4.5, 2)])
def test_incidents_build_pressure_and_quiet_rounds_let_it_out(signals, pressure, quiet):
    news = small_world()[0].media
    news.pressure, news.quiet_rounds, news.incident_signals = 5, 1, signals
    media.update_narrative(news)
    assert (news.pressure, news.quiet_rounds) == approx((pressure, quiet))


@pytest.mark.parametrize(
    ("before", "pressure", "quiet", "scandal", "after"),
    [
        (OPTIMISM, 3, 0, False, OPTIMISM),
        (OPTIMISM, 3.1, 0, False, SKEPTICISM),
        (OPTIMISM, 1, 0, True, SKEPTICISM),
        (OPTIMISM, 20, 0, True, SKEPTICISM),
        (SKEPTICISM, 8, 0, False, SKEPTICISM),
        (SKEPTICISM, 8.1, 0, False, CRISIS),
        (SKEPTICISM, 3, 0, True, SKEPTICISM),
        (SKEPTICISM, 3.1, 0, True, CRISIS),
        (SKEPTICISM, 3.1, 3, True, SKEPTICISM),
        (SKEPTICISM, 1.4, 5, False, OPTIMISM),
        (SKEPTICISM, 1.4, 4, False, SKEPTICISM),
        (SKEPTICISM, 1.6, 5, False, SKEPTICISM),
        (CRISIS, 3.9, 3, True, SKEPTICISM),
        (CRISIS, 3.9, 2, False, CRISIS),
        (CRISIS, 4.1, 3, False, CRISIS),
        (CRISIS, 0.1, 9, False, SKEPTICISM),
    ],
)
def test_the_narrative_takes_at_most_one_step(before, pressure, quiet, scandal, after):
    """`pressure` and `quiet` are as they stand once this round has been counted."""
    news = small_world()[0].media
    news.narrative, news.scandal = before, scandal
    if quiet:
        news.pressure, news.quiet_rounds = pressure / 0.9, quiet - 1
    else:
        news.pressure, news.incident_signals = pressure - 1, 1
    media.update_narrative(news)
    assert news.narrative == after
