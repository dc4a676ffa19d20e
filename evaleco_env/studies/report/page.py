"""The report as one page: cautions, method and credit, then the chapters."""

from collections.abc import Iterator, Mapping

from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.figures.report import Report, Section, Table
from evaleco_env.studies.common import published
from evaleco_env.studies.common.arms import DEFAULT_SEARCH_BUDGET, Results
from evaleco_env.studies.common.chapter import Chapter
from evaleco_env.studies.common.wording import listed, seed_range
from evaleco_env.studies.ladder.models import Models
from evaleco_env.version import __version__

FEW_SEEDS = 30  # the reference model's smallest heuristic batch


def cautions(results: Results) -> Iterator[str]:
    """What a reader must know before trusting the numbers."""
    setup = results.setup
    if setup.seed_count == 1:
        yield "One seed is too few for an interval, so none is given and no direction is stated."
    elif setup.seed_count < FEW_SEEDS:
        yield f"{setup.seed_count} seeds are too few for reliable intervals; use at least {FEW_SEEDS}."
    if results.has_searches and setup.search_budget < DEFAULT_SEARCH_BUDGET:
        yield (
            f"Searches of {setup.search_budget:,} episodes may stop short of what providers would do, and so "
            f"mislead the verdicts on searched providers; use at least {DEFAULT_SEARCH_BUDGET:,}."
        )
    if not setup.is_the_papers:
        changes = [f"{key}={value}" for key, value in (*setup.settings.items(), *setup.policies.items())]
        changes += ["a world of your own"] * (setup.world is not None)
        yield (
            f"This is a variation, with {listed(changes)}. The published figures describe the default world "
            "with heuristics in every seat, so a difference from them is no failure to reproduce."
        )
    if any(name.startswith("provider") and each != DEFAULT_POLICY for name, each in setup.policies.items()):
        yield (
            "Where providers are called heuristic, they include the policies that you seated. Where they are "
            "called searched, only a policy seated by its agent's name plays."
        )


def page(results: Results, chapters: Mapping[str, Chapter], models: Models | None) -> Report:
    setup = results.setup
    heuristic_seats = (
        "every seat" if set(setup.policies.values()) <= {DEFAULT_POLICY} else "the seats not named above"
    )
    searches = (
        f", except where providers are called searched (a budget of {setup.search_budget:,} episodes a "
        "search, and intervals between independent searches)"
        if results.has_searches
        else ""
    )
    method = (
        f"Made by evaleco {__version__} ({results.game.id}). Each condition was played for "
        f"{setup.config.rounds} rounds on {seed_range(setup.seeds)}, with "
        f"heuristics in {heuristic_seats}{searches}. Brackets and error bars are 95% intervals "
        "over seeds, and differences are paired by seed. A quantity is said to rise or fall only if "
        "its interval excludes zero; intervals are not adjusted for the number of comparisons."
    )
    credit = f"{published.CREDIT} The figures follow descriptions of the paper's, not the printed ones. " + (
        "Its comparison of language models is not repeated here."
        if models is None
        else "Language models play in the last chapter only, which states its own seeds."
    )
    findings = Table(
        "The main result of each study.",
        ["Study", "Finding"],
        [
            [each.title, each.finding + " It rests in part on our assumptions." * bool(each.caveat)]
            for each in chapters.values()
        ],
    )
    sections = [each.section() for each in chapters.values()]
    return Report(
        "The evaluation ecosystem: the paper's studies",
        [*cautions(results), method, credit],
        [Section("Findings", [findings]), *sections] if len(sections) > 1 else sections,
    )
