"""The conditions that mean the same in both games."""

from evaleco_env.engine.config.base import Conditions

SHARED_CONDITIONS = Conditions()
_define = SHARED_CONDITIONS.define

_define("privacy", "public_only", "Every benchmark is public.", privacy="public_only")
_define("privacy", "private_dominant", "Every benchmark has a partial holdout.", privacy="private_dominant")
_define("privacy", "private_only", "Every benchmark is private.", privacy="private_only")
_define("privacy", "iid_holdout", "Holdouts that lag but measure the same skills.", privacy="iid_holdout")
_define("ablation", "no_media", "No coverage reaches anyone.", enable_media=False)
_define("ablation", "no_funders", "Budgets come from revenue alone.", enable_funders=False)
_define("ablation", "no_regulator", "There is no regulator.", enable_regulators=False)
_define("ablation", "no_incidents", "No incident occurs by chance.", enable_incidents=False)
_define("ablation", "homogeneous_consumers", "All segments have the same needs.", homogeneous_consumers=True)
_define(
    "ablation",
    "no_benchmark_orientation",
    "R&D follows users alone, never benchmarks.",
    benchmark_orientation=0.0,
    benchmark_orientation_mode="fixed",
)
_define("ablation", "cadence_static", "Only the opening benchmarks exist.", enable_introductions=False)
_define("variant", "bm_orientation_max", "R&D follows benchmarks alone.", benchmark_orientation=1.0)
_define(
    "variant",
    "bm_orientation_adjustable",
    "Providers choose their orientation; the heuristic keeps its own.",
    benchmark_orientation_mode="adjustable",
)
