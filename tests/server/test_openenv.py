"""OpenEnv's protocol, against its own validator and client."""

import json
import re
import runpy
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from fastapi import FastAPI
from websockets.exceptions import ConnectionClosed

from evaleco_env import __version__, rollout
from tests.server.client import PATIENCE, ask, served

ROOT = Path(__file__).parents[2]
DOCUMENTED_URL = "http://127.0.0.1:8000"


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openenv") / "evaleco"
    runpy.run_path(str(ROOT / "deploy/stage.py"))["stage"](folder)
    return folder


@pytest.mark.slow
def test_its_validator_passes_the_server(client, validate):
    result = validate("--url", client.url)
    assert result.exit_code == 0, result.output
    assert "PASS" in result.output and "FAIL" not in result.output


@pytest.mark.slow
@pytest.mark.usefixtures("validate")
def test_its_runtime_checks_pass_with_a_local_server_in_place_of_the_image(client, staged):
    from openenv.validation.runner import run_validation
    from openenv.validation.types import CheckStatus, Level, ProviderCapability

    running = SimpleNamespace(base_url=client.url, inspect=dict, logs=str, stop=lambda: None)
    no_docker = SimpleNamespace(
        name="local",
        capabilities={ProviderCapability.IMAGE_BUILD},
        supported_network_modes={"public"},
        build=lambda *_: "sha256:" + "0" * 64,
        start=lambda _: running,
    )
    client.start()  # it may compile, for longer than the validator waits
    results = run_validation(staged, max_level=Level.RUNTIME, provider=no_docker).results
    ran = {each.check_id: each.status for each in results if each.status is not CheckStatus.SKIP}
    checks = ("startup", "reward_well_formed", "observation_schema", "state_contract")
    expected = ("static.manifest", *(f"runtime.{each}" for each in checks))
    assert ran == dict.fromkeys(expected, CheckStatus.PASS), results


@pytest.mark.slow
@pytest.mark.usefixtures("validate")
def test_the_staged_folder_has_what_a_push_wants_and_nothing_else_of_the_checkout(client, staged):
    from openenv.cli._cli_utils import validate_env_structure

    validate_env_structure(staged)
    folders = {each.name for each in staged.iterdir() if each.is_dir()}
    assert folders == {"evaleco_env", "baselines", "llm_policies", "training", "deploy"}
    assert not list(staged.rglob(".*"))
    header = next(yaml.safe_load_all((staged / "README.md").read_text("utf-8")))
    assert client.http.get(header["base_path"]).is_success
    kind = runpy.run_path(str(staged / "client.py"))["EvalecoEnv"]
    with kind(base_url=client.url, message_timeout_s=PATIENCE).sync() as env:
        env.reset(game="v1", text=True)
        assert env.step("Hello.").observation["fault"]


@pytest.mark.slow
def test_its_validator_passes_the_manifest(validate, staged):
    result = validate(str(staged), "--level", "static", "--skip-build")
    assert result.exit_code == 0, result.output
    manifest = yaml.safe_load((ROOT / "openenv.yaml").read_text("utf-8"))
    module, attribute = manifest["app"].split(":")
    assert (
        isinstance(getattr(import_module(module), attribute), FastAPI) and manifest["version"] == __version__
    )


@pytest.mark.slow
@pytest.mark.usefixtures("validate")
def test_its_client_plays_the_episode_that_python_plays(client):
    from openenv.core import GenericEnvClient

    decision, rewards = {"portfolio": {"rd": 0.6, "safety": 0.3, "product": 0.1}}, []
    with GenericEnvClient(base_url=client.url, message_timeout_s=PATIENCE).sync() as env:
        result = env.reset(task="challenger", seed=8, episode_id="mine")
        assert result.reward is None and result.observation["name"] == "Spark AI"
        while not result.done:
            result = env.step(decision)
            rewards.append(result.reward)
        state = env.state()
        with pytest.raises(RuntimeError, match="SESSION_ERROR"):
            env.step(decision)
    assert (
        rewards
        == rollout(seeds=8, policies={"provider_5": lambda _: decision}).rewards["provider_5"][0].tolist()
    )
    assert (state["episode_id"], state["step_count"]) == ("mine", 39)
    assert client.post("/grader", session_id=result.metadata["session_id"])["rewards"] == rewards


@pytest.mark.slow
@pytest.mark.usefixtures("validate")
def test_the_examples_in_the_docs_play_to_the_end(client, capsys):
    client.finish(client.start(rounds=2))  # it may compile, for longer than the examples wait
    client.finish(client.start(rounds=2, game="v1"))
    manual = (ROOT / "docs/server.md").read_text("utf-8")
    over_http, over_openenv = re.findall(r"```py(?:thon)?\n(.*?)```", manual, re.S)

    def printed(example):
        assert example.count(DOCUMENTED_URL) == 1
        exec(example.replace(DOCUMENTED_URL, client.url), {})
        return capsys.readouterr().out

    assert re.match(r"(Passes|Fails), .* the heuristic", printed(over_http))
    assert client.post("/grader", session_id=printed(over_openenv).strip())["valid"]


def test_every_form_of_an_action_plays_the_same_step(client):
    vector = np.linspace(-1, 1, 26).tolist()
    expected = client.step(client.start(), vector)["observation"]
    with client.socket() as socket:
        for action in (vector, {"action": vector, "metadata": {}}, {"provider_0": vector}):
            ask(socket, "reset", {"seed": 0, "world": {"rounds": 4}})
            assert ask(socket, "step", action)["data"]["observation"] == expected


def test_errors_have_its_codes_and_the_episode_goes_on(client):
    with client.socket() as socket:
        assert (
            ask(socket, "step", {})["data"]["code"] == ask(socket, "state")["data"]["code"] == "SESSION_ERROR"
        )
        ask(socket, "reset", {"seed": 1})
        before = ask(socket, "state")
        for message, code in [
            ("{", "INVALID_JSON"),
            (b"", "INVALID_JSON"),
            ("[]", "INVALID_JSON"),
            ('{"type": ["step"]}', "UNKNOWN_TYPE"),
            ('{"type": "step", "data": {"action": [NaN]}}', "VALIDATION_ERROR"),
            ('{"type": "reset", "data": {"seed": "one"}}', "VALIDATION_ERROR"),
            ('{"type": "reset", "data": {"policies": {"funder": "json:loads"}}}', "VALIDATION_ERROR"),
            ('{"type": "state"}' + " " * 300_000, "VALIDATION_ERROR"),
        ]:
            socket.send(message)
            assert json.loads(socket.recv(PATIENCE))["data"]["code"] == code
        assert ask(socket, "state") == before


def test_a_connection_holds_one_place_and_frees_it():
    with served(max_episodes=1) as client, client.socket() as second:
        with client.socket() as first:
            assert ask(first, "reset")["type"] == ask(first, "reset")["type"] == "observation"
            assert ask(second, "reset")["data"]["code"] == "CAPACITY_REACHED"
        deadline = time.monotonic() + 60
        while client.get("/health")["open_episodes"] and time.monotonic() < deadline:
            time.sleep(0.01)
        assert ask(second, "reset")["type"] == "observation"


def test_an_idle_connection_is_closed():
    with (
        served(idle_seconds=0.05) as client,
        client.socket() as socket,
        pytest.raises(ConnectionClosed, match="Expired"),
    ):
        socket.recv(PATIENCE)


def test_the_schema_describes_every_field_and_mcp_lists_no_tools(client):
    schema, observation = client.get("/schema"), client.state(client.start())["observation"]
    assert (
        set(schema["observation"]["required"])
        <= observation.keys()
        <= schema["observation"]["properties"].keys()
    )
    assert observation["fields"].keys() <= schema["fields"]["provider"].keys()
    assert client.post("/mcp", id=7, method="tools/list") == {
        "jsonrpc": "2.0",
        "id": 7,
        "result": {"tools": []},
    }
