"""Digests of a user's code: the modules that a policy comes from, and the values that it holds."""

import ast
import hashlib
import inspect
import marshal
import os
import site
import sys
import sysconfig
from argparse import Namespace
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, resolve_name
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.errors import ConfigError
from evaleco_env.plugins import POLICY_PACKAGES, own_name

_OUR_STATE = (
    *(f"evaleco_env.engine.{module}." for module in ("config", "policy", "task", "measure")),
    *(f"{package}." for package in ("evaleco_env.games", *POLICY_PACKAGES)),
)
"""Not an environment that a policy plans in, which draws a seed of its own."""
_PLAIN = (bytes, int, float, complex, type(None), range, np.generic)


class State(NamedTuple):
    digest: str  # the same in every process
    paths: frozenset[Path]  # of data that it names, and may open only in play
    modules: frozenset[str]  # the user's, whose functions and classes it holds


_DATA = tuple(
    f".{suffix}"
    for suffix in [
        "npy",
        "npz",
        "pt",
        "pth",
        "ckpt",
        "safetensors",
        "onnx",
        "zip",
        "pkl",
        "joblib",
        "bin",
        "h5",
        "msgpack",
        "json",
        "toml",
        "yaml",
        "yml",
    ]
)
"""Files of weights and settings. Any other that a policy names may well be its log."""
_READERS, _WRITERS = ("load", "read", "genfromtxt", "from_"), ("save", "dump", "write", "to_")

_loaded: dict[str, tuple[ModuleSpec, str]] = {}  # by module: the digest of the source that is running
_globals_seen: dict[tuple[FunctionType, str], State] = {}


def module_digests(root: str, whole_package: bool = True) -> dict[str, str]:
    """By file, of a module and the user's modules that it imports, at any depth. Nothing is run.

    Without `whole_package`, an installed module stands alone: `torch.nn` would bring a minute of reading.
    """
    found: dict[str, str] = {}
    waiting, seen = [root], set()
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        spec, package = _spec(name), name.partition(".")[0]
        waiting += [name.rpartition(".")[0]] * ("." in name)
        if spec is None or not spec.has_location or not Path(origin := str(spec.origin)).is_file():
            continue
        belongs = package == root.partition(".")[0] if whole_package else name == root
        if own_name(name) or (not belongs and origin.startswith(_libraries())):
            continue
        source = Path(origin).read_bytes()
        digest = hashlib.sha256(source).hexdigest()
        parts = name.split(".")[: None if spec.submodule_search_locations else -1]
        found["/".join([*parts, Path(origin).name])] = digest
        if origin.endswith(".py"):
            with suppress(SyntaxError):  # importing it says so better
                waiting += _imports(source, spec.parent)
                _require_running(spec, source, digest)
    return dict(sorted(found.items()))


@cache
def _libraries() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()


def _spec(name: str) -> ModuleSpec | None:
    """As `find_spec`, without importing the packages above it."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    with suppress(ImportError, ValueError, KeyError):
        if "." not in name:
            return find_spec(name)
        above = _spec(name.rpartition(".")[0])
        return above and PathFinder.find_spec(name, above.submodule_search_locations or [])
    return None


@lru_cache(256)
def _imports(source: bytes, package: str | None) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import():
                names += [alias.name for alias in node.names]
            case ast.ImportFrom():
                with suppress(ImportError):
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
            case ast.Call(
                func=ast.Name(id="import_module" | "__import__") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name)), *_],
            ):
                names.append(name)
    return names


def _require_running(spec: ModuleSpec, source: bytes, digest: str) -> None:
    """Python keeps a module that it has imported, and trusts bytecode that is as old as the source."""
    is_imported = spec.name in sys.modules
    if is_imported and _loaded.get(spec.name, (None,))[0] is spec:
        is_stale = _loaded[spec.name][1] != digest
    else:
        is_stale = False
        if isinstance(spec.loader, SourceFileLoader) and not (is_imported and sys.dont_write_bytecode):
            with suppress(OSError, ValueError, EOFError, TypeError):
                bytecode = Path(str(spec.cached))
                if marshal.loads(bytecode.read_bytes()[16:]) != compile(
                    source, "", "exec", dont_inherit=True
                ):
                    bytecode.unlink()
                    is_stale = is_imported
        if is_imported:
            _loaded[spec.name] = spec, "" if is_stale else digest
    if is_stale:
        raise ConfigError(
            f"{spec.origin} has changed since Python imported it, so it is not what would be played. "
            "Reload the module, or start again."
        )


def state_of(value: Any, within: tuple[int, ...] = ()) -> State:
    """Of the numbers, texts, arrays and code that a value holds."""
    if isinstance(value, State):
        return value
    hashed, paths = hashlib.sha256(type(value).__name__.encode()), set[Path]()
    modules = {value.__module__} if isinstance(value, FunctionType | type) and _is_users(value) else set()
    if isinstance(value, str | PurePath):
        paths.update([Path(value)] if str(value).endswith(_DATA) else [])
        hashed.update(ascii(Path(value).name if os.path.isabs(value) else str(value)).encode())  # noqa: PTH117
    elif isinstance(value, _PLAIN):
        hashed.update(ascii(value).encode())
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        hashed.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
    elif id(value) not in within:
        parts = [state_of(part, (*within, id(value))) for part in _parts(value, within)]
        found = [part.digest for part in parts]
        hashed.update("".join(sorted(found) if isinstance(value, set | frozenset) else found).encode())
        paths.update(*(part.paths for part in parts))
        modules.update(*(part.modules for part in parts))
    return State(hashed.hexdigest(), frozenset(paths), frozenset(modules))


def _parts(value: Any, within: tuple[int, ...]) -> Iterator[Any]:
    """Nothing of a library's object but a network's weights: the rest is locks, clocks and handles."""
    if isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, list | tuple | set | frozenset | deque | np.ndarray):
        yield from value.flat if isinstance(value, np.ndarray) else value
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, FunctionType):
        yield value.__qualname__
        if _is_users(value):
            yield from (value.__defaults__, value.__kwdefaults__)
            with suppress(ValueError):  # a cell that is still empty
                yield [cell.cell_contents for cell in value.__closure__ or ()]
            names = set(_names(value.__code__))
            yield State("", frozenset(_files_read(value.__code__, names)), frozenset())
            for name in sorted(names & value.__globals__.keys()):
                if (value, name) not in _globals_seen:  # once, since play may count or cache in it
                    held = value.__globals__[name]
                    if isinstance(held, ModuleType) and _is_users(held):
                        held = {key: vars(held)[key] for key in sorted(names & vars(held).keys())}
                    _globals_seen[value, name] = state_of(held, (*within, id(value)))
                yield _globals_seen[value, name]
            if _spec(value.__module__) is None:  # a script's or a notebook's, whose source is not digested
                yield marshal.dumps(value.__code__.replace(co_filename="", co_firstlineno=1), 2)
    elif inspect.isclass(value):
        yield value.__qualname__
        for base in filter(_is_users, value.__mro__):
            own = vars(base).items()
            yield {key: each for key, each in own if not key.startswith(("__", "_abc_")) or callable(each)}
    elif isinstance(value, property | cached_property):
        yield value.fget if isinstance(value, property) else value.func
    elif isinstance(value, staticmethod | classmethod) or hasattr(type(value), "cache_info"):
        yield value.__wrapped__
    elif _is_users(kind := type(value)) or f"{own_name(kind.__module__)}.".startswith(_OUR_STATE):
        yield from (kind, value.__getstate__())
    elif hasattr(kind, "detach"):
        yield value.detach().cpu().double().numpy()
    elif hasattr(kind, "__array__"):
        yield np.asarray(value)
    elif method := next((name for name in ("state_dict", "get_parameters") if hasattr(kind, name)), None):
        yield getattr(value, method)()
    elif isinstance(value, SimpleNamespace | Namespace) or hasattr(kind, "predict"):  # as in scikit-learn
        yield getattr(value, "__dict__", None)


def _files_read(code: CodeType, names: set[str]) -> Iterator[Path]:
    """Code that loads may name any file, with a suffix or not. Code that only saves names its logs."""
    reads, writes = (any(name.startswith(verbs) for name in names) for verbs in (_READERS, _WRITERS))
    suffixes = ("", *_DATA) if reads and not writes else ("",)
    for text in code.co_consts:
        is_name = isinstance(text, str) and text.isprintable() and not text.endswith(".env")  # not of keys
        if is_name and ((reads or not writes) if text.endswith(_DATA) else (reads and not writes)):
            for folder in (Path(), Path(code.co_filename).absolute().parent):
                yield from (folder / (text + suffix) for suffix in suffixes)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)


def _is_users(defined: type | FunctionType | ModuleType) -> bool:
    module = str(defined.__name__ if isinstance(defined, ModuleType) else defined.__module__)
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    is_library = module.partition(".")[0] in sys.stdlib_module_names or file.startswith(_libraries())
    return not (is_library or own_name(module))
