"""A program written against a release keeps working."""

import ast
import re

import pytest
import typer

import evaleco_env
from evaleco_env.apps.cli import main, run
from evaleco_env.apps.server import bodies
from evaleco_env.apps.server.asgi import app
from tests.compatibility import interface
from tests.compatibility.promises import STORED, broken, read_facts
from tests.compatibility.sources import PACKAGES, PAGES, ROOT

PROMISED = read_facts(STORED.read_text("utf-8"))


def test_nothing_public_is_removed_or_changed():
    breaks = broken(PROMISED, interface.current_facts())
    assert not breaks, "\n".join(["These break users' programs; see docs/compatibility.md.", *breaks])


def test_additions_are_recorded():
    added = [
        name + detail for name, detail in interface.current_facts().items() if PROMISED.get(name) != detail
    ]
    assert not added, "\n".join(
        [
            "The docs show these. To pin them, run `python -m tests.compatibility.interface`.",
            *added,
        ]
    )


def test_the_docs_and_examples_use_only_public_names():
    texts = [page.read_text("utf-8") for page in PAGES]
    programs = [path.read_text("utf-8") for path in (ROOT / "examples").glob("*.py")]
    programs += [
        block for text in texts for block in re.findall(r"```py(?:thon)?\n(.*?)```", text, re.DOTALL)
    ]
    used = set()
    for node in (node for program in programs for node in ast.walk(ast.parse(program))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            used.update(home + each.name for each in node.names)
    for text in (*texts, *programs):
        used.update(re.findall(r"\b(?:evaleco_env|llm_policies)(?:\.\w+)+", text))
    used = {name for name in used if name.partition(".")[0] in PACKAGES}
    assert {"evaleco_env.rollout", "evaleco_env.read_run", "training.make_vec_env"} <= used
    assert not used - PROMISED.keys() - {name.rpartition(".")[0] for name in PROMISED}


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("f(a, b=1)", "f(a, b=1, c=2, *, d=3, **more)", True),
        ("f(a, *, b=1, c=2)", "f(a=0, c=2, *, b=1)", True),
        ("f(a, /)", "f(a)", True),
        ("f(a, b=1)", "g(a, b=1)", False),
        ("f(a, b=1)", "f(a, c=1)", False),
        ("f(a, b=1)", "f(a, b=2)", False),
        ("f(a, b=None)", "f(a, b)", False),
        ("f(a, b=1)", "f(a, *, b=1)", False),
        ("f(a, b=1)", "f(a, c=0, b=1)", False),
        ("f(a, b)", "f(b, a)", False),
        ("f(a)", "f(a, /)", False),
        ("f(a)", "f(a, *, b)", False),
        ("f(a, **more)", "f(a)", False),
        ("f(a, *more)", "f(a, b=1, *more)", False),
        ("x.size", "x.size()", False),
        ("x.size", "x.size = writable", True),
        ("x.size = writable", "x.size", False),
        ("go --out = required", "go --out = None", True),
        ("go --out = None", "go --out = required", False),
        ("go --seat = repeatable, None", "go --seat = None", False),
        ("go", "go\ngo --out = None\nstop\nstop --out = required", True),
        ("go", "go\ngo --out = required", False),
        ("POST /a body = None", "POST /a body = None\nPOST /a body.key = required", False),
    ],
)
def test_what_counts_as_a_break(old, new, is_kept):
    assert (not broken(read_facts(old), read_facts(new))) == is_kept


def seeded_run(seed: int = typer.Option(7)):
    pass


@pytest.mark.parametrize(
    ("section", "change", "complaint"),
    [
        (
            "python_names",
            lambda patch: patch.delattr(evaleco_env.Trace, "hhi"),
            "removed: evaleco_env.Trace.hhi",
        ),
        (
            "python_names",
            lambda patch: patch.setattr(evaleco_env.rollout, "__defaults__", ("baseline", 1, None)),
            "changed: evaleco_env.rollout(",
        ),
        ("names", lambda patch: patch.delitem(interface.FAMILIES, "rl"), "removed: policy rl:"),
        ("commands", lambda patch: patch.delitem(main.COMMANDS, "replot"), "removed: evaleco replot"),
        ("commands", lambda patch: patch.setattr(run, "run", seeded_run), "changed: evaleco run --seed"),
        ("server", lambda patch: patch.delitem(app.openapi()["paths"], "/close"), "removed: POST /close"),
        (
            "server",
            lambda patch: patch.delitem(bodies.StepBody.model_fields, "round"),
            "removed: POST /step body.round",
        ),
    ],
)
def test_a_change_to_the_product_is_noticed(section, change, complaint, monkeypatch):
    before = dict(getattr(interface, section)())
    change(monkeypatch)
    assert any(line.startswith(complaint) for line in broken(before, dict(getattr(interface, section)())))
