"""Install the last commit from a wheel and from a git URL, and use each as someone with no checkout would."""

import argparse
import json
import re
import shlex
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from clean_venv import VARIABLES, CleanVenv, last_commit, require, run

PACKAGES = ("evaleco_env", "baselines", "llm_policies", "training")
ASSET_TYPES = (".css", ".js", ".svg")
SHORT_TRAINING = ("train", "--steps", "10000", "--hyper", "evaluations=1", "--out", "trained")
SHORT_BASELINE = ("--track", "provider", "--baseline", "recurrent_ppo", "--steps", "30000")
CORE_PROGRAM = """# Both games: ParallelEnv, gymnasium.make, rollout, rl:pretrained and the text environment
import sys
from importlib.util import find_spec
import gymnasium
import evaleco_env
from evaleco_env import Players, ecosystem_v0, rollout

assert evaleco_env.__file__.startswith(sys.prefix), evaleco_env.__file__
assert not any(map(find_spec, ("torch", "openai", "fastapi", "distributed")))

env = ecosystem_v0.parallel_env()
players = Players(env)
observations, _ = env.reset(seed=0)
assert len(env.agents) == 13
while env.agents:
    observations, *_ = env.step(players.act(observations))

seat = gymnasium.make("evaleco_env:EvalEco/Provider-v0", seat="provider_0")
seat.reset(seed=0)
assert seat.step(seat.action_space.sample())[0] in seat.observation_space

heuristic, trained = (
    rollout("baseline", range(50), {"provider_0": policy}).market_share[:, :, 0].mean()
    for policy in ("heuristic", "rl:pretrained")
)
assert trained > heuristic, (trained, heuristic)
rollout("baseline", [0], {"provider_1": "rl:pretrained"})  # the other network

env = evaleco_env.ecosystem_v1.parallel_env()
players = Players(env, {"provider": "rl:pretrained", "regulator": "rl:pretrained"})
observations, _ = env.reset(seed=0)
while env.agents:
    observations, *_ = env.step(players.act(observations))
seat = gymnasium.make("evaleco_env:EvalEco/Regulator-v1")
assert seat.reset(seed=0)[0] in seat.observation_space

from llm_policies import text_env

text = text_env(task="provider_v1")
assert "JSON" in text.reset(seed=0)[0] and text.step("nonsense")[4]["fault"]
"""


def build_wheel(clone: Path) -> Path:
    builder = CleanVenv(clone.parent / "builder")
    builder.install("build")
    run("git", "clone", "--quiet", clone, "source", cwd=builder.work)
    builder.run("python", "-m", "build", "--outdir", "dist", "source")  # the sdist, and from it the wheel
    return next(builder.work.glob("dist/*.whl"))


def check_files(user: CleanVenv, clone: Path) -> None:
    tracked = run("git", "ls-files", *PACKAGES, cwd=clone).splitlines()
    missing = [path for path in tracked if not (user.packages / path).is_file()]
    require(tracked and not missing, f"not installed: {missing}")


def check_core(user: CleanVenv, clone: Path) -> None:
    user.run("python", "-c", CORE_PROGRAM)
    require("explore" in user.run("evaleco", "--help"), "--help does not list the commands")
    require("private_only" in user.run("evaleco", "list"), "`list` does not list the conditions")
    user.run("evaleco", "run", "--condition", "baseline", "--seed", "42")
    require_finished(user.work / "runs/sandbox/heuristic/baseline/seed_42")
    user.run("evaleco", "run", "--mode", "llm", "--dry-run")
    user.run("evaleco", "run", "--game", "v1", "--out", "second")
    require_finished(user.work / "second")
    user.run("evaleco", "benchmark", "--policy", "rl:pretrained", "--episodes", "200", "--out", "scored")
    tracks = json.loads((user.work / "scored/results.json").read_bytes())["tracks"]
    require(tracks["provider"]["low"] > 1, f"rl:pretrained does not beat blind: {tracks}")
    require("heuristic" in user.run("evaleco", "leaderboard"), "the leaderboard has no rows")
    user.run("evaleco", "explore", "--export", "site")
    site = user.work / "site"
    for path, content in assets(clone, "explorer/pages").items():
        require((site / path).is_file() and (site / path).read_bytes() == content, f"the site lacks {path}")
    for page in clone.glob("evaleco_env/apps/explorer/pages/*.html"):
        require((site / page.name).is_file(), f"the site lacks {page.name}")


def advised_packages(user: CleanVenv) -> list[str]:
    """What the commands that lack their extra tell the user to install."""
    packages = []
    with socket.create_server(("127.0.0.1", 0)) as unanswered:
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        for extra, command in {
            "train": SHORT_TRAINING,
            "llm": ("run", "--mode", "llm", "--provider", "compatible", "--base-url", f"http://{address}"),
            "server": ("serve", "--port", "0"),
            "cluster": ("sweep", "--seeds", "2", "--scheduler", f"tcp://{address}"),
        }.items():
            said = user.run("evaleco", *command, code=1)
            require(f"needs the '{extra}' extra" in said and "Traceback" not in said, said)
            packages += shlex.split(said.rpartition("pip install ")[2].partition("\n")[0])
    return packages


def check_extras(user: CleanVenv, clone: Path) -> None:
    user.run("pip", "check")
    user.run("python", "-c", "import anthropic, distributed, dotenv, openai, opentelemetry.sdk")
    user.run("evaleco", *SHORT_TRAINING)
    user.run("evaleco", "train", *SHORT_BASELINE, "--out", "recurrent")
    user.run("evaleco", "benchmark", "--policy", "rl:recurrent", "--episodes", "10", "--out", "own")
    seats = ("--seat", "provider_0=rl:trained", "--seat", "provider_1=rl:pretrained")
    user.run("evaleco", "run", *seats, "--out", "networks")
    require_finished(user.work / "networks")
    with serving(user) as url:
        page = clone / "evaleco_env/apps/server/play/page/index.html"
        require(fetch(f"{url}/play") == page.read_bytes(), "/play is not the play page")
        for path, content in assets(clone, "server/play/page").items():
            require(fetch(f"{url}/play/internal/{path}") == content, f"the play page lacks {path}")
        fetch(f"{url}/play/internal/options")
        game = json.loads(fetch(f"{url}/play/internal/games", {"form": {"task": "provider_mixed"}}))
        fetch(f"{url}/play/internal/games/{game['session_id']}")
        fetch(f"{url}/baseline", {"policy": "rl:pretrained"})


def require_finished(folder: Path) -> None:
    require(json.loads((folder / "metadata.json").read_bytes())["complete"], f"{folder} is incomplete")
    require((folder / "dashboard.png").is_file(), f"{folder} has no dashboard")


def assets(clone: Path, pages: str) -> dict[str, bytes]:
    """The pages' own styles, scripts and icons and the shared ones, by their path on the web."""
    found: dict[str, bytes] = {}
    for source, prefix in ((pages, ""), ("web/static", "static/")):
        folder = clone / "evaleco_env/apps" / source
        paths = [path for path in folder.rglob("*") if path.suffix in ASSET_TYPES]
        require(paths, f"{folder} has no assets")
        found |= {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return found


@contextmanager
def serving(user: CleanVenv) -> Iterator[str]:
    print("  $ evaleco serve --port 0", flush=True)
    command = [str(user.bin / "evaleco"), "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=user.work, env=VARIABLES, stdout=subprocess.PIPE, text=True) as server:
        try:
            urls = re.findall(r"http://127\.0\.0\.1:\d+", server.stdout.readline() if server.stdout else "")
            require(urls, "the server did not start")
            yield urls[0]
        finally:
            server.terminate()


def fetch(url: str, body: Any = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=300) as reply:
        return reply.read()


def add_torch(user: CleanVenv, clone: Path) -> None:
    """It is large, so the environments share one copy."""
    shared = clone.parent / "torch"
    if not shared.exists():
        user.install("--constraint", clone / "constraints.txt", "--no-deps", "--target", shared, "torch")
    (user.packages / "torch.pth").write_text(f"{shared}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder, and leave it")
    with last_commit(parser.parse_args().keep) as clone:
        git_url = f"git+{clone.as_uri()}".replace("://", "://localhost")  # pip 23 wants a host after "name @"
        for origin, source in {"wheel": str(build_wheel(clone)), "git": git_url}.items():
            print(f"From {source}", flush=True)
            user = CleanVenv(clone.parent / origin)
            user.install(source)
            check_files(user, clone)
            check_core(user, clone)
            advised = advised_packages(user)
            add_torch(user, clone)
            # One follows the errors' advice, and the other names the extras.
            by_name = [f"evaleco[train,llm,server,cluster] @ {source}"]
            user.install(*(advised if origin == "wheel" else by_name))
            check_extras(user, clone)
    print("Both installs work.")


if __name__ == "__main__":
    main()
