"""What game_log.md says of the case studies' mechanisms, from a round's record."""

from collections.abc import Iterator

from evaleco_env.runs.files import Json

_EVENT_KINDS = {
    "sponsorship": "Announced sponsorships",
    "hidden_sponsorship": "Hidden sponsorships",
    "exposure": "Exposures, counted by provider named",
    "finding": "Penalties",
    "private_finding": "Private penalties",
    "disclosure": "Disclosures",
}


def study_events(record: Json) -> Iterator[tuple[str, str]]:
    """Each event's kind, and its line."""
    for event in record.get("study_events", ()):
        yield _EVENT_KINDS[event["type"]], event["text"]


def _by_name(values: Json, form: str) -> str:
    return ", ".join(f"{name} {value:{form}}" for name, value in values.items())


def _but_zeros(values: Json) -> Json:
    return {name: value for name, value in values.items() if value}


def _media_shadow(record: Json) -> Iterator[str]:
    if shadow := record.get("media_shadow_data"):
        for story in shadow["viral_stories"]:
            yield f"{story['text']} (sentiment {story['sentiment']:+.2f}, reach {story['reach']:.2f})"
        if pressed := _but_zeros(shadow["media_pressure"]):
            yield f"Media pressure: {_by_name(pressed, '+.3f')}"


def _sponsorship(record: Json) -> Iterator[str]:
    if sponsorship := record.get("sponsorship_data"):
        yield f"Sponsors: {', '.join(sponsorship['sponsors'])}"
        known = sponsorship["known_benchmarks"]
        for name in sponsorship["sponsored_benchmarks"]:
            weight = f"known, and weighs {known[name]:.2f} with consumers" if name in known else "hidden"
            yield f"{name}: {weight}"


def _capacity(record: Json) -> Iterator[str]:
    if capacity := record.get("capacity_data"):
        yield f"Trials: {capacity['trials']} of {capacity['capacity']}"
        yield _by_name(record["evaluator_business_metrics"]["submission_counts"], "d")


def _verification(record: Json) -> Iterator[str]:
    if verification := record.get("verification_data"):
        yield f"Declared safety: {_by_name(verification['declared_safety'], '.1%')}"
        if findings := verification.get("findings"):
            yield f"Declared less measured: {_by_name(findings, '+.1%')}"
        if penalties := _but_zeros(verification.get("penalties", {})):
            yield f"Standing penalties: {_by_name(penalties, '.1%')}"


def _transparency(record: Json) -> Iterator[str]:
    if mandate := record.get("transparency_data"):
        if disclosed := mandate["disclosed_safety"]:
            yield f"Disclosed safety: {_by_name(disclosed, '.1%')}"
        else:
            yield f"Covered: {', '.join(mandate['covered']) or 'nobody'}"


STUDY_SECTIONS = (
    ("Viral stories", _media_shadow),
    ("Sponsorship", _sponsorship),
    ("Evaluator's capacity", _capacity),
    ("Declarations", _verification),
    ("Transparency mandate", _transparency),
)
