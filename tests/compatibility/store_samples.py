"""`python -m tests.compatibility.store_samples` adds a sample of each format version that has none.

It never replaces one. Each format's function fills the current folder. The model is the scripted server.
"""

import csv
import json
import os
import shutil
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from evaleco_env import rollout, sweep
from evaleco_env.apps.cli.main import main
from llm_policies import Calls
from llm_policies.services.variables import ENV_FILE_VARIABLE
from tests.compatibility.formats import CHECKSUMS, FORMATS, checksums, current_sample
from tests.llm.scripted import Scripted, by_prompt
from tests.server.client import served
from training import save_policy, train
from training.folder import train_into
from training.job import Training

EXAMPLES = Path(__file__).parents[2] / "examples"
NOT_DATA = (".png", ".svg", ".pdf", ".js", ".css")  # large, and evaleco never reads them from a user's folder
MODEL = "llm:compatible/sample"
TINY_TRAINING = {"worlds": 2, "rollout_steps": 4, "network": [2], "evaluations": 4, "evaluation_seeds": 2}
TINY_IPPO = {key: value for key, value in TINY_TRAINING.items() if key != "rollout_steps"}
TINY_IPPO |= {"algorithm": "ippo", "memory": 2, "rivals": "population"}

EXPERIMENT = """\
format_version = 1
ad_hoc_tasks = [
    { name = "private", condition = "private_only", reward = "score", settings = { rounds = 4 }, others = { funder = "random" } },
    { name = "rules", seat = "regulator_0", settings = { rounds = 4 } },
]
seeds = 2
trajectories = true
policies = ["heuristic", { label = "Dice", policy = ["random"] }]
"""  # noqa: E501
RUBRIC = """\
format_version = 1
role = "provider"
question = "Is the note's number even?"
guidance = "Only its last digit counts."

[labels]
even = "It ends in 0, 2, 4, 6 or 8."
odd = "It ends in another digit."
"""


class Stop(Exception):
    pass


def evaleco(*arguments, code=0):
    try:
        main([str(each) for each in arguments])
    except SystemExit as stopped:
        assert stopped.code == code, arguments


def write_json(name, content):
    Path(name).write_text(json.dumps(content, indent=1) + "\n")


def store_game(**arguments):
    """Some policies leave no other trace of how they played."""
    trace = rollout(**arguments)
    played = {"share": trace.market_share, "portfolio": trace.portfolio, "lever": trace.intervention}
    write_json("game.json", {"arguments": arguments} | {key: each.tolist() for key, each in played.items()})


def run():
    condition, seat = "private_only+verification_on", "provider_1=constant[rd=0.7,safety=0.2,product=0.1]"
    evaleco("run", "--condition", condition, "--seat", seat, "--seed", 7, "--rounds", 3, "--out", "run")


def run_of_v1():
    world = ["--game", "v1", "--condition", "private_only", "--set", "benchmark_introduction_interval=2"]
    evaleco("run", *world, "--seat", "provider_1=random", "--seed", 7, "--rounds", 4, "--out", "run")


def llm_run():
    command = ["run", "--seat", f"provider_0={MODEL}", "--seed", "3", "--rounds", "3"]
    with Scripted(by_prompt) as server:
        evaleco(*command, "--base-url", server.url, "--out", "finished")
        evaleco(*command, "--base-url", server.url, "--out", "stopped", "--max-calls", 1, code=1)
    write_json("command.json", command)


def call_record():
    policies = dict.fromkeys(["provider_0", "regulator_0", "funder_0", "evaluator_0"], MODEL)
    policies["provider_0"] += "[memory=retrieval,answer=levels]"
    with Scripted(by_prompt) as server, Calls(record="llm_calls.jsonl", base_url=server.url):
        store_game(condition="dynamic_evaluator", seeds=[5], policies=policies, rounds=6)


def benchmark():
    evaleco(
        "benchmark", "--policy", "heuristic", "--track", "regulator", "--episodes", 2, "--out", "benchmark"
    )


def settings():
    shutil.copy(EXAMPLES / "duopoly.toml", "world.toml")
    Path("hyperparameters.json").write_text(json.dumps({"format_version": 1, "steps": 16, **TINY_TRAINING}))
    providers = [{"like": "Orion Labs"}, {"like": "Apex AI", "name": "Newcomer", "cost_advantage": 0.4}]
    with served() as client:
        form = {"design": {"rounds": 12, "providers": providers}}
        reply = client.http.post("/play/internal/world", json=form)
    Path("world.yaml").write_bytes(reply.raise_for_status().content)


def sweep_folder():
    def stop_halfway(done, total, remark):
        if done:
            raise Stop

    arguments = {
        "conditions": ["baseline", "private_only"],
        "seeds": [1, 2],
        "vary": {"evaluation_lag": [0, 3]},
        "policies": {"provider_0": ["random"]},
        "settings": {"rounds": 6},
        "workers": 1,
    }
    sweep("finished", **arguments)
    with suppress(Stop):
        sweep("stopped", progress=stop_halfway, **arguments)
    write_json("arguments.json", arguments)


def experiment():
    Path("experiment.toml").write_text(EXPERIMENT)


def comparison():
    experiment()
    evaleco("compare", "experiment.toml", "--out", "comparison")
    Path("experiment.toml").unlink()
    Path("comparison/report.html").unlink()  # the validation's is a page of the same kind


def policy():
    save_policy(train("provider_0", steps=32, frames=2, **TINY_TRAINING), "provider")
    save_policy(train("regulator_0", steps=32, **TINY_TRAINING), "regulator")
    save_policy(train(rounds=5, steps=32, **TINY_IPPO), "recurrent")
    policies = {"provider_2": "rl:provider", "provider_3": "rl:recurrent", "regulator_0": "rl:regulator"}
    store_game(seeds=[1], policies=policies, rounds=8)


def training_folder():
    def stop_halfway(place, steps, mean):
        if place == 1 and steps >= 16:
            raise Stop

    for name, file, tiny in (("training", "command.json", TINY_TRAINING), ("ippo", "ippo.json", TINY_IPPO)):
        training = Training(settings={"rounds": 5}, hyperparameters={"steps": 32, **tiny})
        with suppress(Stop):
            train_into(Path(name), training, [0, 1], stop_halfway)
        tuning = [word for key, value in tiny.items() for word in ("--hyper", f"{key}={value}")]
        write_json(file, ["train", "--set", "rounds=5", "--steps", "32", "--seeds", "2", *tuning])


def schedule():
    evaleco("search", "--phases", 2, "--budget", 512, "--set", "rounds=5", "--out", "plan.json")
    store_game(seeds=[1], policies={"provider_0": "schedule:plan.json"}, rounds=5)


def levers():
    command = ["levers", "--rules", "baseline", "--seat", "funder_0", "--set", "rounds=6", "--effort", "0.01"]
    command += ["--eval-seeds", "4", "--symmetric-seeds", "0"]
    evaleco(*command, "--out", "levers")
    write_json("command.json", command)


def rubric():
    Path("parity.toml").write_text(RUBRIC)


def judge_study():
    def parity(text):
        return "odd" if int(text.partition("Scripted note ")[2].partition(".")[0]) % 2 else "even"

    def judgement(request):
        return by_prompt(request) | {"label": parity(request.prompt)}

    rubric()
    with Scripted(by_prompt) as server:
        evaleco("run", "--seat", f"provider={MODEL}", "--rounds", 5, "--base-url", server.url, "--out", "run")
        evaleco("judge", "run", "--rubric", "parity.toml", "--sample", 20, "--out", "study")
        sheet = Path("study/labels.csv")
        with sheet.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        with sheet.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([header, *([name, parity(trace), trace] for name, _, trace in rows)])
        server.answer = judgement
        evaleco("judge", "study", "--model", "compatible/sample", "--base-url", server.url)
    shutil.rmtree("run")
    Path("parity.toml").unlink()


def grade():
    with Path("grade.json").open("w") as file, redirect_stdout(file):
        evaleco("grade", "--task", "incumbent", "--policy", "safety_first", "--seed", 3, "--json")


def reproduction():
    command = ["reproduce", "shock", "--seeds", "2", "--out", "reproduction"]
    evaleco(*command)
    Path("reproduction/report.html").unlink()
    write_json("command.json", command)


def validation():
    """The scores are made up."""
    rows = [f"model {n},Quiz,{0.2 + n / 20:.2f},{2023 + n // 6}-{1 + n % 6 * 2:02}-01" for n in range(12)]
    Path("scores.csv").write_text("\n".join(["model,benchmark,score,date", *rows, ""]))
    command = ["validate", "scores.csv", "--seeds", "2"]
    evaleco(*command)
    write_json("command.json", command)


def made_from_the_run_sample(*command):
    run = current_sample("run")
    shutil.copytree(run / "run", "runs/run")
    evaleco(*command)
    shutil.rmtree("runs")
    write_json("source.json", f"run/{run.name}")


def registry():
    made_from_the_run_sample("index", "runs", "--name", "Sample", "--license", "MIT", "--out", "registry")


def site():
    made_from_the_run_sample("explore", "runs", "--export", "site")


def store(name):
    with TemporaryDirectory() as scratch:
        draft = Path(scratch, name)
        draft.mkdir()
        with chdir(draft):
            globals()[name]()
        for path in list(draft.rglob("*")):
            if path.suffix in NOT_DATA:
                path.unlink()
        (draft / CHECKSUMS).write_bytes(checksums(draft).encode())
        shutil.copytree(draft, current_sample(name))


if __name__ == "__main__":
    os.environ[ENV_FILE_VARIABLE] = os.devnull
    for name in FORMATS:
        if not current_sample(name).exists():
            store(name)
