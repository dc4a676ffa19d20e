"""What the docs show of the interface, as lines of text, read from evaleco's own code.

`python -m tests.compatibility.interface` records additions in interface.txt, unless anything breaks.
"""

import ast
import enum
import inspect
import re
import sys
import types
import typing
from collections.abc import Mapping
from functools import cache, cached_property
from importlib import import_module
from pathlib import PurePath

import gymnasium
import pettingzoo
import typer
from pydantic import BaseModel
from stable_baselines3.common.vec_env import VecEnv

from baselines import NAMED_POLICIES
from evaleco_env import (
    MEASURES,
    ecosystem_v0,
    ecosystem_v1,
    make_config,
    plugins,
    wrappers,
)
from evaleco_env.apps.cli import main
from evaleco_env.apps.server import bodies, openenv, replies, routes
from evaleco_env.apps.server.asgi import app
from evaleco_env.apps.server.refusals import STATUSES
from evaleco_env.engine.layout import layout_of
from evaleco_env.engine.policy_names import FAMILIES
from evaleco_env.engine.round_record import RoundRecord, Section, Series
from evaleco_env.engine.seat import seats_of
from evaleco_env.evaluation.comparison.experiment import Experiment
from evaleco_env.statistics import estimate
from evaleco_env.studies import GROUPS, STUDIES
from llm_policies.judge.rubric import Rubric
from llm_policies.naming import POLICY_OPTIONS
from llm_policies.parts import NAMED_PARTS
from llm_policies.services.model import MODEL_OPTIONS
from llm_policies.services.vendors import VENDORS
from tests.compatibility.promises import HEADING, REQUIRED, STORED, broken, read_facts, written
from tests.compatibility.sources import PACKAGES, PAGES, ROOT, sources
from training.hyperparameters import Hyperparameters

MODULES = (
    *PACKAGES,
    "evaleco_env.ecosystem_v0",
    "evaleco_env.ecosystem_v1",
    "evaleco_env.engine",
    "evaleco_env.wrappers",
    "llm_policies.services",
)

# Objects that evaleco hands out. Their members are public; their classes' homes and constructors are not.
HANDED_OUT = {
    "parallel_env()": "evaleco_env.envs.parallel:EcosystemParallelEnv",
    "env()": "evaleco_env.envs.parallel:EcosystemAECEnv",
    "batched_env()": "evaleco_env.envs.batched:BatchedEnv",
    "gymnasium.make()": "evaleco_env.envs.single_seat:SeatEnv",
    "gymnasium.make_vec()": "evaleco_env.envs.vector:SeatVectorEnv",
    "make_vec_env()": "training.vec_env:SeatVecEnv",
    "read_run()": "evaleco_env.runs.reader:Run",
    "explanations()": "evaleco_env.runs.reader:Explanation",
    "events()": "evaleco_env.engine.seat:Event",
    "Trace.notes": "evaleco_env.engine.seated_policy:Note",
    "CONDITIONS": "evaleco_env.engine.config.base:Condition",
    "Seat.layout": "evaleco_env.engine.layout:Layout",
    "Seat.briefing": "evaleco_env.games.v0.seats:Briefing",
}
MADE_BY_EVALECO = ("Observations", "RecordedCall", "Reply", "Seat", "Seats", "Trace", "TrainedPolicy", "Turn")

BASES = {
    "RuntimeError": RuntimeError,
    "UserWarning": UserWarning,
    "ValueError": ValueError,
    "tuple": tuple,
    "gymnasium.Env": gymnasium.Env,
    "gymnasium.vector.VectorEnv": gymnasium.vector.VectorEnv,
    "pettingzoo.AECEnv": pettingzoo.AECEnv,
    "pettingzoo.ParallelEnv": pettingzoo.ParallelEnv,
    "VecEnv": VecEnv,
}
UNLISTED_ROUTES = ("/play", "/openapi.json")  # public, but not in the schema
OPERATORS = ("__add__", "__call__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__")
VARIABLE = re.compile(r'"((?:EVALECO|LLM|ANTHROPIC|OPENAI|GEMINI|GOOGLE|OLLAMA)(?:_[A-Z]+)+)"')


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).partition(".")[0] in PACKAGES


def shown(value):
    """A default, as a Python expression. One that is no plain data is `...`."""
    if isinstance(value, enum.Enum):
        return shown(value.value)
    if isinstance(value, PurePath):
        return repr(value.as_posix())
    if isinstance(value, tuple | list):
        inside = ", ".join(map(shown, value))
        return "..." if "..." in inside else f"[{inside}]"
    if value is None or isinstance(value, bool | int | float | str | range):
        return repr(value)
    return "{}" if isinstance(value, Mapping) and not value else "..."


def signature(function, skipped=0):
    parts, last_kind = [], None
    for each in list(inspect.signature(function).parameters.values())[skipped:]:
        if last_kind == each.POSITIONAL_ONLY != each.kind:
            parts.append("/")
        if each.kind == each.KEYWORD_ONLY and last_kind not in (each.KEYWORD_ONLY, each.VAR_POSITIONAL):
            parts.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        parts.append(stars + each.name + ("" if each.default is each.empty else f"={shown(each.default)}"))
        last_kind = each.kind
    return f"({', '.join(parts + ['/'] * (last_kind == inspect.Parameter.POSITIONAL_ONLY))})"


def constructor(cls):
    if issubclass(cls, tuple):
        return signature(cls.__new__, 1)
    own = [vars(base)["__init__"] for base in cls.__mro__ if is_ours(vars(base).get("__init__"))]
    return signature(own[0], 1) if own else "()"


def within(annotation):
    """The type, and all those that it is made of."""
    yield annotation
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is not typing.Literal:
        for each in arguments[:1] if typing.get_origin(annotation) is typing.Annotated else arguments:
            yield from within(each)


def fields(prefix, model):
    """Those of a pydantic model and of the models inside it, with their defaults and choices."""
    for name, field in model.model_fields.items():
        default = REQUIRED if field.is_required() else shown(field.get_default(call_default_factory=True))
        yield f"{prefix}.{name}", f" = {default}"
        for part in within(field.annotation):
            if typing.get_origin(part) is typing.Literal:
                yield from ((f"{prefix}.{name} takes {each}", "") for each in typing.get_args(part))
            elif typing.get_origin(part) is None and inspect.isclass(part) and issubclass(part, BaseModel):
                yield from fields(f"{prefix}.{name}", part)


@cache
def classes_in(module):
    return {each.name: each for each in ast.parse(sources()[module]).body if isinstance(each, ast.ClassDef)}


def attributes(cls):
    """Those that a class declares, or sets on `self`."""
    tree = classes_in(cls.__module__)[cls.__name__]
    yield from (each.target.id for each in tree.body if isinstance(each, ast.AnnAssign))
    for statement in (each for each in tree.body if isinstance(each, ast.Assign)):
        yield from (each.id for each in statement.targets if isinstance(each, ast.Name))
    for node in ast.walk(tree):
        is_set = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if is_set and getattr(node.value, "id", None) == "self":
            yield node.attr


def members(prefix, cls):
    own = [base for base in reversed(cls.__mro__) if is_ours(base)]
    found = {}
    for base in own:
        found |= dict.fromkeys(attributes(base), "")
        for name, member in list(vars(base).items()):
            function = member.__func__ if type(member) in (classmethod, staticmethod) else member
            if isinstance(member, property | cached_property):
                found[name] = " = writable" if getattr(member, "fset", None) else ""
            elif isinstance(function, types.FunctionType) and is_ours(function):
                found[name] = signature(function, not isinstance(member, staticmethod))
    hidden = {"model_config"}
    if issubclass(cls, BaseModel):
        hidden |= cls.model_fields.keys()
        yield from fields(prefix, cls)
    for name, detail in found.items():
        if name not in hidden and (name in OPERATORS or not name.startswith("_")):
            yield f"{prefix}.{name}", detail
    exported = {each.__name__: each for each in exports().values() if inspect.isclass(each)}
    bases = (name for name, base in (BASES | exported).items() if base in cls.__mro__[1:])
    yield from ((f"{prefix} extends {name}", "") for name in bases)


@cache
def exports():
    modules = map(import_module, MODULES)
    return {f"{each.__name__}.{name}": getattr(each, name) for each in modules for name in each.__all__}


def python_names():
    homes = {}
    for name, thing in exports().items():
        if isinstance(thing, wrappers.ConditionWrapper):
            yield name, f" = {thing.condition}"
        elif not callable(thing) or not is_ours(thing):
            yield name, ""
        elif homes.setdefault(thing, name) != name:
            yield name, f" = {homes[thing]}"
        elif not inspect.isclass(thing):
            yield name, signature(thing)
        else:
            has_own = (
                not issubclass(thing, BaseException | BaseModel) and thing.__name__ not in MADE_BY_EVALECO
            )
            yield name, constructor(thing) if has_own else ""
            yield from members(name, thing)


def names_in_other_modules():
    yield from ((f"evaleco_env.plugins.{name}", "") for name in plugins.POLICY_PACKAGES)
    yield "evaleco_env.statistics.estimate", signature(estimate)
    for cls in (RoundRecord, Section, Series):
        yield f"evaleco_env.engine.round_record.{cls.__name__}", constructor(cls)


def objects_handed_out():
    for origin, entry_point in HANDED_OUT.items():
        yield from members(f"<from {origin.removesuffix('()')}>", plugins.load(entry_point))


def environments():
    for name, spec in gymnasium.registry.items():
        if name.startswith("EvalEco/"):
            yield f"id {name}", ""
            yield from ((f"id {name} {key}", f" = {shown(value)}") for key, value in spec.kwargs.items())
            yield f"id {name} in make", constructor(plugins.load(spec.entry_point))
            yield f"id {name} in make_vec", constructor(plugins.load(spec.vector_entry_point))
    for game in (ecosystem_v0.GAME, ecosystem_v1.GAME):
        yield f"id EvalEco/{game.name}-v{game.version}", ""
        yield from ((f"{game.id} {name}", detail) for name, detail in of_a_game(game))


def of_a_game(game):
    config = make_config("+".join(game.seated_by.values()) or "baseline", game=game)
    layout = layout_of(game, game.sizes(config), frozenset(game.extras.fields if game.extras else ()))
    listed = {
        "agent": seats_of(config),
        **{f"observation {view}": layout.views[view].slices for view in (*game.actions, "state")},
        **{f"action {role}": slices for role, slices in layout.action_slices.items()},
        **{f"info {role}": keys for role, keys in game.logged.items()},
        **{f"reward of {role}": named for role, named in game.rewards.items()},
        "condition": [*game.conditions, *game.spellings],
        "quantity": game.quantities,
        "task": game.tasks,
    }
    yield from ((f"{kind} {name}", "") for kind, named in listed.items() for name in named)
    yield from (
        (f"policy {name}", constructor(policy) if inspect.isclass(policy) else "")
        for name, policy in game.policies.items()
    )


def names():
    listed = {
        "measure": MEASURES,
        "policy": [f"{family}:..." for family in FAMILIES],
        "llm option": [*POLICY_OPTIONS, *MODEL_OPTIONS],
        "llm vendor": VENDORS,
        **{f"llm option {part} takes": named for part, named in NAMED_PARTS.items()},
        "study": [*STUDIES, *GROUPS],
    }
    yield from ((f"{kind} {name}", "") for kind, named in listed.items() for name in named)
    yield from ((f"policy {name}", constructor(policy)) for name, policy in NAMED_POLICIES.items())
    for prefix, model in {
        "hyperparameters": Hyperparameters,
        "experiment": Experiment,
        "rubric": Rubric,
    }.items():
        yield prefix, ""
        yield from fields(prefix, model)
    yield from ((f"variable {name}", "") for code in sources().values() for name in VARIABLE.findall(code))


def flags(prefix, command):
    yield prefix, ""
    positions = iter(range(1, len(command.params) + 1))
    for each in command.params:
        default = REQUIRED if each.required else shown(each.default)
        if each.param_type_name == "argument":
            yield f"{prefix} argument_{next(positions)}", f" = {'several, ' * (each.nargs == -1)}{default}"
            continue
        kind = "switch, " * each.is_flag + "repeatable, " * each.multiple
        yield from (
            (f"{prefix} {flag}", f" = {kind}{default}") for flag in (*each.opts, *each.secondary_opts)
        )


def commands():
    group = typer.main.get_command(main.app)
    yield from flags("evaleco", group)
    for name in main.COMMANDS:
        yield from flags(f"evaleco {name}", group.get_command(None, name))


def reply_keys(prefix, shape):
    yield from ((f"{prefix}.{key}", "") for key in typing.get_type_hints(shape))


def server():
    """The schema says which routes are served, and a route's own function what it takes."""
    declared = [*routes.router.routes, *openenv.router.routes]
    endpoints = {(method, each.path): each for each in declared for method in getattr(each, "methods", ())}
    for path, operations in app.openapi()["paths"].items():
        for method, operation in operations.items():
            name, route = f"{method.upper()} {path}", endpoints[method.upper(), path]
            yield name, ""
            for each in operation.get("parameters", ()):
                default = REQUIRED if each["required"] else shown(each["schema"].get("default"))
                yield f"{name} {each['in']}_{each['name']}", f" = {default}"
            if body := inspect.signature(route.endpoint).parameters.get("body"):
                (model,) = (each for each in within(body.annotation) if hasattr(each, "model_fields"))
                yield f"{name} body", f" = {REQUIRED if body.default is body.empty else None}"
                yield from fields(f"{name} body", model)
            if route.response_model:
                yield from reply_keys(f"{name} reply", route.response_model)
    yield from (
        (f"GET {each.path}", "") for each in app.routes if getattr(each, "path", "") in UNLISTED_ROUTES
    )
    for socket in (f"WEBSOCKET {each.path}" for each in declared if not hasattr(each, "methods")):
        yield from ((f"{socket} {kind}", "") for kind in openenv.MESSAGE_TYPES)
        yield from fields(f"{socket} reset", bodies.ResetBody)
    yield from reply_keys("reply.observation", replies.Observation)
    yield from reply_keys("reply.error", replies.Error)
    yield from ((f"error {code}", f" = {status}") for code, status in STATUSES.items())


SECTIONS = {
    "Python names": python_names,
    "Names in other modules": names_in_other_modules,
    "Objects that evaleco hands out": objects_handed_out,
    "Environments": environments,
    "Names in arguments, files and the environment": names,
    "Commands": commands,
    "Routes": server,
}


@cache
def shown_words():
    """Those in the code, tables and examples of the docs."""
    pages = {page: page.read_text("utf-8") for page in PAGES}
    code = [each for text in pages.values() for each in re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL)]
    for text in (text for page, text in pages.items() if page.stem.startswith("reference")):
        code += re.findall(r"(?<=\| )[\w.]+(?= )", text)  # the names that begin its tables' cells
    code += [path.read_text("utf-8") for path in (ROOT / "examples").glob("*.*")]
    return set(re.findall(r"\w+", text := "\n".join(code))) | set(re.findall(r"(?<!\w)--?[\w-]+", text))


@cache
def pinned():
    return read_facts(STORED.read_text("utf-8"))


def is_shown(fact):
    """Whether the docs show its last word, or once did. What goes with a name, like an argument, counts."""
    name, detail = fact
    if name in pinned():
        return True
    word = re.split(r"[ ./:]+", name.rstrip(".:"))[-1].strip("{}")
    is_wrapper = name.startswith("evaleco_env.wrappers.") and detail.removeprefix(" = ") in shown_words()
    is_implied = word in OPERATORS or re.match(r"(argument|query|path)_|\S+-v\d", word) or " extends " in name
    return word in shown_words() or is_wrapper or bool(is_implied)


@cache
def sections():
    return {title: dict(sorted(filter(is_shown, section()))) for title, section in SECTIONS.items()}


def current_facts():
    return {name: detail for section in sections().values() for name, detail in section.items()}


if __name__ == "__main__":
    if "--breaking" not in sys.argv and (breaks := broken(pinned(), current_facts())):
        raise SystemExit("\n".join(["Nothing was recorded, since these break users' programs:", *breaks]))
    STORED.write_text(HEADING + written(sections()), "utf-8", newline="\n")
