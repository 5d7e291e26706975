"""A real model behind a local server. Set VERIHARNESS_TEST_LOCAL_MODEL to its address to run this.

A model too weak to verify anything is the useful case: the run must still end honestly.
"""

import json
import os
import subprocess
import sys

import pytest

from tests.support.tasks import make_task, tree

ADDRESS = os.environ.get("VERIHARNESS_TEST_LOCAL_MODEL")
NAME = os.environ.get("VERIHARNESS_TEST_LOCAL_MODEL_NAME", "local")


@pytest.mark.skipif(not ADDRESS, reason="VERIHARNESS_TEST_LOCAL_MODEL is not set")
def test_real_model_ends_in_a_valid_result_or_an_honest_failure(tmp_path):
    task, out = make_task(tmp_path), tmp_path / "run"
    command = [sys.executable, "-m", "veriharness", "verify", task, "--out", out, "--json"]
    command += ["--model", f"openai/{NAME}", "--api-base", ADDRESS]
    command += ["--max-output-tokens", "256", "--limit", "turns=8", "--request-timeout", "1800"]
    done = subprocess.run(command, capture_output=True, text=True)
    print(done.stderr, done.stdout)

    assert "Traceback" not in done.stderr
    result = json.loads(done.stdout)
    assert result == json.loads((out / "result.json").read_text())
    assert result["usage"]["output_tokens"] > 0, "the model never answered"
    assert result["usage"]["cost_usd"] is None
    if result["status"] == "failed":
        assert (done.returncode, result["outcome"], tree(out / "deliverables")) == (1, None, {})
        assert result["error"]
        return
    assert result["base"] == result["records"]["adjudicate"]["base"]
    assert result["warnings"] or (done.returncode, result["status"]) == (0, "complete")
    if result["outcome"] == "selected":
        assert tree(out / "deliverables") == tree(task / "rollouts" / result["base"] / "deliverables")
