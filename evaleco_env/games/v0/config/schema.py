"""`Config`: everything that defines a world, apart from the seed and who plays."""

from typing import Any, Self

from pydantic import model_validator

from evaleco_env.engine.config.edits import spelling
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.actor_settings import require_distinct, require_known
from evaleco_env.games.v0.config.settings import WorldSettings
from evaleco_env.games.v0.mechanisms import StudySettings, declared

OPENING_COUNT = 4  # of a new pool, unless the openers are named


class Config(StudySettings, WorldSettings):
    """A world. `Config()` is the paper's `baseline`; `replace` makes a changed copy."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        scheduled = self.opening_benchmarks + self.benchmark_sequence
        require_distinct("opening_benchmarks and benchmark_sequence", scheduled)
        pool = [benchmark.name for benchmark in self.benchmarks]
        require_known("opening_benchmarks", "benchmark", self.opening_benchmarks, pool)
        require_known("benchmark_sequence", "benchmark", self.benchmark_sequence, pool)
        for provider in self.providers:
            require_known(f"the focus of {provider.name!r}", "benchmark", provider.focus, pool)
        return self

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if len(self.opening_benchmarks) > self.max_benchmarks and not self.single_benchmark:
            raise ValueError(
                f"max_benchmarks is {self.max_benchmarks}, fewer than the "
                f"{len(self.opening_benchmarks)} opening_benchmarks."
            )
        if self.evaluator_mode != "fixed_sequence" and self.privacy not in ("public_only", "baseline"):
            raise ValueError(
                f"evaluator_mode {self.evaluator_mode!r} makes every benchmark public, "
                f"so it cannot be combined with the privacy level {self.privacy!r}."
            )
        if self.aligned_benchmarks and self.misaligned_benchmarks:
            raise ValueError("aligned_benchmarks and misaligned_benchmarks cannot both be on.")
        if self.shuffle_weights and (self.aligned_benchmarks or self.misaligned_benchmarks):
            raise ValueError("shuffle_weights would undo aligned_benchmarks or misaligned_benchmarks.")
        if not self.enable_open_source and sum(not provider.open_source for provider in self.providers) < 2:
            raise ValueError("without its open-source providers this world has fewer than 2 providers.")
        return self

    def edited(self, values: dict[str, Any]) -> Self:
        return super().edited(_following_the_pool(self, values) | values)

    def require_complete(self) -> None:
        for name, needed in declared("requires").items():
            if getattr(self, name) != Config.model_fields[name].default and not getattr(self, needed):
                raise ConfigError(f"{name} does nothing unless {needed} is on.")
        if (
            self.evaluator_mode != "fixed_sequence"
            and self.privacy == "baseline"
            and "privacy" in self.stated
        ):
            raise ConfigError(
                f"evaluator_mode {self.evaluator_mode!r} makes every benchmark public; leave privacy out."
            )
        super().require_complete()


def _following_the_pool(config: Config, values: dict[str, Any]) -> dict[str, Any]:
    """The schedule for an edited pool, where it was not stated. It also drops focus on removed benchmarks."""
    before = [benchmark.name for benchmark in config.benchmarks]
    pool = [benchmark.name for benchmark in values.get("benchmarks", config.benchmarks)]
    for key in ("opening_benchmarks", "benchmark_sequence"):
        if isinstance(values.get(key), list | tuple):
            values[key] = [spelling(name, pool) for name in values[key]]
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
