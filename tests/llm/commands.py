"""What the tests of the commands share."""

import csv
from pathlib import Path

from llm_policies.services import read_record
from tests.llm.scripted import at_random

MODEL = "llm:openai/good"
PRICED = "llm:openai/good[input_price=3,output_price=15]"
BAD_MODEL = "llm:openai/bad"


def by_model(request):
    """The model `bad` never answers in JSON, and any other gives a fresh sample."""
    return "I would rather not say." if request.model == "bad" else at_random(request)


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def recorded(folder):
    return read_record(Path(folder, "llm_calls.jsonl"))


def rounds_of(folder):
    return Path(folder, "rounds.jsonl").read_bytes()


def estimated_calls(result):
    assert result.code == 0, result.err
    return int(result.out.split("about ")[1].split()[0].replace(",", ""))
