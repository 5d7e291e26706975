"""A model that cannot work is refused before anything is sent, with the cause and the fix."""

import importlib.util
import re

import pytest

from veriharness import InputError, ModelOptions, Prices
from veriharness_plugins.models import veriharness_model

ADDRESS = "http://127.0.0.1:9/v1"  # Never called.


@pytest.fixture
def keys(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY", "GROQ_API_KEY"):
        monkeypatch.setenv(name, "dummy-key")


def model(name, **options):
    return veriharness_model(name, ModelOptions(**options))


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        ("llama3", "write openai/NAME and give --api-base"),
        ("antropic/claude-opus-5-5", "Did you mean 'anthropic/claude-opus-5-5'"),
        ("Anthropic/claude-opus-5-5", "Did you mean 'anthropic/claude-opus-5-5'"),
        ("cluade-opus-5-5", "Did you mean 'claude-opus-5-5'"),
        ("openai/", "Write openai/NAME"),
        ("hosted_vllm/qwen3", "Give --api-base or set HOSTED_VLLM_API_BASE"),
        ("claude-opus-5-5", "ANTHROPIC_API_KEY"),
        ("gemini/gemini-3.5-flash", "GEMINI_API_KEY"),
        ("gemini-3.5-flash", "VERTEXAI_PROJECT.*write gemini/gemini-3.5-flash"),
        ("gpt-5.5", "OPENAI_API_KEY"),
        ("openai/qwen3", "OPENAI_API_KEY.*--api-base"),
        ("azure/my-deployment", "AZURE_API_KEY and AZURE_API_BASE"),
        ("openrouter/qwen/qwen3", "OPENROUTER_API_KEY"),
    ],
)
def test_bad_name_or_missing_key(name, fix, capfd):
    with pytest.raises(InputError, match=fix):
        model(name)
    assert capfd.readouterr().out == ""


def test_blank_key_is_a_missing_key(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", " ")
    with pytest.raises(InputError, match="ANTHROPIC_API_KEY"):
        model("claude-opus-5-5")


def test_vertex_without_googles_library(monkeypatch):
    if importlib.util.find_spec("google") and importlib.util.find_spec("google.auth"):
        pytest.skip("Google's library is installed")
    monkeypatch.setenv("VERTEXAI_PROJECT", "example")
    with pytest.raises(InputError, match="pip install"):
        model("vertex_ai/claude-opus-5-5")


@pytest.mark.parametrize(
    "address", ["localhost:8000", "", "http://", "http://localhost:port", "ann:hunter2@host/v1"]
)
def test_bad_address(address):
    with pytest.raises(InputError, match="Write it like http://") as failure:
        model("openai/qwen3", api_base=address)
    assert "hunter2" not in str(failure.value)


@pytest.mark.usefixtures("keys")
@pytest.mark.parametrize(
    ("name", "effort", "cause"),
    [
        ("gpt-4.1", "high", "has no reasoning effort"),
        ("gpt-5.5", "minimal", "does not take reasoning effort 'minimal'"),
        ("claude-opus-5-5", "hihg", "Choose from: none, minimal, low"),
        ("text-embedding-3-small", None, "cannot call tools"),
    ],
)
def test_setting_that_the_model_would_reject(name, effort, cause):
    with pytest.raises(InputError, match=cause):
        model(name, reasoning_effort=effort)


@pytest.mark.usefixtures("keys")
def test_table_gives_window_prices_and_abilities():
    haiku = model("claude-haiku-4-5")
    assert (haiku.window, haiku.sees_images, haiku.charges_cache_writes) == (200_000, True, True)
    assert haiku.prices == Prices(input=1, output=5, cache_read=0.1, cache_write=1.25)
    assert not model("gpt-3.5-turbo").sees_images
    assert [model(name).charges_cache_writes for name in ("gpt-5.5", "gpt-6-sol")] == [False, True]


@pytest.mark.usefixtures("keys")
def test_users_window_wins():
    assert model("claude-haiku-4-5", window=50_000).window == 50_000
    assert model("openai/qwen3", api_base=ADDRESS, window=8192).window == 8192


@pytest.mark.usefixtures("keys")
def test_one_provider_does_not_borrow_anothers_price():
    assert model("groq/gpt-5.5").prices is None


def test_names_in_the_manual_work_with_the_variables_beside_them(pytestconfig, monkeypatch):
    manual = (pytestconfig.rootpath / "docs/providers.md").read_text()
    table = manual.partition("## Names and keys")[2].partition("\n## ")[0]
    rows = [re.findall(r"`(.+?)`", row) for row in table.splitlines() if row.startswith("|") and "/" in row]
    assert len(rows) > 3
    for name, *variables in rows:
        if name.startswith("vertex_ai/"):
            continue  # It needs Google's library, which is optional.
        with monkeypatch.context() as environment:
            for variable in variables:
                environment.setenv(variable, "dummy")
            assert model(name).prices or name.startswith("azure/"), name
