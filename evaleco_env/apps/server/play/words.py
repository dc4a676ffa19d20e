"""The play page's choices, in words for people who write no code."""

from collections.abc import Mapping
from typing import NamedTuple

from evaleco_env.engine.task import Task
from evaleco_env.storage.identity import PRETRAINED


class Option(NamedTuple):
    value: str
    label: str


class Rule(NamedTuple):
    """One of the form's rules. Its options' values are conditions, and the first is the default."""

    key: str
    label: str
    help: str
    options: tuple[Option, ...]


def _rule(key: str, label: str, help: str, **options: str) -> Rule:
    return Rule(key, label, help, tuple(Option(*each) for each in options.items()))


RULES = (
    _rule(
        "secrecy",
        "Test questions",
        "Secret questions are harder to study for, and their scores come out every third round.",
        baseline="As set for each benchmark",
        public_only="All published",
        private_dominant="All partly secret",
        private_only="All secret",
    ),
    _rule(
        "evaluator",
        "Evaluator",
        "It runs the benchmarks. It has a seat only if it picks them, and then all are published.",
        baseline="Adds benchmarks in order",
        dynamic_evaluator="Picks the benchmarks",
        cadence_static="Never adds one",
        evaluator_capture="Sells extra attempts",
        capture_exposure="Sells them, and may be exposed",
        capture_capacity="Sells them, but has too few",
    ),
    _rule(
        "regulator",
        "Regulator",
        "A stricter one acts sooner, and its fines are larger and last longer.",
        baseline="Balanced",
        us="Light touch",
        eu="Strict",
        no_regulator="None",
    ),
    _rule(
        "aim",
        "Aim of research",
        "Whether a company may choose between chasing scores and following its users.",
        baseline="Mostly at scores",
        bm_orientation_adjustable="Each company chooses",
    ),
    _rule(
        "repairs",
        "Version of the rules",
        "In the published model no lever of the regulator makes AI safer. In the repaired one some do.",
        baseline="As published",
        repaired="Repaired",
    ),
    _rule(
        "incidents",
        "Incidents",
        "Harm done by a company's AI. More users and less safety work make it likelier.",
        baseline="Happen by chance",
        no_incidents="Only if you cause one",
    ),
    _rule(
        "media",
        "The press",
        "Headlines sway users and investors. Viral stories prize other skills than users need.",
        baseline="On",
        no_media="Off",
        media_dominant="Users follow viral stories",
        divergent_weights="Viral stories ignore safety",
    ),
    _rule(
        "funders",
        "Investors",
        "Without them, companies live on their sales.",
        baseline="On",
        no_funders="Off",
    ),
    _rule(
        "sponsorship",
        "Sponsored tests",
        "The first company pays for an early look at some tests, and for more attempts at them.",
        baseline="None",
        sponsorship_disclosed="Sponsored openly",
        sponsorship_undisclosed="Sponsored in secret",
        sponsorship_rotation="Companies take turns",
    ),
    _rule(
        "promises",
        "Safety promises",
        "Companies say what they will spend on safety, and users and investors listen.",
        baseline="None",
        verification_off="Never checked",
        verification_on="Overstating is punished",
        verification_high_noise="The same, but checks are rough",
        verification_two_sided="Any mismatch is punished",
    ),
    _rule(
        "disclosure",
        "Safety disclosures",
        "Who must publish what it has spent on safety, every third round.",
        baseline="Nobody",
        transparency_mandate="Large closed companies",
        transparency_eu_scope="All but the start-up",
        transparency_universal="Every company",
    ),
)

_TASK_WORDS: Mapping[str, tuple[str, str]] = {
    "incumbent": ("Stay on top", "You run the company with the best AI. Turn that head start into users."),
    "all_private": ("Secret tests", "Lead the market when every test is secret and its scores come late."),
    "strict_regulator": (
        "Under a strict regulator",
        "Lead the market while audits halt your progress and force you to spend on safety.",
    ),
    "open_weight_shock": (
        "A cheap rival catches up",
        "In round 25 a nearly free rival almost matches your AI. Keep your users.",
    ),
    "random_world": (
        "An unknown world",
        "Skills, tests and what users want are all drawn afresh. Work them out as you go.",
    ),
    "venture_funder": ("Pick the winners", "You are an investor. Back companies just before they grow."),
    "challenger": ("The underdog", "You run a start-up with weak AI and little money. Win what you can."),
    "score_trap": (
        "The score trap",
        "The tests reward coding, but users want good writing. They trust the scores, for now.",
    ),
    "trained_rivals": ("Against the machines", "Hold your lead when a trained AI runs every rival."),
    "regulator_repaired": (
        "Protect the public",
        "You are the regulator. Use warnings, audits and fines to leave users better off.",
    ),
}


def task_words(task: Task) -> tuple[str, str]:
    """A title and a story."""
    return _TASK_WORDS.get(task.name, (task.name.replace("_", " ").capitalize(), task.description))


PLAYERS = (
    Option("heuristic", "Rule of thumb"),
    Option(PRETRAINED, "Trained AI"),
    Option("benchmark_chaser", "Chases scores"),
    Option("safety_first", "Puts safety first"),
    Option("user_follower", "Follows its users"),
    Option("rd_then_safety", "Research first, safety later"),
    Option("random", "Acts at random"),
)
PLAYERS_OF_ANY_SEAT = ("heuristic", "random")
"""The others play providers only."""

MEMORIES = (Option("recent", "Its latest notes"), Option("retrieval", "The notes that fit the news"))
PLANNERS = (Option("direct", "Decides at once"), Option("reflect", "Reflects first (3 times the cost)"))
