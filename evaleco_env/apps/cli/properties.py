"""`evaleco properties`."""

import json
from typing import Annotated

import typer

from evaleco_env.apps.cli import terminal
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.games.v1.policies.named import found
from evaleco_env.statistics import held_out_seeds
from evaleco_env.studies.v1_properties.search import PAIRS, SEARCHES, search_all
from evaleco_env.studies.v1_properties.table import Property, measure


def properties(
    seeds: Annotated[int, typer.Option(min=10, max=10_000, help="How many held-out seeds.")] = 1000,
    network: Annotated[str, typer.Option(help="The trained provider, such as rl:PATH.")] = "rl:pretrained",
    search: Annotated[
        bool, typer.Option("--search", help="Find the feedback policies and blind plans anew (4 minutes).")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with the policies.")] = False,
) -> None:
    """Measure what ecosystem_v1 was designed to show. It fails if an interval is not clear of its floor."""
    learner, results = make_policy(network), found()
    if search:
        with terminal.progress("Searching", len(SEARCHES)) as report:
            results = search_all(Scenario.of(game="v1"), lambda each: report(SEARCHES.index(each)))
    rows = list(measure(held_out_seeds(seeds), results, learner))
    if as_json:
        listed = [row._asdict() | {"measured": row.measured._asdict(), "holds": row.holds} for row in rows]
        terminal.say(json.dumps({"seeds": seeds, "properties": listed, "policies": results}, indent=2))
    else:
        terminal.table(
            f"Searches: an evolution strategy, with {PAIRS} mirrored pairs a generation on design seeds",
            ["Policy", "For", "Episodes"],
            [[each.policy, each.kind, f"{each.episodes:,}"] for each in SEARCHES],
        )
        title = f"ecosystem_v1 on {seeds:,} held-out seeds, with 95% intervals"
        terminal.table(title, ["Property", "Measured", "Needs", "Holds"], map(_row, rows))
    if not all(row.holds for row in rows):
        raise typer.Exit(1)


def _row(row: Property) -> list[str]:
    if row.floor is None:
        return [row.name, f"{row.measured}", "", ""]
    needs = f"{'≤' if row.is_ceiling else '≥'} {row.floor:g}"
    return [row.name, f"{row.measured}", needs, "yes" if row.holds else "NO"]
