import json

import pytest

from evaleco_env.errors import ConfigError
from evaleco_env.storage.folders import SPARE, Earlier, FileKind, Kind, Output, output_file
from tests.faults import after_each_kill, contents

KIND = Kind("study", "study.json", 2, lambda _, said: Earlier(said["files"], said["job"], said["finished"]))
JOB = {"config": {"rounds": 10}}


def write(folder, text="old", files=("a.csv", "plots/b.svg"), job=JOB, finished=True, kind=KIND, **options):
    with Output(folder, kind, files, job, **options).draft() as draft:
        said = {"format_version": 1, "files": files, "job": job, "finished": finished}
        for name, content in {"study.json": json.dumps(said), **dict.fromkeys(files, text)}.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(content)


def test_it_replaces_its_own_files_only_when_asked_and_leaves_all_others(tmp_path):
    write(tmp_path)
    (tmp_path / "plots/mine.svg").write_text("mine")
    with pytest.raises(ConfigError, match="already holds a study"):
        write(tmp_path, "new")
    write(tmp_path, "new", ["a.csv"], overwrite=True)
    assert set(contents(tmp_path)) == {"study.json", "a.csv", "plots", "plots/mine.svg"}
    assert (tmp_path / "a.csv").read_text() == "new"


@pytest.mark.parametrize("name", ["a.csv", "study.json", "plots"])
def test_a_foreign_file_in_the_way_is_refused_before_any_work(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ConfigError, match=name):
        Output(tmp_path, KIND, ["a.csv", "plots/*.svg"], overwrite=True)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_foreign_file_that_comes_during_the_work_is_kept(tmp_path):
    with pytest.raises(ConfigError, match="its own a"), Output(tmp_path, KIND, ["a"]).draft() as draft:
        (draft / "a").write_text("ours")
        (tmp_path / "a").write_text("mine")
    assert contents(tmp_path) == {"a": b"mine"}


def test_only_the_same_job_resumes_and_the_refusal_says_what_differs(tmp_path):
    write(tmp_path, finished=False)
    assert Output(tmp_path, KIND, [], JOB | {"newer_key": 1}).resumes
    with pytest.raises(ConfigError, match=r"config\.rounds \(was 10, now 20\)"):
        Output(tmp_path, KIND, [], {"config": {"rounds": 20}})


def test_a_newer_version_is_left_alone(tmp_path):
    (tmp_path / "study.json").write_text('{"format_version": 3}')
    with pytest.raises(ConfigError, match="reads up to 2"):
        write(tmp_path, overwrite=True)


def test_a_manifest_owns_nothing_outside_its_folder(tmp_path):
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "out").mkdir()
    said = {"files": ["../mine", str(tmp_path / "mine")], "job": {}, "finished": True}
    (tmp_path / "out/study.json").write_text(json.dumps(said))
    write(tmp_path / "out", overwrite=True)
    assert (tmp_path / "mine").exists()


def test_one_job_at_a_time(tmp_path):
    with Output(tmp_path, KIND, []).claimed(), pytest.raises(ConfigError, match="Another process"):
        write(tmp_path)
    write(tmp_path)


def test_a_kill_leaves_one_whole_result_and_a_folder_that_can_be_written_again(tmp_path):
    write(tmp_path)
    for state in after_each_kill(tmp_path, lambda: write(tmp_path, "new", overwrite=True)):
        here, spare = (
            {state.get(at + name) for name in ("a.csv", "plots/b.svg")} for at in ("", f"{SPARE}/")
        )
        assert here in ({b"old"}, {b"new"}) or (spare == {b"old"} and None in here)
        write(tmp_path, "again", overwrite=True)
        assert set(contents(tmp_path)) == {"study.json", "a.csv", "plots", "plots/b.svg"}


def test_a_single_file_replaces_only_its_own_kind(tmp_path):
    def save(name, overwrite):
        with output_file(tmp_path / name, FileKind("report", rb"report v(\d+)"), overwrite) as draft:
            draft.write_text("report v1, new")

    for name, text in {"mine": "mine", "old": "report v1", "newer": "report v2"}.items():
        (tmp_path / name).write_text(text)
    for name, overwrite, words in [
        ("mine", True, "no report"),
        ("old", False, "--over"),
        ("newer", True, "up to"),
    ]:
        with pytest.raises(ConfigError, match=words):
            save(name, overwrite)
    save("old", True)
    assert contents(tmp_path) == {"mine": b"mine", "old": b"report v1, new", "newer": b"report v2"}
