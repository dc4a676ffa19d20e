"""interface.txt, and which changes to its lines would break a user's program.

A line is a name, then a signature, ` = ` and a value, or nothing.
"""

import ast
import re
from pathlib import Path

STORED = Path(__file__).with_name("interface.txt")
REQUIRED = "required"
HEADING = """\
# What the docs show of evaleco's interface; see docs/compatibility.md.
# `python -m tests.compatibility.interface` records additions. `...` is a default that is no plain data.
"""


def written(sections):
    return "".join(
        f"\n## {title}\n" + "".join(f"{name}{detail}\n" for name, detail in facts.items())
        for title, facts in sections.items()
    )


def read_facts(text):
    lines = (line for line in text.splitlines() if line and not line.startswith("#"))
    return dict(re.fullmatch(r"(.*?)(\(.*| = .*|)", line).groups() for line in lines)


def broken(promised, current):
    """A line for each promise that `current` does not keep."""
    lost = [f"removed: {name}{detail}" for name, detail in promised.items() if name not in current]
    changed = [
        f"changed: {name}{detail}  ->  {name}{current[name]}"
        for name, detail in promised.items()
        if name in current and not still_serves(detail, current[name])
    ]
    demanded = [
        f"newly required: {name}"
        for name, detail in current.items()
        if name not in promised and detail.endswith(REQUIRED) and re.sub(r"[ .][^ .]+$", "", name) in promised
    ]
    return lost + changed + demanded


def still_serves(old, new):
    if old.startswith("(") and new.startswith("("):
        return takes_the_same_calls(parameters(old), parameters(new))
    was_required = old.endswith(REQUIRED) and new.startswith(old.removesuffix(REQUIRED))
    return old == new or was_required or (old, new) == ("", " = writable")


def parameters(signature):
    """{name: (place or None, whether a keyword can give it, default or None)}, with `*` and `**` as names."""
    given = ast.parse(f"def f{signature}: ...").body[0].args
    placed = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(placed) - len(given.defaults)) + given.defaults + given.kw_defaults
    found = {
        each.arg: (placed.index(each) if each in placed else None, each not in given.posonlyargs, default)
        for each, default in zip([*placed, *given.kwonlyargs], defaults, strict=True)
    }
    found = {name: (*rest, default and ast.unparse(default)) for name, (*rest, default) in found.items()}
    if given.vararg:
        found["*"] = (len(placed), False, "()")
    if given.kwarg:
        found["**"] = (None, True, "{}")
    return found


def takes_the_same_calls(old, new):
    def is_kept(name):
        (place, by_keyword, default), now = old[name], new.get(name)
        return now and place in (None, now[0]) and now[1] >= by_keyword and default in (None, now[2])

    return all(map(is_kept, old)) and all(new[name][2] is not None for name in new.keys() - old.keys())
