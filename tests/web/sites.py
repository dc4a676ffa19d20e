"""Sites to test on."""

import json
import shutil
import threading
from contextlib import contextmanager

from evaleco_env.apps.explorer.catalogue import run_id
from evaleco_env.apps.explorer.hosting import ANY_PORT, site_server
from evaleco_env.apps.explorer.site import build_site
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.usage import Usage
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.writer import write_run

SUB_PATH = "some/sub path"
ROUNDS = 6
SEEDS = (1, 2, 3)
HUGE_SEED = 2**62 + 1
MARKUP = "<img src=x onerror=alert(1)>"


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def write_study(tree):
    """Two policies under baseline, two other conditions, and each kind of run that must not be pooled."""
    baseline = Scenario.of("baseline", rounds=ROUNDS)
    for seed in SEEDS:
        write_run(tree / f"plain/{seed}", baseline, seed)
        write_run(tree / f"random/{seed}", baseline, seed, {"provider_1": "random"})
    for seed in (2, 3, HUGE_SEED):
        write_run(tree / f"closed/{seed}", Scenario.of("no_opensource", rounds=ROUNDS), seed)
    write_run(tree / "empty_market", Scenario.of("no_media", rounds=3, enable_consumers=False), 9)

    for seed, legal in ((1, 10), (2, 5)):  # as a language model's runs are stored
        folder = shutil.copytree(tree / f"random/{seed}", tree / f"model/{seed}")
        usage = accounts.as_json({"provider_1": Usage(asked=10, parsed=10, legal=legal)})
        policies = json.loads((folder / "metadata.json").read_text())["policies"]
        policies["provider_1"] = f"llm:ollama/{MARKUP}"
        model = {"mode": "llm", "llm_model": MARKUP, "llm_usage": usage, "policies": policies}
        edit(folder / "metadata.json", bucket=MARKUP, **model)
    shutil.copytree(tree / "plain/1", tree / "spare copy")
    write_run(tree / "killed", baseline, 4)
    log = tree / "killed/rounds.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:2]))
    shutil.copytree(tree / "plain/2", tree / "damaged")
    (tree / "damaged/config.json").write_text("{")
    return tree


@contextmanager
def serving(folder):
    """Gives the URL of the folder."""
    with site_server(folder, ANY_PORT) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02})
        thread.start()
        try:
            yield server.url
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def published(tree, host_folder):
    """Builds the tree's site under a sub-path of a host, and gives its URL, which ends in a slash."""
    build_site(tree, host_folder / SUB_PATH)
    with serving(host_folder) as url:
        yield f"{url}{SUB_PATH.replace(' ', '%20')}/"


def run_page(path):
    """The address within its site of the run at `path` in the tree."""
    return f"run.html?run={run_id(path)}"
