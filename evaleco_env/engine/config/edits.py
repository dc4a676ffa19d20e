"""Applying a description of what differs to a whole config. docs/worlds.md gives the forms."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.config.frozen import Frozen, model_in
from evaleco_env.engine.config.plain_data import require_plain
from evaleco_env.engine.registry import game_of, games, refuse_others
from evaleco_env.errors import ConfigError, require_name, unknown_name

MOST_EDITS = 500  # of one list or table; far above any list's own limit, which is checked afterwards

_NOT_SETTINGS = {
    "seed": "give it to reset(), rollout(seeds=...), --seed or --seeds",
    "copy": 'returns are always copies here, and vectorization_mode="sync" takes it in vector_kwargs',
    "N": "it is MPE2's; change the roster with providers=[...]",
    "local_ratio": "it is MPE2's; mix own and shared rewards with reward=FUNCTION",
    "dynamic_rescaling": "it is MPE2's, and pictures here have one scale",
    "mechanisms": "give them as the mechanisms argument, in a task, or with --mechanism",
    "condition": "give it as the condition argument, or with --condition",
}
_OF_A_WORLD = ("condition", "config", "game", "mechanisms", "task")
AnyConfig = TypeVar("AnyConfig", bound=GameConfig)
Entry = dict[Any, Any]
_STATED = object()  # under this key an entry holds the fields that were chosen, not inherited


@cache
def lists_of(model: type[Frozen]) -> dict[str, type[Frozen]]:
    """The settings that are lists of named entries, and the models of those."""
    found = {key: model_in(field.annotation) for key, field in model.model_fields.items()}
    return {key: entry for key, entry in found.items() if entry}


def setting_of(key: str, model: type[GameConfig]) -> str:
    """The field that a key such as `Rounds` or `providers.Apex AI.cost_advantage` changes."""
    field = spelling(key.partition(".")[0], [*model.model_fields, *model.synonyms])
    return model.synonyms.get(field, field)


def names_a_setting(key: object) -> bool:
    """Whether the key, in any spelling, says what world is played in some game. `condition` does."""
    return isinstance(key, str) and any(
        _folded(setting_of(key, game.config)) in (*game.config.model_fields, *_OF_A_WORLD) for game in games()
    )


def value_of(config: GameConfig, key: str) -> Any:
    """What a key, spelt in any way that `edit` takes, holds in a config, as JSON's types."""
    field, path = require_setting(key, type(config)), key.partition(".")[2]
    value = config.model_dump(mode="json", include={field})[field]
    if path:
        axes = lists_of(type(config))[field].axes
        ((name, edits),) = _nested(key, path, value, None).items()
        ((setting, parts),) = edits.items()
        entry = next(each for each in value if each["name"] == name)
        value = entry.get(setting := spelling(setting, entry))
        for part in parts or ():
            levels = dict(zip(axes[setting], value, strict=True)) if setting in axes else value
            value = levels[spelling(part, levels)]
    return value


def require_setting(key: str, model: type[GameConfig]) -> str:
    """The field that it changes."""
    field = setting_of(key, model)
    if field in _NOT_SETTINGS:
        raise ConfigError(f"{key!r} is not a setting of the world: {_NOT_SETTINGS[field]}.")
    if field not in model.model_fields:
        refuse_others(game_of(model), "setting", field, lambda game: game.config.model_fields)
        require_name("setting", field, model.model_fields)
    return field


def edit(config: AnyConfig, changes: Mapping[str, Any]) -> AnyConfig:
    model, lists = type(config), lists_of(type(config))
    values: dict[str, Any] = {}
    given: dict[tuple[str, str], str] = {}
    require_plain(changes, "This world", MOST_EDITS)
    for key, value in changes.items():
        field, (_, dot, path) = require_setting(str(key), model), str(key).partition(".")
        if earlier := given.get((field, _folded(path))):
            raise ConfigError(f"{earlier!r} and {key!r} both set {field}{dot}{path}; keep one.")
        given[field, _folded(path)] = given[field, ""] = key
        if field in lists:
            entries = values.get(
                field, [{**dict(each), _STATED: each.stated} for each in getattr(config, field)]
            )
            edits = _nested(key, path, entries, value) if dot else value
            values[field] = _edit_list(field, lists[field], entries, edits)
        elif dot:
            raise ConfigError(f"{key!r}: {field} is a single setting, with no parts.")
        else:
            values[field] = value
    for field in lists.keys() & values.keys():
        values[field] = _validated(field, lists[field], values[field])
    is_dump = model.model_fields.keys() <= values.keys()
    return config.edited(values).stating(() if is_dump else {*config.stated, *(field for field, _ in given)})


def spelling(name: Any, known: Iterable[str]) -> Any:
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


def _edit_list(field: str, kind: type[Frozen], entries: list[Entry], changes: Any) -> list[Entry]:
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
            name = spelling(given_name, known)
            entry = _fields(field, kind, name, stated)
            if _is_removal(field, name, entry, known):
                edited.pop(name, None)
            else:
                edited[name] = _inherit(field, kind, name, entry, known | edited, merge_tables=True)
        return list(edited.values())
    listed: list[Entry] = []
    for place, stated in enumerate(changes):
        entry = _fields(field, kind, place, {"name": stated} if isinstance(stated, str) else stated)
        name = entry["name"] if isinstance(stated, Frozen) else spelling(entry["name"], known)
        if "like" not in entry and field == "shocks" and any(each["name"] == name for each in listed):
            del known[name]  # shocks may share a name, and the second is no copy of the first
        listed.append(_inherit(field, kind, name, entry | {"name": name}, known, merge_tables=False))
        known[name] = listed[-1]
    return listed


def _fields(field: str, kind: type[Frozen], where: Any, stated: Any) -> Entry:
    if not isinstance(stated, Mapping | Frozen):
        raise ConfigError(f"{field}[{where!r}]: expected a table of settings, not {type(stated).__name__}.")
    keys = [*kind.model_fields, "like", "remove"]
    _require_once(f"{field}[{where!r}]", dict(stated))
    entry = {spelling(key, keys): value for key, value in dict(stated).items()}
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


def _inherit(
    field: str, kind: type[Frozen], name: str, entry: Entry, known: Mapping[str, Entry], merge_tables: bool
) -> Entry:
    """An entry takes what it leaves out from the one it is `like`, or else from the one of its name."""
    if "remove" in entry:
        raise ConfigError(f"{field}[{name!r}]: a list is the whole list; to remove an entry, leave it out.")
    model = spelling(entry.pop("like", name), known)
    if model != name and (not isinstance(model, str) or model not in known):
        raise ConfigError(f"{field}[{name!r}].like: {unknown_name('name', model, known)}")
    if model not in known and _lacks_required(kind, entry) and get_close_matches(str(name), known):
        raise ConfigError(
            f"{field}: {unknown_name('name', name, known)} A new entry needs more settings, or `like`."
        )
    inherited = {**known.get(model, {}), "name": name}
    inherited[_STATED] = {*entry, *(inherited.get(_STATED, ()) if model == name else ())}
    for key, value in entry.items():
        before = inherited.get(key)
        if key in kind.axes and isinstance(before, tuple | list):
            before = dict(zip(kind.axes[key], before, strict=False))
        if isinstance(value, Mapping) and isinstance(before, Mapping) and (merge_tables or key in kind.axes):
            _require_once(f"{field}[{name!r}].{key}", value)
            parts = _by_folded(before)
            value = {**before, **{parts.get(_folded(part), part): level for part, level in value.items()}}
            require_plain(value, f"{field}[{name!r}].{key}", MOST_EDITS)
        inherited[key] = value
    return inherited


def _lacks_required(kind: type[Frozen], entry: Entry) -> bool:
    fields = kind.model_fields
    return any(each.is_required() and key not in entry and key != "name" for key, each in fields.items())


def _validated(field: str, kind: type[Frozen], entries: list[Entry]) -> tuple[Any, ...]:
    models = []
    for entry in entries:
        try:
            stated = entry.pop(_STATED)
            models.append(kind(**{str(key): value for key, value in entry.items()}).stating(stated))
        except ConfigError as error:
            raise ConfigError(f"In {field}[{entry['name']!r:.90}]: {error}") from None
    return tuple(models)
