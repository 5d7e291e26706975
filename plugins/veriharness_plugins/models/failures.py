"""A provider's error as a `ModelError`: whether to try again, when, and with no secret in its words."""

import math
import os
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal
from urllib.parse import unquote

from veriharness import ModelError
from veriharness_plugins.models.library import litellm

Kind = Literal["transient", "overflow", "setup", "rejected"]

MAX_MESSAGE = 800
LITELLM_PREFIX = re.compile(r"^((litellm\.)?\w*(Error|Timeout): )*(\w+Exception - )?")
SHORTEST_SECRET = 6  # Stand-ins such as "none" are also ordinary words.
SECRET_VARIABLE = re.compile(r"KEY|SECRET|PASSWORD|CREDENTIALS|(^|_)TOKEN($|_)")
URL_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
URL_PASSWORD = re.compile(r"^(?:\w+://)?[^:/]*:(.+)@")
URL_KEY = re.compile(r"([?&][\w-]*(?:key|token|sig|signature)=)[^&\s'\"]+", re.IGNORECASE)

# These come as 429 or 400, but waiting does not help.
NO_CREDIT = re.compile(
    r"insufficient_quota|credit balance is too low|billing_hard_limit|API usage limits|PerDay|limit: 0\b"
)
# Gemini's per-minute limit uses OpenAI's words for an empty account, and adds one of these.
BRIEF_QUOTA = re.compile(r"RESOURCE_EXHAUSTED|retryDelay|PerMinute")
OVERFLOW = re.compile(
    r"context_length_exceeded|exceeds? (the )?(available )?context (limit|size|window)"
    r"|maximum context length|prompt is too long|request_too_large",
    re.IGNORECASE,
)
NO_CREDENTIALS = re.compile(
    r"(locate|resolve|load \w+) credentials|credentials were not found|API_KEY_INVALID"
)
WAIT_IN_TEXT = re.compile(
    r"(?:retryDelay\W+|(?:retry|try again) in )((?:[\d.]+(?:ms|[hms]))+)", re.IGNORECASE
)
SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def model_error(name: str, error: Exception, api_base: str | None) -> ModelError:
    text = str(error)
    kind = _kind(error, text)
    wait = _retry_after(error, text) if kind == "transient" else None
    source = f"{name} at {api_base}" if api_base else name
    message = without_secrets(f"{source}: {type(error).__name__}: {LITELLM_PREFIX.sub('', text)}", api_base)
    return ModelError(" ".join(message.split())[:MAX_MESSAGE], kind=kind, retry_after=wait)


def without_secrets(text: str, api_base: str | None) -> str:
    secrets = [
        value.strip()
        for name, value in os.environ.items()
        if SECRET_VARIABLE.search(name) and len(value.strip()) >= SHORTEST_SECRET
    ]
    if login := URL_PASSWORD.search(api_base or ""):
        secrets += [login[1], unquote(login[1])]
    text = URL_KEY.sub(r"\1***", URL_LOGIN.sub("***@", text))
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def _kind(error: Exception, text: str) -> Kind:
    status = getattr(error, "status_code", None)
    if isinstance(error, litellm().ContextWindowExceededError) or status == 413 or OVERFLOW.search(text):
        return "overflow"
    out_of_quota = "exceeded your current quota" in text and not BRIEF_QUOTA.search(text)
    if (
        status in (401, 402, 403, 404)
        or out_of_quota
        or NO_CREDIT.search(text)
        or NO_CREDENTIALS.search(text)
    ):
        return "setup"
    if not isinstance(status, int):
        return "rejected"
    if "Error converting to valid response block" in text:
        status = 200  # For Gemini, LiteLLM reports this as a fault in the request.
    # A 200 is an error when its body is not a reply, as when a proxy sends a page of its own.
    return "transient" if status in (200, 408, 409, 429) or status >= 500 else "rejected"


def _retry_after(error: Exception, text: str) -> float | None:
    given: Mapping[str, str] = getattr(error, "litellm_response_headers", None) or {}
    headers = {name.lower(): value for name, value in given.items()}
    in_text = WAIT_IN_TEXT.search(text)
    readers: tuple[Callable[[], float], ...] = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: _seconds_until(headers["retry-after"]),
        lambda: _duration(in_text[1]) if in_text else math.nan,
    )
    for read in readers:
        try:
            seconds = read()
        except (KeyError, ValueError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    return None


def _seconds_until(date: str) -> float:
    moment = parsedate_to_datetime(date)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()


def _duration(text: str) -> float:
    parts = re.findall(r"([\d.]+)(ms|[hms])", text.lower())
    return sum(float(number) * SECONDS[unit] for number, unit in parts)
