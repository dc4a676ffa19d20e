"""The four files that describe a tree of runs: registry, manifest, README and datasheet.

runs.jsonl has a line for each run: its game, bucket, mode, model, condition, variant, seed, path, policies,
mechanisms, assumptions, last-round figures and usage, with `complete`, `valid` and `summary_agrees`.
manifest.json has totals, versions, and the incomplete, invalid, disagreeing and skipped folders.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from evaleco_env.engine.registry import get_game
from evaleco_env.engine.round_record import Json
from evaleco_env.format_versions import require_known_version
from evaleco_env.runs.metrics import FINAL_FIGURES
from evaleco_env.runs.registry import REGISTRY_VERSION, Registry
from evaleco_env.storage.folders import Earlier, Kind, Output
from evaleco_env.storage.tables import escaped
from evaleco_env.text_files import write_text
from evaleco_env.version import __version__

GENERATOR = "evaleco index"
REGISTRY, MANIFEST = "runs.jsonl", "manifest.json"
PAGES = {"README.md": "registry_readme.md.j2", "DATASHEET.md": "registry_datasheet.md.j2"}
MOST_SEED_RANGES = 12

_SEAL = "<!-- Written by evaleco index, which leaves this file alone once it is edited. {} -->\n"


def _earlier(folder: Path, manifest: Json) -> Earlier | None:
    if (folder / MANIFEST).exists() and "registry_version" not in manifest:
        return None
    own = [page for page in PAGES if _is_sealed(folder / page)]
    with suppress(OSError, json.JSONDecodeError, UnicodeError, LookupError, TypeError):
        with (folder / REGISTRY).open("rb") as lines:
            version = json.loads(lines.readline())["registry_version"]
        require_known_version(folder / REGISTRY, version, REGISTRY_VERSION)
        own.append(REGISTRY)
    return Earlier(own, manifest) if own or manifest else None


def index_output(folder: Path) -> Output:
    """The identity of what it finds there is that index's whole manifest."""
    kind = Kind("index", MANIFEST, REGISTRY_VERSION, _earlier, version_key="registry_version")
    return Output(folder, kind, [REGISTRY], overwrite=True)


def make_manifest(registry: Registry, name: str, licence: str | None, repository: str | None) -> Json:
    entries = registry.entries
    tiers = {tier: list(group) for tier, group in groupby(entries, lambda entry: entry["tier"])}
    return {
        "name": name,
        "huggingface_repo": repository,
        "license": licence,
        "generated_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "n_runs_total": len(entries),
        "n_runs_by_tier": {tier: len(group) for tier, group in tiers.items()},
        "n_runs_by_tier_mode": {tier: Counter(e["mode"] for e in group) for tier, group in tiers.items()},
        "modes_present": _distinct(entries, "mode"),
        "llm_models_present": _distinct((e for e in entries if e["model"] != e["mode"]), "model"),
        "conditions_by_tier": {tier: _distinct(group, "condition") for tier, group in tiers.items()},
        "evaluation_lag_canonical": get_game().config.model_fields["evaluation_lag"].default,
        "evaluation_lags_present": _distinct(entries, "evaluation_lag"),
        "git_commits_present": _distinct(entries, "git_commit"),
        "env_versions_present": _distinct(entries, "env_version"),
        "incomplete_runs": [e["path"] for e in entries if not e["complete"]],
        "invalid_runs": [e["path"] for e in entries if not e["valid"]],
        "runs_with_disagreeing_summary": [e["path"] for e in entries if e["summary_disagreements"]],
        "skipped": [skipped._asdict() for skipped in registry.skipped],
        "generator": f"{GENERATOR} {__version__}",
        "registry_version": REGISTRY_VERSION,
    }


def _distinct(entries: Iterable[Json], key: str) -> list[Any]:
    return sorted({entry[key] for entry in entries} - {None, ""})


def write_index(output: Output, registry: Registry, manifest: Json) -> list[str]:
    """Write the four files. Returns the pages that were left alone, because the user wrote or edited them."""
    texts = {
        REGISTRY: "".join(json.dumps(entry) + "\n" for entry in registry.entries),
        MANIFEST: json.dumps(manifest, indent=2) + "\n",
    }
    with output.draft() as draft:
        pages = (output.path / page for page in PAGES)
        kept = [page.name for page in pages if os.path.lexists(page) and not _is_sealed(page)]
        texts |= {
            page: _sealed(_render(PAGES[page], registry, manifest)) for page in PAGES if page not in kept
        }
        for name, text in texts.items():
            write_text(draft / name, text)
    return kept


def _sealed(page: str) -> str:
    return _SEAL.format(sha256(page.encode()).hexdigest()[:16]) + page


def _is_sealed(path: Path) -> bool:
    text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    return text == _sealed(text.partition("\n")[2])


def _seed_ranges(seeds: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(set(seeds))), lambda pair: pair[1] - pair[0])
    spans = [[seed for _, seed in pairs] for _, pairs in runs]
    words = [f"{span[0]}–{span[-1]}" if span[1:] else str(span[0]) for span in spans]
    return ", ".join(words[:MOST_SEED_RANGES]) + (", …" if words[MOST_SEED_RANGES:] else "")


def _render(template: str, registry: Registry, manifest: Json) -> str:
    cells: dict[tuple[str, str, str], list[Json]] = {}
    for entry in registry.entries:
        cells.setdefault((entry["bucket"], entry["model"], entry["variant"]), []).append(entry)
    environment = Environment(
        finalize=escaped, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["seed_ranges"] = _seed_ranges
    source = files(__package__).joinpath(template).read_text(encoding="utf-8")
    return environment.from_string(source).render(
        manifest=manifest,
        entries=registry.entries,
        cells=sorted(cells.items()),
        figures=FINAL_FIGURES,
        dates=sorted({created[:10] for created in _distinct(registry.entries, "created_at")}),
        lengths=_distinct(registry.entries, "n_rounds"),
    )
