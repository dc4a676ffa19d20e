"""Our prompts, as Jinja templates, and a user's changes to them."""

import operator
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, PackageLoader, StrictUndefined, Template, TemplateSyntaxError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from evaleco_env import ConfigError
from evaleco_env.engine import ROLES, users_path
from evaleco_env.errors import unknown_name
from evaleco_env.text_files import read_text

LARGEST_FILE = 1_000_000  # bytes
_FIXED_FACTS = ("name", "profile", "has_persona", "type", "teammates", "decision_keys")
"""All that v1's system parts read."""
_BLANK_LINES = re.compile("\n\n\n+")
_FUNDER_KINDS = {"vc": "venture", "gov": "government"}


def _money(dollars: float) -> str:
    for unit, letter in ((1e9, "B"), (1e6, "M"), (1e3, "K")):
        if dollars >= unit:
            return f"${dollars / unit:,.1f}{letter}"
    return f"${dollars:.0f}"


@cache
def _environment(kind: type[Environment] = ImmutableSandboxedEnvironment) -> Environment:
    environment = kind(
        loader=PackageLoader(__package__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        score=lambda value: "-" if value is None else f"{value:.3f}",
        change=lambda value: "-" if value is None else f"{value:+z.3f}",
        percent=lambda value, digits=1: f"{value:.{digits}%}",
        points=lambda value: f"{100 * value:g} percentage point{'' if value == 0.01 else 's'}",
        every=lambda months: "every month" if months == 1 else f"every {months} months",
        funder_kind=lambda kind: _FUNDER_KINDS.get(kind, kind),
        money=_money,
        each=lambda rows, form, between=", ": between.join([form % row for row in rows]),
    )
    return environment


class Prompts:
    """`template` is a file of `{% block %}`s, which take the place of ours of the same names."""

    def __init__(self, template: Path | None = None) -> None:
        self._path = template
        self._blocks = "" if template is None else _checked_blocks(template)

    def changes(self, name: str) -> bool:
        """Whether a template was given that has a block of ours of this name, such as `v1/funder`."""
        return not _blocks_of(_base_of(name), name).isdisjoint(_template(name, self._blocks).blocks)

    def render(
        self, name: str, part: Literal["system", "report", "request"], facts: Mapping[str, Any]
    ) -> str:
        if self._path is None and part == "system" and name.startswith("v1/"):
            return _fixed_part(name, *map(facts.get, _FIXED_FACTS))
        if self._path is None:
            text = _flattened(name, part).render(facts)
        else:
            try:
                text = _template(name, self._blocks).render(facts, part=part)
            except Exception as error:
                raise ConfigError(f"{self._path} fails for a {facts['role']}: {error}") from error
        return _tidy(text)


@lru_cache(maxsize=256)
def _fixed_part(name: str, *facts: Any) -> str:
    return _tidy(_flattened(name, "system").render(zip(_FIXED_FACTS, facts, strict=True)))


def _tidy(text: str) -> str:
    return _BLANK_LINES.sub("\n\n", re.sub(r" +\n", "\n", text) if " \n" in text else text).strip()


def read_persona(path: Path) -> str:
    persona = read_text(users_path(path), LARGEST_FILE).replace("\r\n", "\n").strip()
    if not persona:
        raise ConfigError(f"The persona in {path} is empty.")
    return persona


@lru_cache(maxsize=64)
def _template(name: str, blocks: str) -> Template:
    return _environment().from_string(f'{{% extends "{name}.j2" %}}{blocks}')


@cache
def _flattened(name: str, part: str) -> Template:
    """One part of a template of ours, with its blocks pasted in. It renders several times as quickly."""
    blocks = {
        block.name: block for each in (_base_of(name), name) for block in _tree(each).find_all(nodes.Block)
    }
    template = _compiled(nodes.Template([blocks[part]], lineno=1), blocks)
    lists, studies = (_compiled(_tree(each), {}).module for each in ("lists", "studies"))
    macros = {key: getattr(lists, key) for key in ("company", "dated", "listed")}
    template.globals = {**macros, "studies": studies}  # what the templates import
    return template


def _tree(name: str) -> nodes.Template:
    return _environment(Environment).parse(
        files(__package__).joinpath(f"{name}.j2").read_text(encoding="utf-8")
    )


def _compiled(tree: nodes.Template, blocks: Mapping[str, nodes.Block]) -> Template:
    """Without the sandbox, and with `a.b` as `a["b"]`, since facts are plain dicts."""

    class Flattening(NodeTransformer):
        def visit_Block(self, block: nodes.Block) -> list[nodes.Node]:
            return self.generic_visit(blocks[block.name]).body  # type: ignore[attr-defined]

        def visit_Getattr(self, node: nodes.Getattr) -> nodes.Node:
            owner = self.visit(node.node)
            if node.attr in ("items", "format") or getattr(owner, "name", "") in ("loop", "studies"):
                return nodes.Getattr(owner, node.attr, "load", lineno=node.lineno)
            return nodes.Getitem(owner, nodes.Const(node.attr), "load", lineno=node.lineno)

    environment = _environment(Environment)
    environment.getitem = operator.getitem  # type: ignore[method-assign,assignment]
    return environment.from_string(Flattening().visit(tree).set_environment(environment))


def _base_of(name: str) -> str:
    return f"{name[: name.rfind('/') + 1]}base"


def _blocks_of(*names: str) -> set[str]:
    return {block for name in names for block in _environment().get_template(f"{name}.j2").blocks}


def _checked_blocks(path: Path) -> str:
    """Jinja would silently drop a misspelt block, and any text outside the blocks."""
    source = read_text(users_path(path), LARGEST_FILE)
    try:
        tree = _environment().parse(source)
        _template(ROLES[0], source)
    except TemplateSyntaxError as error:
        raise ConfigError(f"{path}, line {error.lineno}: {error.message}") from None
    except (SyntaxError, ValueError, RecursionError) as error:  # from Python, which Jinja compiles to
        raise ConfigError(f"{path} cannot be compiled: {error}") from None
    known = sorted(_blocks_of(*(folder + name for folder in ("", "v1/") for name in ("base", *ROLES))))
    for node in tree.body:
        if isinstance(node, nodes.Block) and node.name not in known:
            raise ConfigError(f"{path}, line {node.lineno}: {unknown_name('block', node.name, known)}")
        if not isinstance(node, nodes.Block | nodes.Macro | nodes.FromImport) and not _is_blank(node):
            raise ConfigError(
                f"{path}, line {node.lineno}: everything must be inside a block, "
                "as in {% block rules %}...{% endblock %}."
            )
    if tree.find(nodes.Block) is None:
        raise ConfigError(f"{path} has no block, and so would change nothing.")
    return source


def _is_blank(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Output) and all(
        isinstance(each, nodes.TemplateData) and not each.data.strip() for each in node.nodes
    )
