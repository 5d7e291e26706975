"""From a model's name to its provider, route and table entry, or to the reason that it cannot work."""

import difflib
import importlib.util
import os
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from veriharness import InputError
from veriharness_plugins.models.failures import without_secrets
from veriharness_plugins.models.library import Json, litellm

Route = Literal["chat", "messages", "responses"]

OLLAMA_ADDRESS = "http://localhost:11434"
LOCAL_PROVIDERS = ("hosted_vllm", "llamafile", "lm_studio")
CLAUDE_RESELLERS = ("azure_ai", "bedrock", "vertex_ai")
# Merely looking these up starts a sign-in that prints a code and waits for a browser.
INTERACTIVE_PROVIDERS = ("chatgpt", "github_copilot")
# Any one variable will do. Bedrock has none to check: a profile or a machine's role may hold its keys.
KEYS = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "azure": ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AD_TOKEN", "AZURE_CLIENT_ID"),
    "bedrock": (),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "openai": ("OPENAI_API_KEY",),
    "vertex_ai": ("VERTEXAI_PROJECT",),
}


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    provider: str
    model: str
    route: Route = "chat"
    api_base: str | None = None
    api_key: str | None = field(default=None, repr=False)
    """Set only where LiteLLM would not find the right one in the environment."""
    local: bool = False
    """The user's own server, whose model may be anything, whatever it is called."""
    entry: Json = field(default_factory=dict)
    """What LiteLLM's table says of the model: prices, limits and abilities."""


def find_endpoint(name: str, api_base: str | None) -> Endpoint:
    if api_base is not None:
        _check_address(api_base)
    provider, model = _split(name)
    if local := _local_endpoint(name, provider, model, api_base):
        return local
    route = _route(provider, model)
    if route == "responses":
        model = model.removeprefix("responses/")
    _check_setup(name, provider, api_base)
    return Endpoint(
        provider=provider, model=model, route=route, api_base=api_base, entry=_entry(provider, model)
    )


def _check_address(address: str) -> None:
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(
            f"'{without_secrets(address, address)}' is not a server's address. "
            "Write it like http://localhost:8000/v1."
        )


def _split(name: str) -> tuple[str, str]:
    prefix, _, rest = name.partition("/")
    if prefix in INTERACTIVE_PROVIDERS:
        raise InputError(
            f"Model '{name}' needs a sign-in through a browser. Use a provider that takes a key."
        )
    if prefix in ("openai", "ollama", "ollama_chat", *LOCAL_PROVIDERS):
        provider, model = prefix, rest
    else:
        try:
            model, provider, _, _ = litellm().get_llm_provider(name)
        except litellm().BadRequestError:
            raise InputError(f"No provider is known for model '{name}'. {_naming_fix(name)}") from None
    if not model.strip():
        raise InputError(f"'{name}' names a provider and no model. Write {provider}/NAME.")
    return provider, model


def _naming_fix(name: str) -> str:
    prefix, slash, rest = name.partition("/")
    if slash:
        providers = [provider.value for provider in litellm().LlmProviders]
        close = [f"{match}/{rest}" for match in difflib.get_close_matches(prefix.lower(), providers, 1, 0.75)]
    else:
        close = difflib.get_close_matches(name.lower(), litellm().model_cost, 1, 0.85)
    guess = f"Did you mean '{close[0]}'? " if close else ""
    return (
        f"{guess}Write PROVIDER/NAME, where PROVIDER is anthropic, gemini, openai or another of LiteLLM's. "
        "For a server of your own, write openai/NAME and give --api-base."
    )


def _local_endpoint(name: str, provider: str, model: str, api_base: str | None) -> Endpoint | None:
    if provider in ("ollama", "ollama_chat"):
        # LiteLLM's `ollama/` route only imitates tool calls. Ollama's OpenAI-compatible one has real ones.
        address = (api_base or os.environ.get("OLLAMA_API_BASE") or OLLAMA_ADDRESS).rstrip("/")
        api_base, key = address.removesuffix("/v1") + "/v1", "OLLAMA_API_KEY"
    elif provider in LOCAL_PROVIDERS:
        variable, key = f"{provider.upper()}_API_BASE", f"{provider.upper()}_API_KEY"
        if not (api_base := api_base or os.environ.get(variable)):
            raise InputError(f"Model '{name}' needs its server's address. Give --api-base or set {variable}.")
    elif provider == "openai" and not model.startswith("responses/"):
        if not _entry(provider, model):
            api_base = api_base or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
        key = "OPENAI_API_KEY"
    else:
        return None
    if not api_base:
        return None
    api_key = os.environ.get(key) or "none"
    # Under `openai`, LiteLLM picks the API and rewrites the request by the model's name.
    return Endpoint(provider="custom_openai", model=model, api_base=api_base, api_key=api_key, local=True)


def _route(provider: str, model: str) -> Route:
    if provider == "anthropic" or (provider in CLAUDE_RESELLERS and "claude" in model.lower()):
        return "messages"
    return "responses" if provider == "openai" else "chat"


def _entry(provider: str, model: str) -> Json:
    # `get_model_info` would invent zero prices for a name that merely looks like Claude's or Gemini's.
    table = litellm().model_cost
    for key in (f"{provider}/{model}", model):
        if table.get(key, {}).get("litellm_provider", "").startswith(provider):
            return dict(table[key])
    return {}


def _check_setup(name: str, provider: str, api_base: str | None) -> None:
    if provider in KEYS:
        choices = KEYS[provider]
        missing = [] if any(os.environ.get(key, "").strip() for key in choices) else list(choices[:1])
        if provider == "azure" and not (api_base or os.environ.get("AZURE_API_BASE")):
            missing.append("AZURE_API_BASE")
    else:
        missing = litellm().validate_environment(name, api_base=api_base)["missing_keys"]
    if missing:
        fix = f"Model '{name}' needs {' and '.join(missing)}. Set that in the environment."
        if provider == "vertex_ai" and name.startswith("gemini"):
            fix += f" That name means Vertex AI; to use GEMINI_API_KEY instead, write gemini/{name}."
        if provider == "openai" and not api_base:
            fix += " For a server of your own, give --api-base instead."
        raise InputError(fix)
    if provider == "vertex_ai" and not (
        importlib.util.find_spec("google") and importlib.util.find_spec("google.auth")
    ):
        raise InputError(f"Model '{name}' needs Google's library. Run: pip install google-cloud-aiplatform")
