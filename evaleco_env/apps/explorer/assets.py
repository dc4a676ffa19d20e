"""The files that are the same in every site: its pages, styles and scripts."""

import posixpath
import re
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from evaleco_env.apps.web import STATIC

PAGES = Path(__file__).parent / "pages"

_COPIED_TYPES = (".css", ".js", ".svg")
_IMPORT = re.compile(r'^import\s[^;]*?"([^"]+)";', re.MULTILINE)


@cache
def site_assets() -> dict[str, str]:
    """The text of each, by its path in the site. A page comes after what it loads."""
    copied = {
        prefix + path.relative_to(source).as_posix(): path.read_text(encoding="utf-8")
        for source, prefix in ((PAGES, ""), (STATIC, "static/"))
        for path in source.rglob("*")
        if path.suffix in _COPIED_TYPES
    }
    templates = Environment(
        loader=FileSystemLoader(PAGES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["imports_of"] = partial(_imports_of, copied)
    return copied | {path.name: templates.get_template(path.name).render() for path in PAGES.glob("*.html")}


def _imports_of(sources: dict[str, str], script: str) -> list[str]:
    """Direct or not. A page names them all, so that none is fetched only after its importer has arrived."""
    modules = [script]
    for module in modules:  # which grows
        for relative in _IMPORT.findall(sources[module]):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(module), relative))
            if path not in modules:
                modules.append(path)
    return modules[1:]
