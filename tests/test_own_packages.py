"""Every way into evaleco, from a project that has its own `baselines` and `training`."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evaleco_env import plugins

ROOT = Path(__file__).parent.parent
NOTING = "import os, pathlib; pathlib.Path(os.environ['NOTES'], __name__.partition('.')[0]).touch()\n"
POLICIES = """
from evaleco_env import Policy

def my_policy(observation):
    return {"portfolio": {"rd": 0.7, "safety": 0.2, "product": 0.1}}

class Mine(Policy):
    def act(self, observations, memory):
        plan = {"portfolio": {"rd": 0.3, "safety": 0.3, "product": 0.4}}
        return observations.seats.each(lambda seat: seat.encode(plan))
"""
# A regular install is on the path, after the script's folder. An editable one is a finder that is asked last.
EDITABLE = f"""
import sys
from importlib.machinery import PathFinder

class Editable:
    def find_spec(name, path=None, target=None):
        if name in {("evaleco_env", *plugins.POLICY_PACKAGES)}:
            return PathFinder.find_spec(name, [{str(ROOT)!r}])

sys.meta_path.insert(sys.meta_path.index(PathFinder) + 1, Editable)
"""
LAUNCHER = "from evaleco_env.apps.cli.main import main\nif __name__ == '__main__':\n    main()\n"
SHORT = ("--set", "rounds=3")
SEARCH = ("search", *SHORT, "--seat", "provider_3", "--phases", 1, "--budget", 1000, "--eval-seeds", 2)
TRAIN = ("train", *SHORT, "--seat", "provider_4", "--steps", 5000, "--eval-seeds", 2)
SWEEP = (*SHORT, "--seeds", 2, "--workers", 2)
OURS = ("--seat", "provider_1=random", "--seat", "provider_2=rl:pretrained")


class Project:
    def __init__(self, root, layout, install):
        self.folder, self.notes, self.launcher = root / "project", root / "notes", root / "bin/evaleco"
        files = {"files": ["{}.py"], "packages": ["{}/__init__.py"], "folders": ["{}/mine.py"]}[layout]
        self.inner = ".mine" if layout == "folders" else ""
        written = {
            self.launcher: LAUNCHER,
            root / "site/sitecustomize.py": EDITABLE,
            self.notes / ".keep": "",
        }
        for name in plugins.POLICY_PACKAGES:
            written |= {self.folder / file.format(name): NOTING + POLICIES for file in files}
        for path, text in written.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        path = ROOT if install == "regular" else root / "site"
        self.environment = os.environ | {"PYTHONPATH": str(path), "NOTES": str(self.notes)}

    def python(self, *arguments):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def script(self, text):
        (self.folder / "script.py").write_text(text)
        return self.python("script.py")

    @property
    def executed(self):
        return {path.name for path in self.notes.glob("[!.]*")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "install"),
    [("files", "regular"), ("packages", "editable"), ("folders", "regular"), ("folders", "editable")],
)
def test_a_script_plays_ours_and_then_its_own(tmp_path, layout, install):
    project = Project(tmp_path, layout, install)
    printed = project.script(f"""
import os
import evaleco_env as e
from evaleco_env.plugins import baselines, training

print(e.__file__, training.load_policy.__name__, baselines.Schedule.__name__)
e.rollout(policies={{"provider_1": "random", "provider_2": "rl:pretrained"}}, rounds=3)
print(os.listdir(os.environ["NOTES"]))
own = {{"provider_0": "training{project.inner}:my_policy", "provider_1": "baselines{project.inner}:Mine"}}
print(e.rollout(policies=own, rounds=3).portfolio[0, -1, :2, 0].round(2).tolist())
""")
    assert printed.splitlines() == [
        f"{ROOT}/evaleco_env/__init__.py load_policy Schedule",
        "['.keep']",
        "[0.7, 0.3]",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("door", "install"), [("module", "editable"), ("command", "regular")])
def test_the_commands_run_none_of_the_users_files_until_one_is_named(tmp_path, door, install):
    project = Project(tmp_path, "files", install)
    start = ["-m", "evaleco_env"] if door == "module" else [project.launcher]

    def evaleco(*arguments):
        return project.python(*start, *arguments)

    evaleco(*SEARCH, "--out", "plan.json")
    evaleco(*TRAIN, "--out", "trained")
    stored = ("--seat", "provider_3=schedule:plan.json", "--seat", "provider_4=rl:trained")
    evaleco("sweep", *SWEEP, *OURS, *stored, "--out", "ours")
    assert project.executed == set()
    own = ("--seat", "provider_0=training:my_policy", "--seat", "provider_3=baselines:Mine")
    evaleco("sweep", *SWEEP, *OURS, *own, "--out", "own")
    assert project.executed == {"baselines", "training"}
    (project.folder / "training.py").write_text(NOTING + POLICIES.replace("0.7", "0.6"))
    with pytest.raises(AssertionError, match=r"training\.py"):  # the job knows which file it played
        evaleco("sweep", *SWEEP, *OURS, *own, "--out", "own")


def test_a_folder_of_outputs_hides_nothing(tmp_path):
    (tmp_path / "training").mkdir()
    (tmp_path / "training/progress.csv").touch()
    code = "import evaleco_env, training; print(training.__file__)"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert Path(printed.strip()) == ROOT / "training/__init__.py"


def test_a_folder_of_scripts_keeps_both_its_modules_and_our_names(tmp_path):
    project = Project(tmp_path, "folders", "regular")
    printed = project.script(
        "import evaleco_env\nfrom training import load_policy, mine\n"
        "print(load_policy.__name__, mine.Mine.__name__)"
    )
    assert printed.split() == ["load_policy", "Mine"]


def test_the_policy_packages_never_import_themselves_by_name():
    def imported(node):
        if isinstance(node, ast.ImportFrom):
            return [] if node.level else [node.module]
        return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []

    files = [
        path for name in ("evaleco_env", *plugins.POLICY_PACKAGES) for path in (ROOT / name).rglob("*.py")
    ]
    found = {
        name.partition(".")[0]
        for path in files
        for node in ast.walk(ast.parse(path.read_bytes()))
        for name in imported(node)
    }
    assert "numpy" in found and found.isdisjoint(plugins.POLICY_PACKAGES)
