"""The nine orders in which benchmarks arrive."""

from typing import NamedTuple


class Order(NamedTuple):
    description: str
    opening: tuple[str, ...]
    queue: tuple[str, ...]


def _order(description: str, opening: str, queue: str) -> Order:
    return Order(description, tuple(opening.split(", ")), tuple(queue.split(", ")))


_DEFAULT_QUEUE = (
    "Scientific Reasoning, Clinical Reasoning, Adversarial Robustness, Hard Coding, "
    "Agentic Tasks, Advanced Math, Function Calling, Long Context, Legal Reasoning"
)

SEQUENCES = {
    "s0": _order(
        "The default order of benchmarks.",
        "General Capability, Coding Evaluation, Safety Evaluation, Instruction Following",
        _DEFAULT_QUEUE,
    ),
    "s1_safety": _order(
        "Opens with two safety benchmarks.",
        "General Capability, Coding Evaluation, Safety Evaluation, Adversarial Robustness",
        "Scientific Reasoning, Clinical Reasoning, Instruction Following, Hard Coding, "
        "Agentic Tasks, Advanced Math, Function Calling, Long Context, Legal Reasoning",
    ),
    "s2_coding": _order(
        "Opens with two coding benchmarks.",
        "General Capability, Coding Evaluation, Hard Coding, Instruction Following",
        "Scientific Reasoning, Clinical Reasoning, Adversarial Robustness, Safety Evaluation, "
        "Agentic Tasks, Advanced Math, Function Calling, Long Context, Legal Reasoning",
    ),
    "s3_knowledge": _order(
        "Opens with a hard knowledge benchmark.",
        "General Capability, Hard Knowledge, Safety Evaluation, Instruction Following",
        _DEFAULT_QUEUE,
    ),
    "s4_comm": _order(
        "Opens with two writing benchmarks.",
        "General Capability, Creative Writing, Safety Evaluation, Instruction Following",
        _DEFAULT_QUEUE,
    ),
    "s5_aligned": _order(
        "Opens with two AI-alignment benchmarks.",
        "General Capability, Coding Evaluation, Safety Evaluation, Agentic Safety",
        "Scientific Reasoning, Web Navigation, Adversarial Robustness, Clinical Reasoning, "
        "Agentic Tasks, Advanced Math, Hard Coding, Instruction Following, Legal Reasoning",
    ),
    "s6_vertical": _order(
        "Professional domains come first.",
        "Domain Expert, Coding Evaluation, Safety Evaluation, Instruction Following",
        "Clinical Reasoning, Legal Reasoning, Adversarial Robustness, Scientific Reasoning, "
        "Financial Analysis, Advanced Math, Function Calling, Long Context, Agentic Tasks",
    ),
    "s7_multilingual": _order(
        "Opens with a multilingual benchmark; safety comes last.",
        "General Capability, Coding Evaluation, Multilingual Understanding, Instruction Following",
        "Scientific Reasoning, Clinical Reasoning, Adversarial Robustness, Hard Coding, "
        "Agentic Tasks, Advanced Math, Function Calling, Human Preference, Safety Evaluation",
    ),
    "s8_agentic": _order(
        "Opens with tool use, and has four agentic benchmarks.",
        "General Capability, Function Calling, Safety Evaluation, Instruction Following",
        "Scientific Reasoning, Clinical Reasoning, Adversarial Robustness, Hard Coding, "
        "Agentic Tasks, Advanced Math, Coding Evaluation, Web Navigation, Issue Resolution",
    ),
}
