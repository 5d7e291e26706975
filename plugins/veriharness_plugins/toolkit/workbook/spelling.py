"""A formula as a person types it, checked and spelled as the file must hold it."""

import re
from collections.abc import Sequence

import formualizer

from veriharness import InputError
from veriharness_plugins.readers.spreadsheets.addresses import split_locator
from veriharness_plugins.readers.spreadsheets.formulas import tokens

MAX_FORMULA_CHARS = 8192

# Functions newer than Excel 2007 are stored with a prefix. Without it, Excel shows #NAME?.
_SPILLING = """
    BYCOL BYROW CHOOSECOLS CHOOSEROWS DROP EXPAND FILTER GROUPBY HSTACK MAKEARRAY MAP PIVOTBY RANDARRAY SCAN
    SEQUENCE SORT SORTBY TAKE TEXTSPLIT TOCOL TOROW TRIMRANGE UNIQUE VSTACK WRAPCOLS WRAPROWS
"""
_NEWER = """
    ACOT ACOTH AGGREGATE ARABIC ARRAYTOTEXT BASE BITAND BITLSHIFT BITOR BITRSHIFT BITXOR COMBINA CONCAT COT COTH
    CSC CSCH DAYS DECIMAL FILTERXML FORMULATEXT GAMMA GAUSS IFNA IFS IMAGE IMCOSH IMCOT IMCSC IMCSCH IMSEC
    IMSECH IMSINH IMTAN ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA LET MAXIFS MINIFS MUNIT NUMBERVALUE PDURATION
    PERCENTOF PERMUTATIONA PHI REDUCE REGEXEXTRACT REGEXREPLACE REGEXTEST RRI SEC SECH SHEET SHEETS SWITCH
    TEXTAFTER TEXTBEFORE TEXTJOIN UNICHAR UNICODE VALUETOTEXT WEBSERVICE XLOOKUP XMATCH XOR
"""
# So is every function with a dot in its name, but for these.
_OLDER_WITH_A_DOT = {"ERROR.TYPE", "ISO.CEILING", "ECMA.CEILING", "NETWORKDAYS.INTL", "WORKDAY.INTL"}
_QUOTED = re.compile(r""""(?:[^"]|"")*"|'(?:[^']|'')*'(?=!)|\{[^{}]*\}""")


def stored_formula(typed: str, sheets: Sequence[str], *, array: bool) -> str:
    """`typed` has no `=`. Raises `InputError` for a formula that would make Excel call the file corrupt."""
    _check_syntax(typed)
    known = {sheet.casefold() for sheet in sheets}
    stored = typed
    for token in reversed(list(tokens(typed))):
        named = split_locator(token["sheets"])[0] if token["sheets"] else ""
        if named and not named.startswith("[") and not set(named.casefold().split(":")) <= known:
            raise InputError(f"={typed} refers to '{named}', and there is no such sheet")
        if (function := token["function"]) and not function.startswith("_xl"):
            spelled = _stored_function(function.upper(), typed, array)
            stored = stored[: token.start("function")] + spelled + stored[token.end("function") :]
    return stored


def _check_syntax(typed: str) -> None:
    if len(typed) > MAX_FORMULA_CHARS or not typed.replace("\n", "").isprintable():
        raise InputError(f"a formula holds at most {MAX_FORMULA_CHARS:,} characters, all printable")
    bare = _QUOTED.sub("", typed)
    if "[@" in bare:
        raise InputError(f"={typed}: a file spells [@Price] as Table[[#This Row],[Price]]")
    if re.search(r"[;@]|\d#", re.sub(r"\[[^\[\]]*\]", "", bare)):
        raise InputError(f"={typed}: separate arguments with commas, and use neither @ nor A1#")
    try:
        formualizer.parse("=" + typed)
    except Exception as error:
        raise InputError(f"={typed} is not a valid formula: {error}") from error


def _stored_function(name: str, typed: str, array: bool) -> str:
    if name in ("LET", "LAMBDA") and "_xlpm." not in typed:
        raise InputError(f"={typed}: a file spells each variable of {name} with a prefix, as in _xlpm.total")
    if name in _SPILLING.split() and not array:
        raise InputError(
            f"{name} gives an array: write the formula as {{={typed}}}, on the range that it fills"
        )
    if name in ("FILTER", "SORT"):
        return f"_xlfn._xlws.{name}"
    newer = name in (_NEWER + _SPILLING).split() or ("." in name and name not in _OLDER_WITH_A_DOT)
    return f"_xlfn.{name}" if newer else name
