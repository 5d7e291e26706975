import io
import re

import pytest
from PIL import Image

from tests.support.tasks import SELECT, bash, cite, dispute, script, told, write_files
from veriharness.testing import ScriptedModel, call

DONE = call("submit_resolve", findings=[])


@pytest.fixture
def results(run):
    """What the resolver is told for each of its calls."""

    def results(*calls, **options):
        _, model = run(script(resolve=[*calls, DONE], judge=[SELECT]), **options)
        return told(model, "resolve")

    return results


def test_each_result_names_its_check_and_how_it_ended(results):
    assert results(bash("echo out; echo err >&2; exit 3"), bash("true")) == [
        "[check resolve-1]\nout\nerr\n[exit code 3]",
        "[check resolve-2]\n[no output]",
    ]


def test_long_output_is_capped_and_the_rest_can_be_had(results):
    capped, rest = results(bash("seq 50000"), bash("grep -x 25000 checks/resolve-1.txt"))
    assert len(capped) < 21_000
    assert "The whole output is in checks/resolve-1.txt" in capped
    assert capped.endswith("\n50000")
    assert rest.endswith("\n25000")


@pytest.mark.parametrize(
    ("limit", "command", "words"),
    [
        ({"command_seconds": 1}, "sleep 60", "time limit of 1 s"),
        ({"output_mb": 1}, "yes", "output limit of 1 MB"),
        (
            {"disk_mb": 5},
            "for n in $(seq 30); do head -c 1M /dev/zero > scratch/$n; done",
            "disk limit of 5 MB",
        ),
        ({"processes": 20}, "for n in $(seq 60); do sleep 20 & done; wait", "limit of 20 processes"),
        (
            {"memory_mb": 200},
            "python3 -c 'import time; x = b\"x\" * 400_000_000; time.sleep(20)'",
            "memory limit of 200 MB",
        ),
    ],
)
def test_each_sandbox_limit_is_put_in_words(results, limit, command, words):
    assert words in results(bash(command), limits=limit)[0]


def test_read_pages_through_a_view_without_loss(run, task):
    write_files(task, {"workspace/long.txt": "".join(f"line {n}\n" for n in range(5000)) + "x" * 50_000})

    def read_on(request):
        more = re.search(r"offset=(\d+)\.\]$", request.messages[-1].text)
        return call("read", path="workspace/long.txt", offset=int(more[1])) if more else DONE

    _, model = run(script(resolve=[call("read", path="workspace/long.txt"), *[read_on] * 20], judge=[SELECT]))
    text = "\n".join(told(model, "resolve"))
    assert re.findall(r"line (\d+)", text) == [str(n) for n in range(5000)]
    assert sum(map(len, re.findall("x{2,}", text))) == 50_000


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"path": "./workspace/sales.txt", "locator": "L2"}, "]\nL2\tsouth 50\nL3"),
        ({"path": "workspace/sales.txt", "locator": "L9"}, "nothing is at 'L9'"),
        ({"path": "workspace/sales.txt", "offset": 900}, "past the end"),
        ({"path": "workspace/sales.txt", "image": True}, "has no picture"),
        ({"path": "rollouts"}, "r1/\nr2/\nr3/"),
        ({"path": "workspace/absent.txt"}, "no such file"),
        ({"path": "/etc/passwd"}, "give a relative path"),
        ({"path": "scratch/../../../journal.jsonl"}, "give a relative path"),
        ({"path": "a\0b"}, "give a relative path"),
    ],
)
def test_read(results, arguments, expected):
    assert expected in results(call("read", **arguments))[0]


def test_read_shows_a_file_as_it_is_now(results):
    read = call("read", path="scratch/a.txt")
    shown = results(bash("echo one > scratch/a.txt"), read, bash("echo two > scratch/a.txt"), read)
    assert [shown[1][-3:], shown[3][-3:]] == ["one", "two"]


@pytest.mark.parametrize("sees", [True, False])
def test_an_image_goes_to_a_model_that_can_see_and_needs_no_quote(run, task, sees):
    picture = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(picture, "PNG")
    write_files(task, {"workspace/chart.png": picture.getvalue()})
    submit = call("submit_resolve", findings=[dispute(cite("resolve-1", ""))])
    model = ScriptedModel(
        script(resolve=[call("read", path="workspace/chart.png"), submit, DONE], judge=[SELECT])
    )
    model.sees_images = sees
    result, _ = run(model)
    second = [request for request in model.requests if request.context == "resolve"][1]
    assert len(second.messages[-1].images) == len(result.records["resolve"]["findings"]) == int(sees)
    assert ("image" in second.tools[1].parameters["properties"]) == sees
