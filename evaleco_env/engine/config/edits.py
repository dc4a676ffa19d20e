"""Applying a description of what differs to a whole config. docs/worlds.md gives the forms."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import TypeAdapter, ValidationError

from evaleco_env.engine.config.frozen import Frozen
from evaleco_env.engine.config.plain_data import require_plain
from evaleco_env.errors import ConfigError, require_name, unknown_name
from evaleco_env.games.common.actors import Archetype, Benchmark, Funder, Profile, Provider, Shock
from evaleco_env.games.common.terms import AREAS, DIMENSIONS
from evaleco_env.games.v0.config.schema import Config

LISTS: Mapping[str, type[Frozen]] = {
    "providers": Provider,
    "benchmarks": Benchmark,
    "profiles": Profile,
    "archetypes": Archetype,
    "funders": Funder,
    "shocks": Shock,
}
SYNONYMS = {"segments": "profiles", "n_rounds": "rounds"}
OPENING_COUNT = 4  # of a new pool, unless the openers are named
MOST_EDITS = 500  # of one list or table; far above any list's own limit, which is checked afterwards

_NOT_SETTINGS = {
    "seed": "give it to reset(), rollout(seeds=...), --seed or --seeds",
    "condition": "give it as the condition argument, or with --condition",
}
_AXES = {"portfolio": AREAS} | dict.fromkeys(("capability", "weights", "holdout_anchor", "needs"), DIMENSIONS)
Entry = dict[Any, Any]
_STATED = object()  # under this key an entry holds the fields that were chosen, not inherited


def setting_of(key: str) -> str:
    """The field of `Config` that a key such as `Rounds` or `providers.Apex AI.cost_advantage` changes."""
    field = _spelling(key.partition(".")[0], [*Config.model_fields, *SYNONYMS])
    return SYNONYMS.get(field, field)


def names_a_setting(key: object) -> bool:
    """Whether the key, in any spelling, says what world is played. `condition` and `config` do."""
    return isinstance(key, str) and _folded(setting_of(key)) in (*Config.model_fields, "condition", "config")


def value_of(config: Config, key: str) -> Any:
    """What a key, spelt in any way that `edit` takes, holds in a config, as JSON's types."""
    require_setting(key)
    field, path = setting_of(key), key.partition(".")[2]
    value = config.model_dump(mode="json", include={field})[field]
    if path:
        ((name, edits),) = _nested(key, path, value, None).items()
        ((setting, parts),) = edits.items()
        entry = next(each for each in value if each["name"] == name)
        value = entry.get(setting := _spelling(setting, entry))
        for part in parts or ():
            levels = dict(zip(_AXES[setting], value, strict=True)) if setting in _AXES else value
            value = levels[_spelling(part, levels)]
    return value


def require_setting(key: str) -> None:
    field = setting_of(key)
    if field in _NOT_SETTINGS:
        raise ConfigError(f"{key!r} is not a setting of the world: {_NOT_SETTINGS[field]}.")
    require_name("setting", field, Config.model_fields)


def edit(config: Config, changes: Mapping[str, Any]) -> Config:
    values: dict[str, Any] = {}
    given: dict[tuple[str, str], str] = {}
    require_plain(changes, "This world", MOST_EDITS)
    for key, value in changes.items():
        field, (_, dot, path) = setting_of(str(key)), str(key).partition(".")
        require_setting(str(key))
        if earlier := given.get((field, _folded(path))):
            raise ConfigError(f"{earlier!r} and {key!r} both set {field}{dot}{path}; keep one.")
        given[field, _folded(path)] = given[field, ""] = key
        if field in LISTS:
            entries = values.get(
                field, [{**dict(each), _STATED: each.stated} for each in getattr(config, field)]
            )
            values[field] = _edit_list(field, entries, _nested(key, path, entries, value) if dot else value)
        elif dot:
            raise ConfigError(f"{key!r}: {field} is a single setting, with no parts.")
        else:
            values[field] = value
    for field in LISTS.keys() & values.keys():
        values[field] = _validated(field, values[field])
    if "benchmarks" in values:
        values["benchmarks"] = tuple(_following_its_weights(each, config) for each in values["benchmarks"])
    edited = config.replace(**(_following_the_pool(config, values) | values))
    _require_tagged(edited, config)
    is_dump = Config.model_fields.keys() <= values.keys()
    return edited.stating(() if is_dump else {*config.stated, *map(setting_of, changes)})


def _require_tagged(edited: Config, before: Config) -> None:
    """A new preference for a word that no benchmark is tagged with would silently count for nothing."""
    known = {word for profile in before.profiles for word in profile.benchmark_preferences}
    tags = [tag.lower() for benchmark in edited.benchmarks for tag in benchmark.tags or [benchmark.name]]
    all_tags = " ".join(tags)
    for profile in edited.profiles:
        for word in profile.benchmark_preferences.keys() - known:
            if word.lower() not in all_tags:
                problem = unknown_name("benchmark tag", word, dict.fromkeys(tags))
                raise ConfigError(f"In the benchmark_preferences of {profile.name!r}: {problem}")


def _spelling(name: Any, known: Iterable[str]) -> Any:
    """The known name that differs from this one only in letter case or spacing, if there is one."""
    names = list(known)
    if not isinstance(name, str) or name in names:
        return name
    return _by_folded(names).get(_folded(name), name)


def _by_folded(names: Iterable[str]) -> dict[str, str]:
    return {_folded(name): name for name in reversed(list(names))}


def _folded(name: Any) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def _require_once(where: str, names: Iterable[Any]) -> None:
    """Of two spellings of one name, the second would silently undo the first."""
    for name, count in Counter(map(_folded, names)).items():
        if count > 1:
            raise ConfigError(f"{where}: {name!r} appears twice; letter case does not count.")


def _nested(key: str, path: str, entries: list[Entry], value: Any) -> dict[str, Any]:
    """`Apex AI.capability.safety` and a value, as a table of edits. A name may itself hold dots."""
    names = sorted((entry["name"] for entry in entries), key=len, reverse=True)
    name = next((each for each in names if path.casefold().startswith(f"{each.casefold()}.")), None)
    if name is None:
        raise ConfigError(
            f"{key!r}: expected list.name.setting. {unknown_name('name', path.partition('.')[0], names)}"
        )
    setting, _, part = path[len(name) + 1 :].partition(".")
    return {name: {setting: {part: value} if part else value}}


def _edit_list(field: str, entries: list[Entry], changes: Any) -> list[Entry]:
    """A table edits, adds and removes entries by name. A list is the whole list."""
    if not isinstance(changes, Mapping | list | tuple):
        raise ConfigError(f"{field}: expected a list of entries, or a table of them by name.")
    known = {entry["name"]: entry for entry in entries}
    if isinstance(changes, Mapping):
        _require_once(field, changes)
        if len(known) < len(entries):
            raise ConfigError(f"{field}: two entries share a name, so give the whole list.")
        edited = dict(known)
        for given_name, stated in changes.items():
            name = _spelling(given_name, known)
            entry = _fields(field, name, stated)
            if _is_removal(field, name, entry, known):
                edited.pop(name, None)
            else:
                edited[name] = _inherit(field, name, entry, known | edited, merge_tables=True)
        return list(edited.values())
    listed: list[Entry] = []
    for place, stated in enumerate(changes):
        entry = _fields(field, place, {"name": stated} if isinstance(stated, str) else stated)
        name = entry["name"] if isinstance(stated, Frozen) else _spelling(entry["name"], known)
        if "like" not in entry and field == "shocks" and any(each["name"] == name for each in listed):
            del known[name]  # shocks may share a name, and the second is no copy of the first
        listed.append(_inherit(field, name, entry | {"name": name}, known, merge_tables=False))
        known[name] = listed[-1]
    return listed


def _fields(field: str, where: Any, stated: Any) -> Entry:
    if not isinstance(stated, Mapping | Frozen):
        raise ConfigError(f"{field}[{where!r}]: expected a table of settings, not {type(stated).__name__}.")
    keys = [*LISTS[field].model_fields, "like", "remove"]
    _require_once(f"{field}[{where!r}]", dict(stated))
    entry = {_spelling(key, keys): value for key, value in dict(stated).items()}
    if isinstance(stated, Frozen):
        entry[_STATED] = stated.stated
    if not isinstance(entry.get("name", where if isinstance(where, str) else None), str):
        raise ConfigError(f"{field}[{where!r}]: every entry needs a name, as text.")
    return entry


def _is_removal(field: str, name: str, entry: Entry, known: Mapping[str, Entry]) -> bool:
    try:
        removes = TypeAdapter(bool).validate_python(entry.pop("remove", False))
    except ValidationError:
        raise ConfigError(f"{field}[{name!r}].remove: expected true or false.") from None
    if removes and name not in known:
        raise ConfigError(f"{field}: {unknown_name('name', name, known)}")
    if removes and entry:
        raise ConfigError(f"{field}[{name!r}]: it is removed, so {', '.join(entry)} would do nothing.")
    return removes


def _inherit(field: str, name: str, entry: Entry, known: Mapping[str, Entry], merge_tables: bool) -> Entry:
    """An entry takes what it leaves out from the one it is `like`, or else from the one of its name."""
    if "remove" in entry:
        raise ConfigError(f"{field}[{name!r}]: a list is the whole list; to remove an entry, leave it out.")
    model = _spelling(entry.pop("like", name), known)
    if model != name and (not isinstance(model, str) or model not in known):
        raise ConfigError(f"{field}[{name!r}].like: {unknown_name('name', model, known)}")
    if model not in known and _lacks_required(field, entry) and get_close_matches(str(name), known):
        raise ConfigError(
            f"{field}: {unknown_name('name', name, known)} A new entry needs more settings, or `like`."
        )
    inherited = {**known.get(model, {}), "name": name}
    inherited[_STATED] = {*entry, *(inherited.get(_STATED, ()) if model == name else ())}
    for key, value in entry.items():
        before = inherited.get(key)
        if key in _AXES and isinstance(before, tuple | list):
            before = dict(zip(_AXES[key], before, strict=False))
        if isinstance(value, Mapping) and isinstance(before, Mapping) and (merge_tables or key in _AXES):
            _require_once(f"{field}[{name!r}].{key}", value)
            parts = _by_folded(before)
            value = {**before, **{parts.get(_folded(part), part): level for part, level in value.items()}}
            require_plain(value, f"{field}[{name!r}].{key}", MOST_EDITS)
        inherited[key] = value
    return inherited


def _lacks_required(field: str, entry: Entry) -> bool:
    fields = LISTS[field].model_fields
    return any(each.is_required() and key not in entry and key != "name" for key, each in fields.items())


def _validated(field: str, entries: list[Entry]) -> tuple[Any, ...]:
    models = []
    for entry in entries:
        try:
            stated = entry.pop(_STATED)
            models.append(LISTS[field](**{str(key): value for key, value in entry.items()}).stating(stated))
        except ConfigError as error:
            raise ConfigError(f"In {field}[{entry['name']!r:.90}]: {error}") from None
    return tuple(models)


def _following_its_weights(benchmark: Benchmark, before: Config) -> Benchmark:
    """A holdout is scored on its anchor, so an inherited one would leave new weights unscored."""
    if "weights" not in benchmark.stated or "holdout_anchor" in benchmark.stated:
        return benchmark
    if (benchmark.weights, benchmark.holdout_anchor) in [
        (b.weights, b.holdout_anchor) for b in before.benchmarks
    ]:
        return benchmark
    return benchmark.replace(holdout_anchor=None).stating(benchmark.stated)


def _following_the_pool(config: Config, values: dict[str, Any]) -> dict[str, Any]:
    """The schedule for an edited pool, where it was not stated. It also drops focus on removed benchmarks."""
    before = [benchmark.name for benchmark in config.benchmarks]
    pool = [benchmark.name for benchmark in values.get("benchmarks", config.benchmarks)]
    for key in ("opening_benchmarks", "benchmark_sequence"):
        if isinstance(values.get(key), list | tuple):
            values[key] = [_spelling(name, pool) for name in values[key]]
        elif key in values:
            return {}  # the schema will say what is wrong
    if removed := set(before) - set(pool):
        values["providers"] = tuple(
            each.replace(
                focus={name: level for name, level in each.focus.items() if name not in removed}
            ).stating(each.stated)
            for each in values.get("providers", config.providers)
        )
    candidates = [name for name in pool if name not in values.get("benchmark_sequence", ())]
    kept = [name for name in config.opening_benchmarks if name in candidates]
    opening = values.get("opening_benchmarks", kept or candidates[:OPENING_COUNT])
    added = [name for name in pool if name not in before]
    queue = [name for name in (*config.benchmark_sequence, *added) if name in pool and name not in opening]
    return {"opening_benchmarks": opening, "benchmark_sequence": queue}
