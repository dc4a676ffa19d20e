"""A language model's sweep of format 1 did not record a dotted setting."""

import json
from pathlib import Path

from tests.llm.scripted import Scripted, by_prompt

MODEL = "llm:compatible/sample"


def test_its_record_tells_which_sweep_it_was_at_no_cost(evaleco):
    with Scripted(by_prompt) as server:

        def swept(safety):
            world = ("--set", "rounds=3", "--set", f"providers.Orion Labs.capability.safety={safety}")
            return evaleco(
                "sweep", *world, "--seeds", 2, "--seat", f"provider_0={MODEL}", "--base-url", server.url
            )

        assert swept(0.3).code == 0
        manifest, paid = Path("runs/sweep/sweep.json"), len(server.requests)
        old = {"format_version": 1, "settings": {"rounds": 3}}
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | old))
        assert "already finished" in swept(0.3).err
        assert "different sweep" in swept(0.9).err
        assert len(server.requests) == paid
