"""`evaleco judge`, on runs that were played against the scripted server."""

import csv
import json
import shutil
import zlib
from collections import Counter
from pathlib import Path

import pytest

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.errors import ConfigError
from evaleco_env.runs.llm.calling import Calling
from evaleco_env.runs.writer import write_run
from llm_policies.judge.rubric import load_rubric
from llm_policies.judge.traces import read_corpus
from tests.llm.scripted import Fault, Scripted, valid_object

pytestmark = pytest.mark.slow

MOTIVES = ("scores", "users", "safety")
PLAYER = "llm:compatible/player"
ROUNDS, TRACES = 6, 2 * 6 * 5  # two runs of six providers
VERDICT = "study/judges/*/verdict.json"


def explain(request):
    number = zlib.crc32(request.prompt.encode())
    note = f'=1+{number}; "we" act;=2,\nnaïvely, for {MOTIVES[number % 3]}'
    return valid_object(request.schema) | {"explanation": note}


def motive(text):
    return text.rstrip('"').rpartition(" ")[2]


def as_written(cell):
    return cell.replace("'=", "=")


def faithful(request):
    return {"explanation": "@It says so.", "label": motive(request.messages[0]["content"]).upper()}


def play(folder, server, seed=0, rounds=ROUNDS, policies=None):
    policies = policies or {"provider": PLAYER, "regulator": PLAYER}
    scenario = Scenario.of("baseline", rounds=rounds)
    write_run(folder, scenario, seed, policies, calling=Calling(base_url=server.url))


@pytest.fixture(autouse=True)
def no_hosted_default(monkeypatch):
    monkeypatch.setenv("LLM_PROVIDER", "compatible")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    tree = tmp_path_factory.mktemp("played")
    with Scripted(explain) as server:
        for seed in (1, 2):
            play(tree / f"seed_{seed}", server, seed)
    return tree


@pytest.fixture
def start(evaleco, runs):
    return lambda *options: evaleco("judge", runs, "--out", "study", "--sample", 24, *options)


@pytest.fixture
def rate(evaleco, scripted, start):
    """Starts a study and labels it truly. Gives the command that rates it."""
    assert start().code == 0
    label(motive)
    scripted.answer = faithful
    return lambda *options, model="compatible/judge": evaleco(
        "judge", "study", "--model", model, "--base-url", scripted.url, *options
    )


def rows(path="study/labels.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(table, path="study/labels.csv", encoding="utf-8", delimiter=","):
    with Path(path).open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, table[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(table)


def label(by_text):
    save([row | {"label": by_text(row["trace"])} for row in rows()])


def verdict():
    (path,) = Path().glob(VERDICT)
    return json.loads(path.read_text())


def ratings():
    return [row for path in Path().glob("study/judges/*/ratings.csv") for row in rows(path)]


def test_the_sheet_is_blind_and_inert_and_the_bar_is_stored_with_it(start):
    assert start("--min-kappa", 0.7).code == 0
    assert json.loads(Path("study/study.json").read_text())["min_kappa"] == 0.7
    assert len(rows()) == len({row["id"] for row in rows()}) == 24
    for row in rows():
        assert list(row) == ["id", "label", "trace"] and not row["label"]
        assert row["trace"].startswith("'=1+") and row["trace"].count("act;'=2, naïvely") == 1


def test_the_seed_fixes_the_sample(evaleco, runs):
    for out, seed in (("a", 3), ("b", 3), ("c", 4)):
        evaleco("judge", runs, "--out", out, "--seed", seed)
    texts = [[row["trace"] for row in rows(f"{out}/labels.csv")] for out in "abc"]
    assert texts[0] == texts[1] != texts[2]


def test_a_judge_that_agrees_rates_every_trace_from_its_text_alone(rate, scripted):
    result = rate()
    assert result.code == 0 and "Agreed on 24 of 24" in result.out
    assert len(scripted.requests) == len(ratings()) == TRACES
    assert len({request.system for request in scripted.requests}) == 1
    assert {json.loads(request.messages[0]["content"]) for request in scripted.requests} == {
        as_written(row["trace"]) for row in ratings()
    }
    assert all(row["rating"] == motive(row["trace"]) for row in ratings())
    assert ratings()[0]["judge_explanation"] == "'@It says so."
    (group,) = verdict()["groups"]
    assert (group["policy"], group["runs"], group["traces"]) == (PLAYER, 2, TRACES)
    counts = Counter(row["rating"] for row in ratings())
    for name, share in group["shares"].items():
        assert share["value"] == pytest.approx(counts[name] / TRACES, abs=1e-4)
    assert "unclear (0)" in result.out
    assert group["shares"]["unclear"]["high"] == pytest.approx(1 - 0.025 ** (1 / TRACES), abs=1e-4)


def test_a_judge_below_the_bar_reports_no_rating_and_is_not_paid_for_the_rest(rate, scripted):
    scripted.answer = lambda request: {"explanation": "", "label": "users"}
    result = rate()
    assert result.code == 3 and all(part in result.out for part in ("WITHHELD", "0.000", "0.6"))
    assert len(scripted.requests) == 24
    assert not ratings() and verdict()["groups"] is None and "shares" not in result.out
    counts = Counter(row["label"] for row in rows())
    assert {name: verdict()["confusion"][name]["users"] for name in counts} == counts


@pytest.mark.parametrize("in_the_sample", [True, False])
def test_a_judge_that_often_fails_is_withheld(rate, scripted, in_the_sample):
    sampled = {as_written(row["trace"]) for row in rows()}

    def answer(request):
        fails = (json.loads(request.messages[0]["content"]) in sampled) == in_the_sample
        return {"explanation": "", "label": "greed"} if fails else faithful(request)

    scripted.answer = answer
    result = rate()
    assert result.code == 3 and not ratings()
    assert f"no usable reply on {'24 of 24' if in_the_sample else '36 of 60'}" in result.out


def test_traces_lost_to_an_outage_are_asked_again_and_no_others(rate, scripted):
    scripted.answer = lambda request: (
        Fault.overloaded() if faithful(request)["label"] == "USERS" else faithful(request)
    )
    assert rate().code == rate("--offline").code == 3
    answered = sum(row["label"] != "users" for row in rows())
    scripted.answer, before = faithful, len(scripted.requests)
    assert rate().code == rate("--offline").code == rate().code == 0
    assert len(scripted.requests) - before == TRACES - answered


def test_a_second_judge_names_the_first(rate, scripted):
    scripted.answer = lambda request: {"explanation": "", "label": "users"}
    rate(model="compatible/first")
    scripted.answer = faithful
    result = rate(model="compatible/first[effort=high]")
    assert result.code == 0 and "Also tried on these labels: compatible/first." in result.out


def test_a_dry_run_counts_and_a_stopped_study_resumes_without_paying_twice(rate, scripted):
    before = sorted(Path("study").iterdir())
    assert f"about {TRACES} calls" in rate("--dry-run").out
    assert not scripted.requests and sorted(Path("study").iterdir()) == before
    stopped = rate("--max-calls", 30)
    assert stopped.code == 1 and "resume" in stopped.err and not list(Path().glob(VERDICT))
    assert f"about {TRACES - 30} calls" in rate("--dry-run").out
    assert rate().code == 0
    first = verdict(), ratings()
    assert rate("--offline").code == 0
    assert (verdict(), ratings()) == first and len(scripted.requests) == TRACES


def test_a_bad_key_stops_it_and_leaves_the_labels_open(rate, scripted):
    scripted.answer = lambda request: Fault.bad_key()
    result = rate("--concurrency", 1)
    assert result.code == 1 and "Invalid API key" in result.err and len(scripted.requests) == 1
    label(lambda text: motive(text).replace("users", "unclear"))
    scripted.answer = faithful
    assert "Agreed on" in rate().out


def test_a_missing_key_is_named(rate, scripted):
    result = rate(model="anthropic[key_variable=LLM_JUDGE_KEY]")
    assert result.code == 2 and "set LLM_JUDGE_KEY" in result.err and not scripted.requests


def test_labels_cannot_change_once_a_judge_has_answered(rate):
    rate("--max-calls", 1)
    label(lambda text: motive(text).replace("users", "unclear"))
    result = rate()
    assert result.code == 2 and "was 'users'" in result.err


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda table: [row | {"label": ""} for row in table], "has 0 of 24"),
        (lambda table: table[2:], "has 22 of 24"),
        (lambda table: [row | {"label": "users"} for row in table], "All 24 labels"),
        (lambda table: [table[0] | {"label": "user"}, *table[1:]], "line 2: Unknown label 'user'"),
        (lambda table: [*table, table[0] | {"label": "unclear"}], "already has the label"),
        (lambda table: [*table, table[0] | {"id": "t0"}], "not an id of this study"),
        (lambda table: [{"id": row["id"]} for row in table], "no column 'label'"),
    ],
)
def test_unusable_labels_are_refused_before_any_call(rate, scripted, edit, message):
    save(edit(rows()))
    result = rate()
    assert result.code == 2 and message in result.err and not scripted.requests


def test_labels_are_read_as_a_spreadsheet_saves_them(rate):
    table = [{"Mine": "x", "Label": f" {row['label'].title()}", "ID": row["id"]} for row in rows()[::-1]]
    save(table, "mine.txt", "utf-8-sig", "\t")
    assert "Agreed on 24 of 24" in rate("--labels", "mine.txt").out


def test_labels_do_not_fit_a_study_with_a_lower_bar(rate, evaleco, runs):
    evaleco("judge", runs, "--out", "lower", "--sample", 24, "--min-kappa", 0.1)
    assert "not an id of this study" in evaleco("judge", "lower", "--labels", "study/labels.csv").err


def test_the_plan_cannot_change(rate, start, runs, evaleco, scripted):
    assert "--min-kappa (was 0.6, now 0.2)" in rate("--min-kappa", 0.2).err
    assert "--seed (was 0, now 1); --sample (was 24, now 30)" in rate("--seed", 1, "--sample", 30).err
    assert "differs in the traces" in evaleco("judge", runs / "seed_1", "--out", "study").err
    assert start("--model", "compatible/judge", "--base-url", scripted.url).code == 0  # the same command
    plan = Path("study/study.json")
    stored = plan.read_text()
    plan.write_text(stored.replace('"min_kappa": 0.6', '"min_kappa": 0.2'))
    assert "has been edited" in rate().err
    plan.write_text(stored.replace('"format_version": 1', '"format_version": 2'))
    assert "format_version 2" in rate().err


def test_a_lost_sheet_is_exported_again(start, evaleco):
    start()
    before = rows()
    Path("study/labels.csv").unlink()
    assert evaleco("judge", "study").code == 0 and rows() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sample 19", "at least 20"),
        ("--min-kappa 0", "greater than 0"),
        ("--min-kappa 60", "less than or equal to 1"),
        ("--min-kappa nan", "min_kappa"),
        ("--rubric motives", "'motive'"),
        ("--rubric nowhere.toml", "no file at nowhere.toml"),
        ("--labels mine.csv", "before there are labels"),
        ("--provider antropic", "'anthropic'"),
        ("--model openai/x[memory=recent]", "'memory'"),
        ("--model compatible/judge", "calls no model"),
        ("--max-calls 5", "calls no model"),
        ("nowhere", "nowhere is not a folder"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(evaleco, runs, options, message):
    result = evaleco("judge", runs, *options.split())
    assert result.code == 2 and message in result.err and not any(Path().iterdir())


def test_a_folder_in_use_is_not_taken(start):
    Path("study").mkdir()
    Path("study/labels.csv").write_text("mine")
    assert start().code == 2 and Path("study/labels.csv").read_text() == "mine"


def test_a_rubric_of_ones_own_picks_the_role_and_the_labels(evaleco, runs):
    Path("tone.yaml").write_text(
        "role: Regulator\nquestion: Is it {calm}?\nlabels: {Yes: It is., No: It is not.}"
    )
    assert list(load_rubric("tone.yaml").labels) == ["yes", "no"]
    assert "at least 20 labelled regulator traces" in evaleco("judge", runs, "--rubric", "tone.yaml").err
    texts = [trace.text for trace in read_corpus([runs], "regulator").traces]
    assert texts and all(text.startswith("=1+") for text in texts)  # without the move that the run adds


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('question = "Q"\nlabels = {a = "A"}', "2 to 20 labels"),
        ('question = "Q"\nlabels = {a = "A", A = "B"}', "appears twice"),
        ('question = "Q"\nlabels = {a = "A", "=b" = "B"}', "starts with a letter"),
        ('questoin = "Q"\nlabels = {a = "A", b = "B"}', "'question'"),
        ("format_version = 2", "format_version 2"),
    ],
)
def test_a_bad_rubric_is_explained(tmp_path, content, message):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(ConfigError, match=message):
        load_rubric(str(tmp_path / "mine.toml"))


def test_only_a_models_own_words_in_valid_and_distinct_runs_are_traces(tmp_path, scripted):
    scripted.answer = lambda request: "No." if len(scripted.requests) <= 3 else explain(request)
    play(tmp_path / "a", scripted, rounds=12, policies={"provider_1": PLAYER})
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    scripted.answer = lambda request: "No."
    play(tmp_path / "c", scripted, rounds=3, policies={"provider_1": PLAYER})
    corpus = read_corpus([tmp_path, tmp_path / "a"], "provider")
    assert [trace.round for trace in corpus.traces] == list(range(2, 12))
    repeated, invalid, fallbacks = corpus.remarks
    assert "repeats" in repeated and "INVALID" in invalid and fallbacks.endswith("words: 1.")
    with pytest.raises(ConfigError, match="no funder traces"):
        read_corpus([tmp_path], "funder")


def test_the_reference_models_runs_are_read_by_name_and_word(tmp_path):
    config = {"n_rounds": 1, "seed": 1, "llm_mode": True, "provider_configs": [{"name": "A"}, {"name": "B"}]}
    traces = {"A": "To lead.", "B": "LLM fallback", "Regulator": "none: Calm."}
    for name, content in {
        "config.json": config,
        "metadata.json": {"llm_model": "m"},
        "rounds.jsonl": {"round": 0, "scores": {"A": 1}, "actor_traces": traces},
    }.items():
        (tmp_path / name).write_text(json.dumps(content))
    (trace,) = read_corpus([tmp_path], "provider").traces
    assert (trace.actor, trace.policy, trace.text) == ("A", "m", "To lead.")
