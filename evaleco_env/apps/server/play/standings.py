"""The leaderboard's policies on the scenario and the seed of a game, from their stored results."""

from statistics import fmean

from evaleco_env.apps.server.play.episode import PageEpisode
from evaleco_env.apps.server.replies import Json
from evaleco_env.evaluation.benchmark import leaderboard
from evaleco_env.games.suite import SUITE


def standings(episode: PageEpisode) -> list[Json]:
    """The rows that played this very episode. A trained one's `value` is its mean over its training seeds."""
    task, place = episode.setup.task, episode.setup.seed - SUITE.seeds("test")[0]
    if task is None or episode.why_no_bar:
        return []
    return [
        {
            "name": row["name"],
            "value": fmean(run[place] for run in runs),
            "runs": len(runs),
            "mean": row["scenarios"][task.name]["mean"],
            "episodes": row["episodes"],
            "is_ranked": not row["marks"],
        }
        for row in leaderboard.entries()
        for runs in [row.get("first_values", {}).get(task.name)]
        if runs and 0 <= place < len(runs[0])
    ]
