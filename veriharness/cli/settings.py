"""Turns the text of flags into the arguments of `verify`."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from veriharness.defaults import DEFAULT_ALIAS, MODEL_VARIABLE
from veriharness.errors import InputError
from veriharness.interfaces.model import ModelOptions, Prices

_FOR_ALL = ""


def aliased(flag: str, values: Sequence[str] | None, *, bare: str = DEFAULT_ALIAS) -> dict[str, str]:
    """`[ALIAS=]VALUE` flags, by alias."""
    bound: dict[str, str] = {}
    for value in values or ():
        found = re.fullmatch(r"([A-Za-z][\w-]*)=(.*)", value)
        alias, text = found.groups() if found else (bare, value)
        if alias in bound or not text:
            fault = "is given twice" if text else "is empty"
            raise InputError(
                f"{flag} {fault}{f' for {alias}' if found else ''}. Write {flag} [ALIAS=]VALUE, once an alias."
            )
        bound[alias] = text
    return bound


def limits(values: Sequence[str] | None) -> dict[str, float]:
    parsed = {}
    for value in values or ():
        name, _, number = value.partition("=")
        try:
            parsed[name.replace("-", "_")] = float(number)
        except ValueError:
            raise InputError(
                f"--limit {value}: write a name and a number, such as --limit turns=80."
            ) from None
    return parsed


def model_options(
    models: dict[str, str],
    shared: ModelOptions,
    api_bases: Sequence[str] | None,
    prices: Sequence[str] | None,
) -> dict[str, ModelOptions]:
    """An address with no alias is for every model. A price with none is for the default model, under any alias."""
    names = {DEFAULT_ALIAS: os.environ.get(MODEL_VARIABLE, ""), **models}
    addresses = aliased("--api-base", api_bases, bare=_FOR_ALL)
    priced = {alias: _prices(text) for alias, text in aliased("--price", prices).items()}
    by_name = {names[alias]: price for alias, price in priced.items() if alias in names}
    return {
        alias: replace(
            shared,
            api_base=addresses.get(alias, addresses.get(_FOR_ALL)),
            prices=priced.get(alias, by_name.get(names.get(alias, ""))),
        )
        for alias in (names.keys() | addresses.keys() | priced.keys()) - {_FOR_ALL}
    }


def _prices(text: str) -> Prices:
    try:
        amounts = [float(amount) for amount in text.split(",")]
    except ValueError:
        amounts = []
    if not 2 <= len(amounts) <= 4 or not all(0 <= amount < math.inf for amount in amounts):
        raise InputError(
            f"--price {text}: write IN,OUT[,CACHE_READ[,CACHE_WRITE]] in dollars a million tokens, such as 3,15,0.3."
        )
    return Prices(**dict(zip(("input", "output", "cache_read", "cache_write"), amounts, strict=False)))
