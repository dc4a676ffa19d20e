import json
import shutil
from html import escape

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from evaleco_env import rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs.writer import write_run


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    tree = tmp_path_factory.mktemp("index")
    write_run(tree / "a", Scenario.of("baseline", rounds=8), 10, bucket="study")
    write_run(tree / "deep/er/b", Scenario.of("baseline", rounds=8), 9, bucket="study")
    write_run(tree / "c", Scenario.of("no_media", rounds=8, enable_consumers=False), 1, bucket="study")
    return tree


@pytest.fixture
def tree(original, tmp_path):
    return shutil.copytree(original, tmp_path / "runs")


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def entries(tree):
    return {each["path"]: each for each in map(json.loads, (tree / "runs.jsonl").read_text().splitlines())}


def manifest(tree):
    return json.loads((tree / "manifest.json").read_text())


def test_the_registry_is_a_sorted_table_of_recomputed_figures(tree, evaleco):
    (tree / "deep/loop").symlink_to(tree)
    assert evaleco("index", "--strict").code == 0
    table = pd.read_json(tree / "runs.jsonl", lines=True)
    assert list(table.path) == ["deep/er/b", "a", "c"]
    assert list(table.hhi_final[:2]) == pytest.approx(rollout(seeds=[9, 10], rounds=8).hhi[:, -1], abs=3e-4)
    assert entries(tree)["c"]["hhi_final"] is None
    assert all(entry["summary_agrees"] for entry in entries(tree).values())
    assert manifest(tree)["n_runs_by_tier_mode"] == {"study": {"heuristic": 3}}
    variant = entries(tree)["a"]["variant"]
    assert f"| study | heuristic | {variant} | 2 | 2 | 9–10 |" in (tree / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda s: s["final_scores"].update({"Apex AI": 0.99}), "final_scores.Apex AI"),
        (lambda s: s["final_scores"].update({"Nobody": 0.5}), "final_scores.Nobody"),
        (lambda s: s["leaderboard"].reverse(), "leaderboard"),
        (lambda s: s.update(validity_correlation=-0.123), "validity_correlation"),
        (lambda s: s["provider_summaries"]["Apex AI"].update(mean_rd=0.01), "mean_rd"),
        (lambda s: s["consumer_summary"].update(mean_satisfaction=0.9), "mean_satisfaction"),
        (lambda s: s["regulator_summary"].update(total_interventions=99), "total_interventions"),
        (lambda s: s["funder_summary"].update(total_funding_deployed=1), "total_funding_deployed"),
    ],
)
def test_a_summary_that_disagrees_is_flagged(tree, evaleco, change, named):
    edit(tree / "a/summary.json", change)
    result = evaleco("index")
    assert result.code == 0 and named in result.err
    assert entries(tree)["a"]["summary_agrees"] is False
    assert manifest(tree)["runs_with_disagreeing_summary"] == ["a"]


def test_incomplete_runs_are_marked_and_damaged_ones_skipped(tree, evaleco):
    log = tree / "a/rounds.jsonl"
    log.write_bytes(log.read_bytes()[:-100])
    (tree / "c/config.json").write_text("{")
    result = evaleco("index", tree)
    assert result.code == 0 and "skipped c" in result.err
    cut = entries(tree)["a"]
    assert (cut["complete"], cut["n_rounds"], cut["hhi_final"]) == (False, 7, None)
    assert [each["path"] for each in manifest(tree)["skipped"]] == ["c"]
    assert str(tree) not in (tree / "manifest.json").read_text()
    assert evaleco("index", "--strict").code == 1


def test_only_its_own_unedited_pages_are_replaced(tree, evaleco):
    (tree / "README.md").write_text("Mine")
    assert "Kept" in evaleco("index").err
    evaleco("index", "--name", "Second")
    sheet = tree / "DATASHEET.md"
    assert "Second" in sheet.read_text()
    sheet.write_text(sheet.read_text() + "My addition")
    evaleco("index")
    assert (tree / "README.md").read_text() == "Mine" and sheet.read_text().endswith("My addition")


@pytest.mark.parametrize("name", ["runs.jsonl", "manifest.json"])
def test_a_foreign_registry_is_not_replaced(tree, evaleco, tmp_path, name):
    (tree / name).write_text('{"mine": 1}')
    assert "has its own" in evaleco("index").err
    assert evaleco("index", "--out", "elsewhere").code == 0
    assert (tree / name).read_text() == '{"mine": 1}' and len(entries(tmp_path / "elsewhere")) == 3


def test_a_licence_is_claimed_only_once_given(tree, evaleco):
    evaleco("index")
    assert manifest(tree)["license"] is manifest(tree)["huggingface_repo"] is None
    evaleco("index", "--license", "CC0-1.0")
    evaleco("index")
    assert manifest(tree)["license"] == "CC0-1.0" and "CC0-1.0" in (tree / "DATASHEET.md").read_text()


def test_names_stay_text_in_markdown(tree, evaleco):
    name = r"<b>x</b> | [a](b) *c* _d_ `e` \ &amp;"
    edit(tree / "a/metadata.json", lambda metadata: metadata.update(variant=name))
    evaleco("index", "--name", name)
    page = MarkdownIt().enable("table").render((tree / "README.md").read_text("utf-8"))
    assert f"<td>{escape(name)}</td>" in page and f"<h1>{escape(name)}</h1>" in page


def test_a_tree_without_runs_is_an_error(evaleco, tmp_path):
    result = evaleco("index", ".")
    assert result.code == 2 and "no runs" in result.err and not list(tmp_path.iterdir())
