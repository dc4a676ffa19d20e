"""A short episode with a real model behind llama.cpp's server, set up as in docs/local_model.md.

EVALECO_LLAMA_SERVER=PATH_OF_LLAMA_SERVER EVALECO_GGUF=runs/smollm2.gguf pytest THIS_FILE
"""

import json
import os
import re
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from evaleco_env.engine.usage import total
from evaleco_env.runs.reader import read_run
from llm_policies.services import read_record

SERVER, MODEL = os.environ.get("EVALECO_LLAMA_SERVER"), os.environ.get("EVALECO_GGUF")
SECONDS_TO_START = 120
ROUNDS = 3
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (SERVER and MODEL), reason="set EVALECO_LLAMA_SERVER and EVALECO_GGUF to run it"),
]
if SERVER and MODEL:
    SERVER, MODEL = Path(SERVER).absolute(), Path(MODEL).absolute()  # the test runs in another folder


@contextmanager
def llama_server(log):
    """Yields its address. Port 0 lets the server take a free one, which it then logs."""
    options = "--host 127.0.0.1 --port 0 -c 4096 -np 1 -t 1 --seed 1 --no-webui --offline"
    with log.open("w") as file:
        server = subprocess.Popen([SERVER, "-m", MODEL, *options.split()], stdout=file, stderr=file)
    try:
        yield address_when_ready(server, log)
    finally:
        server.kill()
        server.wait()


def address_when_ready(server, log):
    deadline = time.monotonic() + SECONDS_TO_START
    while server.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"http://127\.0\.0\.1:[1-9]\d*", log.read_text(errors="replace")):
            with suppress(OSError), DIRECT.open(f"{found[0]}/health", timeout=5):
                return f"{found[0]}/v1"
        time.sleep(0.2)
    pytest.fail(f"llama-server did not start:\n{log.read_text(errors='replace')[-2000:]}")


def test_the_converted_model_still_knows_a_fact(tmp_path):
    """A schema would get valid JSON even out of scrambled weights."""
    asked = {"prompt": "The capital of France is", "max_tokens": 2, "temperature": 0}
    with llama_server(tmp_path / "server.log") as url:
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{url}/completions", json.dumps(asked).encode(), headers)
        with DIRECT.open(request, timeout=SECONDS_TO_START) as response:
            assert "Paris" in json.load(response)["choices"][0]["text"]


def test_a_real_model_plays_and_its_run_repeats_without_it(evaleco, tmp_path, capsys):
    seat = "provider_0=llm:compatible/local[max_tokens=600,timeout=900]"
    with llama_server(tmp_path / "server.log") as url:
        played = evaleco("run", "--seat", seat, "--rounds", ROUNDS, "--base-url", url, "--out", "first")
    with capsys.disabled():
        print(played.out, played.err)
    run, calls = read_run("first"), read_record("first/llm_calls.jsonl")
    usage = total(run.usage.values())

    # A tiny model may ramble until it is cut off. That must be counted and said, and is no fault of ours.
    assert run.complete and played.code == (0 if run.valid else 3)
    assert usage.asked == ROUNDS - 1 and usage.legal >= 1
    assert usage.calls == len(calls) and usage.input_tokens > 0 and usage.output_tokens > 0
    decided = [call.outcome["decision"]["explanation"].strip() for call in calls if call.outcome["legal"]]
    notes = [each.text for each in run.explanations("provider_0") if not each.fallback]
    assert len(notes) == len(decided) == usage.legal
    assert all(note.split()[:5] == said.split()[:5] for note, said in zip(notes, decided, strict=True))

    assert evaleco("rerun", "first", "--out", "second").code == played.code
    assert Path("second/rounds.jsonl").read_bytes() == Path("first/rounds.jsonl").read_bytes()
