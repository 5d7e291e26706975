"""Rollouts that deliver nothing, or lack a file that the task names."""

import re
import shlex
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from pathlib import PurePosixPath

from veriharness import Stage
from veriharness_plugins.roles.mechanical.findings import NO_WORK, UNUSABLE, Finding, cite, cut
from veriharness_plugins.roles.mechanical.pool import HOLDINGS, PATCH_SUFFIXES, File, Pool
from veriharness_plugins.roles.records import Citation
from veriharness_plugins.rules.common import listed

MISNAMED = 2
MOST_NAMES = 30
_DOCUMENTS = {".xlsx", ".xlsm", ".docx", ".pptx", ".pdf", ".csv", ".tsv", ".json", ".md", ".txt", ".html"}

_NAME = r"\w[\w./-]{0,200}\.[A-Za-z]\w{0,7}"
_CUES = re.compile(
    rf"""
      (?P<link>\w{{2,8}}://\S+)
    | [`"“](?P<quoted>\w[\w /-]{{0,80}}\.[A-Za-z]\w{{0,7}})[`"”] | (?<![\w.-])(?!e\.g\b)(?P<name>{_NAME})\b
    | \b(?P<doubt>not|never|no|without|don.t|optional(ly)?|may|if|unless|either|or|e\.g|such\ as|example)\b
    | \b(?P<make>writ(e|ten)|saved?|created?|produce|deliver(ables?)?|outputs?|submit|generate|export|return
        |report|put|build|make|prepare|draft|store|hand\ in|named|called)\b
    | \b(?P<use>read|from|using|use|see|given|inputs?|based\ on|attached|provided|like)\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"\s*([-*+]|\d+[.)])\s")
_BLOCKS = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*+#]+|\d+[.)])\s)")
_SENTENCES = re.compile(r"(?<=[.;!?])(?<!e\.g\.)(?<!\d\.)\s+")


def named_outputs(spec: str) -> Iterator[str]:
    """File names that follow a word such as `write`, in their sentence or in what leads into their list.

    A sentence that forbids, allows or offers a choice demands nothing.
    """
    lead_in = False
    for block in _BLOCKS.split(spec):
        in_list = bool(_LIST_ITEM.match(block))
        for sentence in _SENTENCES.split(block):
            cues = list(_CUES.finditer(sentence))
            wanted, is_firm = in_list and lead_in, not any(cue["doubt"] for cue in cues)
            for cue in cues:
                if name := cue["quoted"] or cue["name"]:
                    yield from [PurePosixPath(name).name] if wanted and is_firm else []
                elif not cue["link"]:
                    wanted = bool(cue["make"])
            lead_in = lead_in if in_list else wanted and is_firm


async def absences(stage: Stage, pool: Pool) -> AsyncIterator[Finding]:
    working = pool.working()
    idle = [rollout for rollout in pool.delivered if rollout not in working]
    if empty := [rollout for rollout in idle if not any(file.digest for file in pool.delivered[rollout])]:
        yield Finding(
            claim="The rollout delivers nothing, or only blank files",
            kind="empty",
            verdict="fault",
            rollouts=empty,
            weight=NO_WORK,
            conclusion="There is no work to judge.",
            evidence=await holdings(stage, empty),
        )
    if unchanged := [rollout for rollout in idle if rollout not in empty]:
        copy = next(file for file in pool.delivered[unchanged[0]] if file.digest)
        source = next(file for file in pool.inputs if file.digest == copy.digest)
        yield Finding(
            claim=f"The rollout only hands back inputs, such as {cut(source.path)}",
            kind="unchanged",
            verdict="fault",
            rollouts=unchanged,
            weight=NO_WORK,
            conclusion="Each of its files equals an input, byte for byte.",
            evidence=[cite(pool.listing, copy.digest)],
        )
    names = _demanded(stage, pool)
    for name in names:
        async for finding in _lacking(stage, name, names, working):
            yield finding
    _warn_of_other_formats(stage, working)


def _demanded(stage: Stage, pool: Pool) -> list[str]:
    delivered = {file.basename for own in pool.delivered.values() for file in own}
    given = {PurePosixPath(path).name.casefold() for path in stage.files if not path.startswith("rollouts/")}
    # Where the work is a patch, the files that a task names are mostly inside it.
    suffixes = {*PATCH_SUFFIXES, *(() if any(n.endswith(PATCH_SUFFIXES) for n in delivered) else _DOCUMENTS)}
    names = {name.casefold(): name for name in named_outputs(stage.spec)}
    return [
        name
        for key, name in names.items()
        if key not in given and (key in delivered or PurePosixPath(key).suffix in suffixes)
    ][:MOST_NAMES]


async def _lacking(
    stage: Stage, name: str, demanded: list[str], working: dict[str, list[File]]
) -> AsyncIterator[Finding]:
    wanted, taken = File(name, name, ""), {other.casefold() for other in demanded}
    suffixes = PATCH_SUFFIXES if wanted.suffix in PATCH_SUFFIXES else (wanted.suffix,)
    missing, misnamed = [], []
    for rollout, own in working.items():
        alike = [file for file in own if file.digest and file.suffix in suffixes]
        if any(file.basename == wanted.basename for file in alike):
            continue
        # A spare file stands in for one name only: the first of its format that the rollout lacks.
        held = {file.basename for file in alike}
        earlier = [n.casefold() for n in demanded[: demanded.index(name)] if n.casefold().endswith(suffixes)]
        if len(held - taken) <= len(set(earlier) - held):
            missing.append(rollout)
        elif len(own) > 1:  # a lone file is often renamed after its agent
            misnamed.append(rollout)
    for rollouts, is_missing in ((missing, True), (misnamed, False)):
        if rollouts:
            is_shared = len(rollouts) == len(working)
            yield Finding(
                claim=f"The task asks for {name}, which is missing or blank",
                kind="missing-file" if is_missing else "misnamed-file",
                verdict="fault" if is_missing and not is_shared else "suspect",
                rollouts=rollouts,
                weight=UNUSABLE if is_missing and not is_shared else MISNAMED,
                conclusion=f"{'No' if is_missing else 'Another'} file of that format may stand in for it.",
                evidence=await holdings(stage, rollouts),
            )


async def holdings(stage: Stage, rollouts: list[str]) -> list[Citation]:
    """What they do deliver. An absence has no words of its own to quote."""
    check = await stage.run(f"{HOLDINGS} {shlex.join(rollouts)}")
    return [cite(check, check.output.partition("\n")[0])]


def _warn_of_other_formats(stage: Stage, working: dict[str, list[File]]) -> None:
    """Fewer faults can be found in a note than in a workbook, and that is no merit."""
    formats = {rollout: {file.suffix for file in own} for rollout, own in working.items()}
    counts = Counter(suffix for own in formats.values() for suffix in own)
    usual = sorted(suffix for suffix, count in counts.items() if count > len(working) / 2)
    if usual and (odd := [rollout for rollout, own in formats.items() if own.isdisjoint(usual)]):
        stage.warn(
            f"most rollouts deliver {listed(usual)}, but not {listed(odd)}, so other checks applied there."
        )
