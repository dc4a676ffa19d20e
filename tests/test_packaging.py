"""setup.cfg declares every file and package that an installed copy needs. `make install-check` tries one."""

import ast
import re
import sys
from configparser import ConfigParser
from functools import cache
from importlib import metadata
from pathlib import Path

from evaleco_env.errors import MissingExtraError

ROOT = Path(__file__).parent.parent
SETUP = ConfigParser()
SETUP.read(ROOT / "setup.cfg", encoding="utf-8")
PACKAGES = [pattern.rstrip("*") for pattern in SETUP["options.packages.find"]["include"].split()]

# Where each extra's packages may be imported.
USERS_OF_EXTRA = {
    "train": ("training/",),
    "llm": ("llm_policies/",),
    "server": ("evaleco_env/apps/server/", "evaleco_env/apps/cli/serve.py"),
    "minari": ("evaleco_env/evaluation/exports/episodes.py",),
    "cluster": ("evaleco_env/evaluation/sweep/cluster.py",),
}


@cache
def source_files():
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("*") if path.is_file()]
    return [path for path in paths if "__pycache__" not in path.parts and not path.name.startswith(".")]


def plain_name(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


def declared_for(path):
    requirements = SETUP["options"]["install_requires"].split()
    for extra, users in USERS_OF_EXTRA.items():
        if path.relative_to(ROOT).as_posix().startswith(users):
            requirements += SETUP["options.extras_require"][extra].split()
    return set(map(plain_name, requirements))


def test_every_module_is_in_a_package_that_setuptools_finds():
    modules = [path.relative_to(ROOT) for path in source_files() if path.suffix == ".py"]
    folders = {folder for module in modules for folder in module.parents[:-1]}
    assert folders and [folder for folder in folders if not (ROOT / folder / "__init__.py").exists()] == []


def test_every_other_file_is_package_data():
    folders = [path.parent for path in source_files() if path.name == "__init__.py"]
    shipped = {
        path
        for package, patterns in SETUP["options.package_data"].items()
        for folder in (folders if package == "*" else [ROOT / package.replace(".", "/")])
        for pattern in patterns.split(",")
        for path in folder.glob(pattern.strip())
    }
    data = {path for path in source_files() if path.suffix != ".py"}
    assert data and data - shipped == set()


def test_every_import_is_declared_for_the_part_that_makes_it():
    providers = metadata.packages_distributions()
    imports = [
        (path, module)
        for path in source_files()
        if path.suffix == ".py"
        for module in set(imported_by(path)) - sys.stdlib_module_names - set(PACKAGES)
    ]
    undeclared = [
        f"{path.relative_to(ROOT)}: {module}"
        for path, module in imports
        if declared_for(path).isdisjoint(map(plain_name, providers.get(module, [module])))
    ]
    assert imports and undeclared == []


def test_a_missing_extra_can_be_installed_without_a_checkout(tmp_path, monkeypatch):
    (installed := tmp_path / "evaleco-1.dist-info").mkdir()
    (installed / "METADATA").write_text(
        "Name: evaleco\n"
        "Requires-Dist: numpy>=2.0\n"
        'Requires-Dist: dask[distributed]>=2024.8; extra == "cluster"\n'
        'Requires-Dist: distributed ; extra == "cluster"\n'
        'Requires-Dist: torch>=2.3; extra == "train"\n'
    )
    monkeypatch.syspath_prepend(tmp_path)
    command = str(MissingExtraError.of("cluster", "A sweep")).rpartition("no checkout, run: ")[2]
    assert command == 'pip install "dask[distributed]>=2024.8" "distributed"'


def test_a_copy_that_was_never_installed_is_told_to_use_its_checkout(monkeypatch):
    monkeypatch.setattr(sys, "path", [])
    assert str(MissingExtraError.of("train", "Training")).endswith('run: pip install ".[train]"')
