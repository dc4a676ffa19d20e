"""What happened in each round, for the run page. Every public function gives an entry for each round."""

from collections.abc import Iterator
from itertools import pairwise

from evaleco_env.apps.explorer import featured
from evaleco_env.apps.explorer.frames_actors import EVALUATOR, REGULATOR, Actors
from evaleco_env.engine import round_record
from evaleco_env.engine.round_record import Json, at
from evaleco_env.games.common.terms import LEVERS
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Run

_MOVES = {REGULATOR: ("none", *LEVERS), EVALUATOR: ("none", "introduce", "retire")}
"""With which these actors' stored notes begin. The page tells the move itself."""


def headlines(run: Run) -> list[list[str]]:
    return [list(map(str, media.get("headlines") or ())) for media in _each(run, "media_data")]


def moods(run: Run) -> list[str]:
    return [str(media.get("narrative_state") or "").lower() for media in _each(run, "media_data")]


def sanctioned(run: Run, actors: Actors) -> list[list[str]]:
    return [
        [actors.providers[name] for name in oversight.get("active_sanctions") or ()]
        for oversight in _each(run, "regulator_data")
    ]


def grants(run: Run, actors: Actors) -> list[Json]:
    """`{funder: {recipient: dollars a round}}`, only where it changed: it stands until the funder's next.

    A game without dollars gives `stakes`, which are told in percent of each funder's budget.
    """
    recipients = actors.providers | {round_record.EVALUATOR: EVALUATOR}
    standing: Json = {}
    changes = []
    for record in run.rounds:
        stakes = at("quantities", "stakes")(record)
        unit = 100 if stakes else 1
        now = {
            actors.funders[funder]: {
                recipients[to]: n for to, part in paid.items() if (n := round(unit * part))
            }
            for funder, paid in (stakes or at("funder_data", "allocations")(record) or {}).items()
            if not stakes or funder in actors.funders
        }
        changes.append({funder: paid for funder, paid in now.items() if paid != standing.get(funder, {})})
        standing |= now
    return changes


def notes(run: Run, actors: Actors) -> list[Json]:
    """`{actor: {text, fallback}}`, in the round in which the decision took effect."""
    by_round: list[Json] = [{} for _ in run.rounds]
    for explanation in run.explanations():
        actor = actors.signing_as(explanation.actor)
        move, _, rest = explanation.text.partition(": ")
        text = rest if move in _MOVES.get(actor, ()) else explanation.text
        by_round[explanation.round][actor] = {"text": text, "fallback": explanation.fallback}
    return by_round


def events(run: Run, actors: Actors) -> list[list[Json]]:
    """Each has a `kind`, a `type` within it and a `text`, and may say `by` whom it is and `about` whom.

    The page shows a kind that it does not know as plain news.
    """
    by_round: list[list[Json]] = [[] for _ in run.rounds]
    for source in (_shocks, _incidents, _interventions, _benchmark_changes, _changes_of_taste, _study_events):
        for t, event in source(run, actors):
            by_round[t].append({key: str(value) for key, value in event.items() if value is not None})
    return by_round


def _each(run: Run, key: str) -> Iterator[Json]:
    return (record.get(key) or {} for record in run.rounds)


def _shocks(run: Run, actors: Actors) -> Iterator[tuple[int, Json]]:
    for shock in run.config.get("exogenous_shocks") or at("world", "shocks")(run.config) or ():
        if 0 <= shock["round"] < len(run.rounds):
            about = actors.providers.get((shock.get("params") or shock).get("provider", ""))
            text = shock.get("narrative") or f"An outside event: {shock.get('type') or shock['name']}"
            yield shock["round"], {"kind": "shock", "type": "shock", "text": text, "about": about}


def _incidents(run: Run, actors: Actors) -> Iterator[tuple[int, Json]]:
    for t, record in enumerate(run.rounds):
        for incident in record.get("incidents") or ():
            name, severity = incident["provider"], incident["severity"]
            text = incident.get("description") or f"{name} has a {severity} incident"
            yield t, {"kind": "incident", "type": severity, "text": text, "about": actors.providers[name]}


def _interventions(run: Run, actors: Actors) -> Iterator[tuple[int, Json]]:
    for t, lever, target, text in metrics.interventions(run):
        about = actors.providers.get(target or "")
        yield t, {"kind": "regulation", "type": lever, "text": text, "by": REGULATOR, "about": about}


def _study_events(run: Run, actors: Actors) -> Iterator[tuple[int, Json]]:
    for t, record in enumerate(run.rounds):
        news = (each for section in run.record.sections.values() for each in section.news(record))
        for each in (*(record.get("study_events") or ()), *news):
            about = actors.providers.get(each["provider"])
            yield t, {"kind": "study", "type": each["type"], "text": each["text"], "about": about}


def _benchmark_changes(run: Run, actors: Actors) -> Iterator[tuple[int, Json]]:
    """A benchmark that is retired without a successor has no entry, so the suites are compared."""
    suites = list(_each(run, "benchmark_params"))
    for t in range(len(suites)):
        event = {"kind": "benchmark", "by": EVALUATOR}
        for arrival in metrics.arrivals(run, t):
            yield t, event | {"type": "new", "text": f"Evaluator adds {arrival['name']} to its suite"}
        for name in suites[t - 1] if t and suites[t] else ():
            if name not in suites[t]:
                yield t, event | {"type": "retired", "text": f"Evaluator retires {name}"}


def _changes_of_taste(run: Run, actors: Actors) -> Iterator[tuple[int, Json]]:
    if "tastes" in featured.roles(run):
        tastes = (record["quantities"]["market_needs"] for record in run.rounds)
        for t, (before, now) in enumerate(pairwise(max(each, key=each.get) for each in tastes), 1):
            if now != before:
                text = f"The skill that users want most is now {now}, and no longer {before}"
                yield t, {"kind": "tastes", "type": "change_of_taste", "text": text}
