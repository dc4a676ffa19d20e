"""The docs' code runs, their links resolve, and the generated page is current."""

import json
import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer

from evaleco_env.apps.cli.main import app
from evaleco_env.apps.cli.reference import reference_page

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


CODE = {f"{page.stem}-{n}": block for page in PAGES for n, block in enumerate(blocks(page, "python"))}
COMMANDS = [
    command
    for page in PAGES
    for block in blocks(page, "sh")
    for command in re.findall(r"^(?:\w+=\S+ )*evaleco (\w.*)", block.replace("\\\n", ""), re.MULTILINE)
]


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text("utf-8") == reference_page(), "run `make docs`"


@pytest.mark.slow
@pytest.mark.parametrize("name", CODE)
def test_documented_code_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("block.py").write_text(CODE[name], "utf-8")
    runpy.run_path(str(tmp_path / "block.py"), run_name="__main__")


def test_the_tutorials_policy_enters_the_benchmark(evaleco):
    Path("mine.py").write_text(CODE["tutorial-0"], "utf-8")
    (command,) = (each for each in COMMANDS if "mine:Mine --seeds validation" in each)
    assert evaleco(*shlex.split(command), "--episodes", 50).code == 0
    tracks = json.loads(Path("runs/mine/results.json").read_bytes())["tracks"]
    assert tracks["provider"]["low"] > 0.5 and tracks["regulator"]["score"] is None


def test_only_the_servers_page_has_blocks_that_need_a_server():
    """They are marked `py`, and tests/server/test_openenv.py runs them."""
    assert [page.name for page in PAGES if blocks(page, "py")] == ["server.md"]


@pytest.mark.parametrize("command", COMMANDS)
def test_documented_commands_parse(command):
    """Many would take minutes, or a key, to run."""
    name, *arguments = shlex.split(command, comments=True)
    commands = typer.main.get_command(app)
    context = commands.make_context("evaleco", [name])
    commands.get_command(context, name).make_context(name, arguments, context)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_between_pages_resolve(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
