"""Every format that evaleco stores, the version that it writes, and where its samples are."""

import hashlib
from importlib import import_module
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
CHECKSUMS = "SHA256SUMS"

# A sample's name, and the constants that hold the versions of the files in it.
FORMATS = {
    "run": ["evaleco_env.runs.files:FORMAT_VERSION"],
    "run_of_v1": ["evaleco_env.runs.files:FORMAT_VERSION"],
    "llm_run": [
        "evaleco_env.runs.files:FORMAT_VERSION",
        "llm_policies.services.record:RECORD_VERSION",
    ],
    "call_record": ["llm_policies.services.record:RECORD_VERSION"],
    "settings": ["evaleco_env.engine.config.files:FORMAT_VERSION"],
    "sweep_folder": ["evaleco_env.evaluation.sweep.manifest:FORMAT_VERSION"],
    "experiment": ["evaleco_env.evaluation.comparison.experiment:FORMAT_VERSION"],
    "comparison": [
        "evaleco_env.evaluation.comparison.folder:FORMAT_VERSION",
        "evaleco_env.evaluation.comparison.trajectories:FORMAT_VERSION",
    ],
    "benchmark": ["evaleco_env.evaluation.benchmark.results:FORMAT_VERSION"],
    "policy": ["training.network:FORMAT_VERSION"],
    "training_folder": ["training.folder:MANIFEST_VERSION", "training.trainer:STATE_VERSION"],
    "schedule": ["baselines.plans.schedule:VERSION"],
    "levers": ["baselines.plans.lever_files:VERSION"],
    "rubric": ["llm_policies.judge.rubric:RUBRIC_VERSION"],
    "judge_study": ["llm_policies.judge.study:FORMAT_VERSION", "llm_policies.services.record:RECORD_VERSION"],
    "grade": ["evaleco_env.evaluation.grading.report:FORMAT_VERSION"],
    "reproduction": ["evaleco_env.studies.report.folder:FORMAT_VERSION"],
    "validation": ["evaleco_env.figures.report:REPORT_VERSION"],
    "registry": ["evaleco_env.runs.registry:REGISTRY_VERSION"],
    "site": [
        "evaleco_env.apps.explorer.catalogue:SITE_VERSION",
        "evaleco_env.apps.explorer.frames:FRAMES_VERSION",
    ],
}


def versions(name):
    constants = (constant.split(":") for constant in FORMATS[name])
    return [getattr(import_module(module), attribute) for module, attribute in constants]


def current_sample(name):
    """Such as samples/site/v1.1, for site version 1 and frames version 1."""
    return SAMPLES / name / f"v{'.'.join(map(str, versions(name)))}"


def stored_samples(name):
    return sorted((SAMPLES / name).glob("v*"))


def checksums(folder):
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    files.pop(CHECKSUMS, None)
    return "".join(
        f"{hashlib.sha256(files[name].read_bytes()).hexdigest()}  {name}\n" for name in sorted(files)
    )
