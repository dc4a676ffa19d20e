"""Run the last commit's tests on the lowest versions that its setup.cfg allows."""

import argparse
import re
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

from clean_venv import VARIABLES, CleanVenv, last_commit

TEST_TOOLS = ("distributed", "httpx", "pandas", "psutil", "pytest", "supersuit")
CORE_TESTS = (
    "v0",
    "envs",
    "golden",
    "baselines",
    "cli",
    "engine",
    "v1",
    "storage",
    "runs",
    "evaluation",
    "studies",
)
EXTRA_TESTS = {
    "train": ("training",),
    "llm": ("llm",),
    "server": ("server",),
    "cluster": ("evaluation/test_sweep_faults.py",),
}


def lowest_versions(setup: Path, extras: list[str]) -> list[str]:
    """Each `>=` as `==`. A package with no bound gets whatever version the others allow."""
    settings = ConfigParser()
    settings.read(setup, encoding="utf-8")
    lists = [settings["options"]["install_requires"], *map(settings["options.extras_require"].get, extras)]
    bounded = re.findall(r"^(\S+)>=([\w.]+)", "\n".join(map(str, lists)), re.MULTILINE)
    return [f"{name}=={version}" for name, version in bounded]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.")
    parser.add_argument(
        "--extra", action="append", default=[], choices=EXTRA_TESTS, help="test this in place of the core"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder, and leave it")
    asked, for_pytest = parser.parse_known_args()
    tests = [path for extra in asked.extra for path in EXTRA_TESTS[extra]] or CORE_TESTS
    with last_commit(asked.keep) as clone:
        clean = CleanVenv(clone.parent)
        needed = asked.extra + ["llm"] * ("server" in asked.extra)  # its tests seat language models
        pins = lowest_versions(clone / "setup.cfg", needed)
        extras = f"[{','.join(needed)}]" if needed else ""
        clean.install("--only-binary=:all:", *pins, *TEST_TOOLS, "--editable", f"{clone}{extras}")
        command = [str(clean.bin / "pytest"), "-q", *(f"tests/{path}" for path in tests), *for_pytest]
        sys.exit(subprocess.run(command, cwd=clone, env=VARIABLES).returncode)


if __name__ == "__main__":
    main()
