"""CPU time for one step of the tool loop, beside a bare LiteLLM and bubblewrap loop and mini-swe-agent.

    python -m tests.benchmarks.steps [--mini PYTHON]

PYTHON belongs to another environment that has mini-swe-agent and the same LiteLLM. Each program takes 100
steps against a loopback endpoint that answers at once with a command that prints 2,000 characters. The
endpoint reads the CPU time of the program and all its children before the first step and after the last, so
start-up is left out. Each figure is the median of runs taken in turn. Linux only.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.tasks import make_task
from tests.wire.servers.base import Asked, Turn
from tests.wire.servers.openai_chat import OpenAIChat

STEPS = 100
WARM_UP = 3
OUTPUT_CHARACTERS = 2000
MOST_OVER_BARE = 1.25

PROTOCOL = """
version: 1
name: steps
stages:
  work: {role: agent, prompt: Work., output: {type: object}}
"""

BARE = """
import json, subprocess, sys, litellm

BWRAP = "bwrap --unshare-all --die-with-parent --new-session --as-pid-1 --ro-bind / / --proc /proc --dev /dev"
schema = {"type": "object", "properties": {"command": {"type": "string"}}}
tools = [{"type": "function", "function": {"name": "bash", "parameters": schema}}]
messages = [{"role": "system", "content": "Work."}, {"role": "user", "content": "Work."}]
while True:
    reply = litellm.completion(model="openai/instant", api_base=sys.argv[1], messages=messages, tools=tools)
    message = reply.choices[0].message
    if not message.tool_calls:
        break
    messages.append(message.model_dump(exclude_none=True))
    for call in message.tool_calls:
        command = json.loads(call.function.arguments)["command"]
        done = subprocess.run([*BWRAP.split(), "bash", "-c", command], capture_output=True, text=True)
        messages.append({"role": "tool", "tool_call_id": call.id, "content": done.stdout + done.stderr})
"""

MINI = """
import sys
from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.extra.bubblewrap import BubblewrapEnvironment
from minisweagent.models.litellm_model import LitellmModel

options = {"api_base": sys.argv[1]}
model = LitellmModel(model_name="openai/instant", model_kwargs=options, cost_tracking="ignore_errors")
settings = {"system_template": "Work.", "instance_template": "Work.", "output_path": "trajectory.json"}
DefaultAgent(model, BubblewrapEnvironment(), max_consecutive_format_errors=1, **settings).run()
"""


class Endpoint(OpenAIChat):
    """Takes any request, since the programs differ in what they send."""

    def read(self, path, headers, body):
        results = [message["content"] for message in body["messages"] if message["role"] == "tool"]
        tools = {tool["function"]["name"]: {} for tool in body["tools"]}
        return Asked(body["model"], "", tools, turns=len(results), results=results)


def cpu_seconds(pid):
    """Of a process alone, and with its finished and living children."""
    process = Path("/proc", str(pid))
    ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:15]
    seconds = [int(count) / os.sysconf("SC_CLK_TCK") for count in ticks]
    living = [child for path in process.glob("task/*/children") for child in path.read_text().split()]
    return sum(seconds[:2]), sum(seconds) + sum(cpu_seconds(child)[1] for child in living)


def milliseconds_a_step(command_for):
    readings = []

    def script(asked):
        if asked.turns in (WARM_UP, WARM_UP + STEPS):
            readings.append((cpu_seconds(program.pid), asked.results))
        if asked.turns < WARM_UP + STEPS:
            command = f"seq {asked.turns} 999 | head -c {OUTPUT_CHARACTERS}"
            return Turn(calls=[("bash", {"command": command})], thinks=False)
        return Turn("Done.", [("submit_work", {})] if "submit_work" in asked.tools else [], thinks=False)

    with tempfile.TemporaryDirectory() as folder, Endpoint(script) as endpoint:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": folder,
            "OPENAI_API_KEY": "dummy",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "LITELLM_MODE": "PRODUCTION",
        }
        command = command_for(Path(folder), endpoint.url)
        program = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        output, _ = program.communicate()
    if program.returncode or len(readings) != 2:
        sys.exit(f"A program did not take its steps:\n{output}")
    (start, _), (end, results) = readings
    if short := [result for result in results if len(result) < OUTPUT_CHARACTERS]:
        sys.exit(f"A command did not run: {short[0]}")
    return [(after - before) / STEPS * 1000 for before, after in zip(start, end, strict=True)]


def ours(folder, url):
    (folder / "steps.yaml").write_text(PROTOCOL)
    return [
        *(sys.executable, "-m", "veriharness", "verify", make_task(folder), "--out", "run"),
        *("--protocol", "steps.yaml", "--sandbox", "bubblewrap", "--limit", f"turns={2 * STEPS}"),
        *("--model", "openai/instant", "--api-base", url),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mini", metavar="PYTHON", type=os.path.abspath)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    programs = {"veriharness": ours, "bare loop": lambda _, url: [sys.executable, "-c", BARE, url]}
    if arguments.mini:
        programs["mini-swe-agent"] = lambda _, url: [arguments.mini, "-c", MINI, url]

    runs = [[milliseconds_a_step(program) for program in programs.values()] for _ in range(arguments.runs)]
    times = dict(zip(programs, zip(*runs, strict=True), strict=True))
    own = {name: statistics.median(alone for alone, _ in each) for name, each in times.items()}
    total = {name: statistics.median(whole for _, whole in each) for name, each in times.items()}
    for name in times:
        print(
            f"{name:15} {own[name]:5.1f} ms a step in its own process, {own[name] / own['bare loop']:.2f} x bare; "
            f"{total[name]:5.1f} ms with its sandbox and commands, {total[name] / total['bare loop']:.2f} x bare"
        )
    if own["veriharness"] > min(MOST_OVER_BARE * own["bare loop"], own.get("mini-swe-agent", 1e9)):
        sys.exit(f"Too slow: the aim is at most {MOST_OVER_BARE} x bare, and less than mini-swe-agent.")


if __name__ == "__main__":
    main()
