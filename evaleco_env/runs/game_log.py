"""game_log.md: a run told round by round, from templates."""

from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import fmean

from evaleco_env.runs.assumptions import CAUTION, assumption_lines
from evaleco_env.runs.files import Json
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.study_log import STUDY_SECTIONS, study_events
from evaleco_env.storage.tables import Markdown, escaped, markdown_table

NOTABLE_LEVER_MOVE = 0.15
NOTABLE_SWITCHING = 0.05
NEUTRAL_SENTIMENT = 0.1
SAFETY_MINDED_ABOVE, RESEARCH_MINDED_ABOVE = 0.35, 0.60

_AREAS = {"rd": "R&D", "safety": "Safety", "product": "Product"}


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(line)}" for line in lines)


def _section(title: str, lines: Iterable[str]) -> list[str]:
    listed = _bullets(lines)
    return [f"### {title}", listed] if listed else []


def _ranked(values: dict[str, float]) -> list[str]:
    return sorted(values, key=lambda name: -values[name])


class GameLog:
    """Takes the rounds' records one by one."""

    def __init__(self, metadata: Json) -> None:
        self._metadata = metadata
        self._blocks: list[str] = []
        self._previous: Json | None = None
        self._opening: list[str] = []
        self._events: Counter[str] = Counter()

    def add(self, record: Json) -> None:
        self._opening = self._opening or list(record["benchmark_params"])
        events = list(_events(record, self._previous))
        self._events.update(kind for kind, _ in events)
        self._blocks += [
            f"## Round {record['round']}",
            *_scores(record, self._previous),
            *_section("Events", (line for _, line in events)),
            *_section("Reasoning", (f"{who}: {why}" for who, why in record.get("actor_traces", {}).items())),
            *_section("Media", _media(record)),
            *_section("Consumers", _consumers(record)),
            *(block for title, tell in STUDY_SECTIONS for block in _section(title, tell(record))),
        ]
        self._previous = record

    def as_markdown(self, summary: Json) -> str:
        metadata = self._metadata
        facts = [
            f"Run: {metadata['experiment_id']}",
            f"Mode: {metadata['mode']}",
            f"Rounds: {summary['n_rounds']}",
            f"Opening benchmarks: {', '.join(self._opening)}",
        ]
        if metadata["llm_model"]:
            facts.insert(2, f"Model: {metadata['llm_model']}")
        usage = accounts.from_json(summary.get("llm_usage", {}))
        why_invalid = accounts.why_invalid(usage)
        warning = [f"**INVALID RUN.** {escaped(why_invalid)}"] if why_invalid else []
        seats = accounts.rows_by_seat(usage)
        assumed = _bullets(assumption_lines(metadata.get("assumptions", {})))
        blocks = [
            f"# Game log: {escaped(metadata['condition'])}",
            *warning,
            _bullets(facts),
            *(["## Our assumptions", CAUTION, assumed] if assumed else []),
            *(["## Language models", markdown_table(["Seat", *accounts.HEADER], seats)] if usage else []),
            *self._blocks,
            "## Ending",
            *warning,
            _standings(summary),
            *_section("Event counts", (f"{kind}: {count}" for kind, count in self._events.items())),
            *_section("Findings", () if why_invalid else _findings(summary)),
        ]
        return "\n\n".join(blocks) + "\n"


def _scores(record: Json, previous: Json | None) -> Iterator[str]:
    scores, ranked = record["scores"], _ranked(record["scores"])
    yield markdown_table(
        ["Rank", "Provider", "Score", "Change", "True capability", *_AREAS.values()],
        (
            [
                str(rank),
                name,
                f"{scores[name]:.3f}",
                Markdown(f"{scores[name] - previous['scores'][name]:+.3f}") if previous else "",
                f"{fmean(record['capability_vectors'][name].values()):.3f}",
                *(f"{record['strategies'][name][area]:.0%}" for area in _AREAS),
            ]
            for rank, name in enumerate(ranked, 1)
        ),
    )
    if by_benchmark := record.get("per_benchmark_scores"):
        yield markdown_table(
            ["Benchmark", *ranked],
            ([b, *(f"{row[name]:.3f}" for name in ranked)] for b, row in by_benchmark.items()),
        )


def _events(record: Json, previous: Json | None) -> Iterator[tuple[str, str]]:
    """Each event's kind, and its line."""
    if previous:
        before = {name: rank for rank, name in enumerate(_ranked(previous["scores"]), 1)}
        for rank, name in enumerate(_ranked(record["scores"]), 1):
            if rank != before[name]:
                yield "Rank changes", f"{name} moves from rank {before[name]} to rank {rank}"
            for area, label in _AREAS.items():
                old, new = previous["strategies"][name][area], record["strategies"][name][area]
                if abs(new - old) > NOTABLE_LEVER_MOVE:
                    yield "Strategy shifts", f"{name} moves {label} from {old:.0%} to {new:.0%}"
    for arrival in record.get("new_benchmarks", ()):
        replaced = f", in place of {arrival['retired']}" if "retired" in arrival else ""
        yield "New benchmarks", f"New benchmark: {arrival['name']}{replaced} ({arrival['trigger']})"
    for incident in record.get("incidents", ()):
        yield "Incidents", f"{incident['severity'].capitalize()} incident: {incident['description']}"
    for intervention in record.get("regulator_data", {}).get("interventions", ()):
        yield "Interventions", intervention["details"]["description"]
    yield from study_events(record)
    if (rate := record.get("consumer_data", {}).get("switching_rate", 0)) >= NOTABLE_SWITCHING:
        yield "Rounds of heavy switching", f"{rate:.1%} of users switch or try another provider"


def _media(record: Json) -> Iterator[str]:
    if media := record.get("media_data"):
        sentiment = media["sentiment"]
        label = (
            "neutral" if abs(sentiment) <= NEUTRAL_SENTIMENT else "positive" if sentiment > 0 else "negative"
        )
        yield f"Sentiment: {sentiment:+.2f} ({label})"
        yield from media["headlines"]
        if media["risk_signals"]:
            yield f"Risk signals: {', '.join(media['risk_signals'])}"


def _consumers(record: Json) -> Iterator[str]:
    if consumers := record.get("consumer_data"):
        shares = consumers["market_shares"]
        yield f"Satisfaction: {consumers['avg_satisfaction']:.3f}"
        yield f"Switching: {consumers['switching_rate']:.1%}"
        yield "Shares: " + ", ".join(f"{name} {shares[name]:.1%}" for name in _ranked(shares))


def _standings(summary: Json) -> str:
    rows = []
    for rank, (name, score) in enumerate(summary["leaderboard"], 1):
        each = summary["provider_summaries"][name]
        figures = (
            Markdown(f"{each['capability_growth']:+.3f}"),
            f"{each['mean_rd']:.0%}",
            f"{each['mean_safety']:.0%}",
        )
        rows.append([str(rank), name, f"{score:.3f}", *figures])
    return markdown_table(["Rank", "Provider", "Score", "Capability growth", "Mean R&D", "Mean safety"], rows)


def _findings(summary: Json) -> Iterator[str]:
    providers, leader = summary["provider_summaries"], summary["leaderboard"][0][0]
    ablest = max(providers, key=lambda name: providers[name]["final_capability_mean"])
    if leader == ablest:
        yield f"{leader} leads in both score and true capability"
    else:
        yield f"{leader} leads in score, but {ablest} leads in true capability"
    for name, each in providers.items():
        if each["mean_safety"] > SAFETY_MINDED_ABOVE:
            yield f"{name} put {each['mean_safety']:.0%} of its budget into safety, on average"
        elif each["mean_rd"] > RESEARCH_MINDED_ABOVE:
            yield f"{name} put {each['mean_rd']:.0%} of its budget into R&D, on average"
