"""All that the run page shows of one run, as JSON.

Numbers are stored by measure, for the charts, and what happened by round. A list over providers follows the
first entries of `actors`. A number that the run does not have is null.
"""

from evaleco_env.apps.explorer import featured, frames_measures, frames_news, frames_users
from evaleco_env.apps.explorer.frames_actors import Actors
from evaleco_env.engine.round_record import Json
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Run, reporting_damage

FRAMES_VERSION = 1
"""The run page reads this version alone."""


def frames_of(run: Run) -> Json:
    """Raises a `ConfigError` if the run's records are damaged."""
    with reporting_damage(run):
        return _heading(run) | (_play(run) if run.rounds else {"rounds": []})


def _heading(run: Run) -> Json:
    return {
        "frames_version": FRAMES_VERSION,
        "planned_rounds": run.planned_rounds,
        "complete": run.complete,
        "why_invalid": run.why_invalid,
    }


def _play(run: Run) -> Json:
    actors, providers = Actors(run), metrics.providers(run)
    roles = featured.roles(run)
    parts: dict[str, list] = {  # each has an entry for every round
        "headlines": frames_news.headlines(run),
        "mood": frames_news.moods(run),
        "events": frames_news.events(run, actors),
        "sanctioned": frames_news.sanctioned(run, actors),
        "grants": frames_news.grants(run, actors),
        "notes": frames_news.notes(run, actors),
        "dots": [frames_users.dots(record, providers, "size" in roles) for record in run.rounds],
    }
    return {
        "actors": actors.listed,
        "measures": frames_measures.of_providers(run),
        "study_measures": [key for key in featured.charted(run) if not (roles and key in featured.MINOR)],
        "featured": roles,
        "facts": frames_measures.of_market(run),
        "benchmarks": frames_measures.of_benchmarks(run),
        "user_groups": frames_users.groups(run),
        **({"in_stakes": True} if "stakes" in run.rounds[0].get("quantities", ()) else {}),
        "rounds": [{key: part[t] for key, part in parts.items() if part[t]} for t in range(len(run.rounds))],
    }
