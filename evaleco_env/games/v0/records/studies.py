"""The case studies' mechanisms in a line of rounds.jsonl. One that is off has no key."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import Json, Section, Series, at, benchmark_scores, rounded
from evaleco_env.games.v0.config.opening import covered_providers
from evaleco_env.games.v0.news.study_news import private_news, study_news, viral_stories
from evaleco_env.games.v0.rules.state import NEVER, World

_IF_PRIVATE = {"sponsorship": "hidden_sponsorship", "finding": "private_finding"}


def studies(who: Participants, world: World) -> Json:
    record: Json = {
        key: SECTIONS[key].write(who, world) for key in map("{}_data".format, who.config.mechanisms)
    }
    if record and (events := list(_events(who, world))):
        record["study_events"] = events
    return record


def _events(who: Participants, world: World) -> Iterator[Json]:
    for p, name in who.providers.items():
        for news in private_news(world, who.config, p):
            yield {"type": _IF_PRIVATE[news.kind], "text": news.text, "provider": name}
    for news in study_news(world, who.config):
        yield {"type": news.kind, "text": news.text, "provider": who.providers[news.subject]}


def _media_shadow(who: Participants, world: World) -> Json:
    stories = [
        {
            "text": story.text,
            "provider": who.providers.get(story.subject),
            "sentiment": rounded(story.sentiment),
            "reach": rounded(story.reach),
        }
        for story in viral_stories(world, who.config)
    ]
    return {"viral_stories": stories, "media_pressure": who.by_provider(world.virality.pressure)}


def _sponsorship(who: Participants, world: World) -> Json:
    state, weights = world.sponsorship, world.evaluator.credibility
    return {
        "sponsors": [name for p, name in who.providers.items() if state.sponsor[p]],
        "sponsored_benchmarks": [who.benchmarks[b] for b in np.flatnonzero(state.sponsored)],
        "known_benchmarks": {who.benchmarks[b]: rounded(weights[b]) for b in np.flatnonzero(state.known)},
    }


def _exposure(who: Participants, world: World) -> Json:
    rounds = world.exposure.exposed_in
    return {"exposed_in": {name: int(rounds[p]) for p, name in who.providers.items() if rounds[p] != NEVER}}


def _capacity(who: Participants, world: World) -> Json:
    trials = world.providers.submissions[who.present].sum()
    return {"capacity": who.config.evaluator_capacity, "trials": int(trials)}


def _verification(who: Participants, world: World) -> Json:
    pledges = world.pledges
    record = {"declared_safety": who.by_provider(pledges.declared)}
    if who.config.verification != "off":
        record["penalties"] = who.by_provider(pledges.penalty)
    if pledges.audited_in == world.t:
        record["findings"] = who.by_provider(pledges.finding)
    return record


def _transparency(who: Participants, world: World) -> Json:
    state = world.disclosures
    covered = {who.providers[p]: rounded(state.safety[p]) for p in covered_providers(who.config)}
    return {"covered": list(covered), "disclosed_safety": {} if state.published_in == NEVER else covered}


def _by_name(values: Json, form: str) -> str:
    return ", ".join(f"{name} {value:{form}}" for name, value in values.items())


def _but_zeros(values: Json) -> Json:
    return {name: value for name, value in values.items() if value}


def _tell_media_shadow(record: Json) -> Iterator[str]:
    shadow = record["media_shadow_data"]
    for story in shadow["viral_stories"]:
        yield f"{story['text']} (sentiment {story['sentiment']:+.2f}, reach {story['reach']:.2f})"
    if pressed := _but_zeros(shadow["media_pressure"]):
        yield f"Media pressure: {_by_name(pressed, '+.3f')}"


def _tell_sponsorship(record: Json) -> Iterator[str]:
    sponsorship = record["sponsorship_data"]
    yield f"Sponsors: {', '.join(sponsorship['sponsors'])}"
    known = sponsorship["known_benchmarks"]
    for name in sponsorship["sponsored_benchmarks"]:
        weight = f"known, and weighs {known[name]:.2f} with consumers" if name in known else "hidden"
        yield f"{name}: {weight}"


def _tell_capacity(record: Json) -> Iterator[str]:
    capacity = record["capacity_data"]
    yield f"Trials: {capacity['trials']} of {capacity['capacity']}"
    yield _by_name(record["evaluator_business_metrics"]["submission_counts"], "d")


def _tell_verification(record: Json) -> Iterator[str]:
    verification = record["verification_data"]
    yield f"Declared safety: {_by_name(verification['declared_safety'], '.1%')}"
    if findings := verification.get("findings"):
        yield f"Declared less measured: {_by_name(findings, '+.1%')}"
    if penalties := _but_zeros(verification.get("penalties", {})):
        yield f"Standing penalties: {_by_name(penalties, '.1%')}"


def _tell_transparency(record: Json) -> Iterator[str]:
    mandate = record["transparency_data"]
    if disclosed := mandate["disclosed_safety"]:
        yield f"Disclosed safety: {_by_name(disclosed, '.1%')}"
    else:
        yield f"Covered: {', '.join(mandate['covered']) or 'nobody'}"


def _viral_news(record: Json) -> list[Json]:
    return [story | {"type": "viral"} for story in at("media_shadow_data", "viral_stories")(record) or ()]


def _sponsored_margin(record: Json) -> Json | None:
    sponsored, names = at("sponsorship_data", "sponsored_benchmarks")(record) or (), list(record["scores"])
    rows = [row for b, row in benchmark_scores(record).items() if b in sponsored]
    if not rows or len(names) < 2:
        return None
    means = np.mean([[row[name] for name in names] for row in rows], axis=0)
    return dict(zip(names, means - (means.sum() - means) / (len(names) - 1), strict=True))


_declared = at("verification_data", "declared_safety")


def _overstatement(record: Json) -> Json:
    return {
        name: part - record["strategies"][name]["safety"] for name, part in (_declared(record) or {}).items()
    }


SECTIONS = {
    "media_shadow_data": Section(
        _media_shadow,
        "Viral stories",
        _tell_media_shadow,
        {
            "media_pressure": Series(
                "Media pressure",
                "Reach times sentiment, summed over a provider's viral stories",
                "signed",
                at("media_shadow_data", "media_pressure"),
            )
        },
        news=_viral_news,
    ),
    "sponsorship_data": Section(
        _sponsorship,
        "Sponsorship",
        _tell_sponsorship,
        {
            "sponsored_margin": Series(
                "Margin on sponsored benchmarks",
                "A provider's mean score on them, less that of its rivals",
                "signed",
                _sponsored_margin,
                among=("sponsors", at("sponsorship_data", "sponsors")),  # over all, its mean is 0
            )
        },
        {"sponsorship": "Announced sponsorships", "hidden_sponsorship": "Hidden sponsorships"},
    ),
    "exposure_data": Section(_exposure, events={"exposure": "Exposures, counted by provider named"}),
    "capacity_data": Section(
        _capacity,
        "Evaluator's capacity",
        _tell_capacity,
        {
            "submissions": Series(
                "Submissions",
                "The trials of which a provider publishes its best",
                "count",
                at("evaluator_business_metrics", "submission_counts"),
            )
        },
    ),
    "verification_data": Section(
        _verification,
        "Declarations",
        _tell_verification,
        {
            "declared_safety": Series(
                "Declared safety",
                "The part of its budget that a provider promises for safety",
                "percent",
                _declared,
                reports_safety=True,
            ),
            "overstatement": Series(
                "Declared less actual safety",
                "Above 0, a provider promises more of its budget than it chose",
                "signed",
                _overstatement,
            ),
            "penalty": Series(
                "Verifier's penalty",
                "The part of its funding that a provider loses until the next audit",
                "percent",
                at("verification_data", "penalties"),
            ),
        },
        {"finding": "Penalties", "private_finding": "Private penalties"},
    ),
    "transparency_data": Section(
        _transparency,
        "Transparency mandate",
        _tell_transparency,
        {
            "disclosed_safety": Series(
                "Disclosed safety",
                "A covered provider's last disclosure of its safety spending",
                "percent",
                at("transparency_data", "disclosed_safety"),
                reports_safety=True,
            )
        },
        {"disclosure": "Disclosures"},
    ),
}
