"""Aligns the figures in prose by the words around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from veriharness.survey.entries import Entry, is_omission, sides_of, waning
from veriharness.survey.matching import match_up
from veriharness.survey.tables import Line
from veriharness.survey.values import Figure, figures_in, is_year
from veriharness.text import shorten

MAX_FIGURES = 10_000
"""In one version of a file. Later lines are compared as text."""
CONTEXT_CHARS = 90
MIN_LIKENESS = 0.5

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+(?![a-z\d])|;\s+")
_CLAUSE_END = re.compile(r"[,;(]\s|\s(?:and|but|while|whereas|against|versus|vs|from)\s")
_LIST_MARK = re.compile(r"[\s#*(]*\d+(?:\.\d+)*[.)]\s|#+ [\d.]+\s")
_ASSERTS = re.compile(r"(?:[:=]|\b(?:is|was|are|were))[\s*]*$")
_WORD = re.compile(r"[^\W_]+")
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4"}
_PART_OF_YEAR = re.compile(rf"({'|'.join(_ORDINALS)})[ -](?=(q)uarter|(h)alf)")
_PERIOD = re.compile(
    r"(?:fy)?(?P<year>(?:19|20)\d\d)|(?P<part>q[1-4]|h[12]|january|february|march|april|june|july|august"
    r"|september|october|november|december)"
)
_FILLER = frozenset(
    _WORD.findall(
        """a an the of for in on at to by with from as and or but is are was were be been has have had it its
        this that which we our s about around approximately came come comes reached stood amounted total
        totalled totaled overall financial fiscal year fy"""
    )
)


@dataclass(frozen=True, slots=True)
class _Mention:
    locator: str
    text: str
    figure: Figure
    quote: str
    words: frozenset[str]
    years: frozenset[str]
    parts: frozenset[str]
    """Quarters, halves and months."""


def align_prose(versions: Sequence[Sequence[Line]], mark: str | None) -> tuple[list[Entry], list[str]]:
    """The figures as entries, and a note if the versions differ in more than those."""
    mentions, wordings = zip(*(_scan(lines, mark) for lines in versions), strict=True)
    entries = []
    for rank, group in enumerate(match_up(mentions, _traits, _likeness)):
        first = next(each for each in group if each)
        texts = [each and each.text for each in group]
        sides = sides_of(each and each.figure.key for each in group)
        entry = Entry(f'{first.locator}, "{first.quote}"', texts, sides, figure=first.text, mark=mark)
        entry.weight = (1.2 if sides and is_omission(entry) else 3.2) - waning(rank // 5)
        entries.append(entry)
    return entries, list(_differences(wordings))


def _differences(wordings: Sequence[Sequence[tuple[str, str]]]) -> Iterator[str]:
    texts = [tuple(text for _, text in lines) for lines in wordings]
    if len(set(texts)) == 1:
        return
    common = set(texts[0]).intersection(*texts)
    places = list(dict.fromkeys(at for lines in wordings for at, text in lines if text not in common))
    if places:
        listed = ", ".join(places[:6]) + (f" and {len(places) - 6:,} more places" if places[6:] else "")
        yield f"the wording differs at {listed}; only figures were compared there."
    else:
        yield "the same lines stand in different orders, or are repeated."


def _scan(lines: Sequence[Line], mark: str | None) -> tuple[list[_Mention], list[tuple[str, str]]]:
    """The figures, and the lines with the figures blanked out."""
    mentions: list[_Mention] = []
    wording = []
    above = ""
    for locator, (text,), _ in lines:
        for line in filter(None, map(str.rstrip, text.split("\n"))):
            if len(mentions) >= MAX_FIGURES or not any(map(str.isdigit, line)):
                wording.append((locator, line))
                above = line
                continue
            start = numbered.end() if (numbered := _LIST_MARK.match(line)) else 0
            blanked = [line[:start]]
            for sentence in _SENTENCE_END.split(line[start:]):
                found, rest = _sentence(locator, sentence, above, mark)
                mentions += found
                blanked.append(rest)
            wording.append((locator, " ".join(blanked)))
    return mentions, wording


def _sentence(locator: str, text: str, above: str, mark: str | None) -> tuple[list[_Mention], str]:
    found = [
        (match, figure)
        for match, figure in figures_in(text, mark)
        if not is_year(match[0]) or _ASSERTS.search(text[max(0, match.start() - 12) : match.start()])
    ]
    edges = [0, *(edge for match, _ in found for edge in match.span()), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    mentions = []
    for index, (match, figure) in enumerate(found):
        # The words between two figures are parted where the clause ends.
        before = _CLAUSE_END.split(gaps[index], maxsplit=1)[-1] if index else gaps[0]
        after = _CLAUSE_END.split(gaps[index + 1], maxsplit=1)[0]
        if len(before) > CONTEXT_CHARS:
            before = before[-CONTEXT_CHARS:].partition(" ")[2]
        if len(after) > CONTEXT_CHARS // 2:
            after = after[: CONTEXT_CHARS // 2].rpartition(" ")[0]
        if len(found) == 1 and not _WORD.search(before + after):
            before = f"{shorten(above, CONTEXT_CHARS)} {before}"
        quote = f"{before}___{after}".strip()
        mentions.append(_Mention(locator, match[0], figure, quote, *_label(f"{before} {after}")))
    return mentions, "\0".join(gaps)


def _label(text: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    spelt = _PART_OF_YEAR.sub(lambda m: f"{m[2] or m[3]}{_ORDINALS[m[1]]} ", text.casefold())
    words: set[str] = set()
    years: set[str] = set()
    parts: set[str] = set()
    for word in _WORD.findall(spelt):
        if period := _PERIOD.fullmatch(word):
            (years if period["year"] else parts).add(period["year"] or word)
        elif word not in _FILLER:
            words.add(word.removesuffix("s"))
    return frozenset(words), frozenset(years), frozenset(parts)


def _traits(mention: _Mention) -> object:
    return mention.words, mention.years, mention.parts, mention.figure.unit == "%"


def _likeness(first: _Mention, second: _Mention) -> float:
    """Figures for different periods are never one claim, nor is a share one with an amount."""
    if first.parts != second.parts or (first.years and second.years and first.years != second.years):
        return 0
    if (first.figure.unit == "%") != (second.figure.unit == "%"):
        return 0
    shared = len(first.words & second.words)
    periods = len(first.parts) + len(first.years & second.years)
    if first.figure.key == second.figure.key and (shared or periods):
        return MIN_LIKENESS + _overlap(first, second, shared, periods)
    overlap = _overlap(first, second, shared, periods)
    return overlap if shared and overlap >= MIN_LIKENESS else 0


def _overlap(first: _Mention, second: _Mention, shared: int, periods: int) -> float:
    return 2 * (shared + periods) / (len(first.words) + len(second.words) + 2 * periods)
