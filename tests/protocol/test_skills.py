import pytest

from tests.support.tasks import DELIVER, EDIT, REVISE, SELECT, bash, opening, script, told, write_files
from veriharness import InputError


def skill(name, applies_to=None, body=None):
    metadata = f"metadata:\n  applies-to: '{applies_to}'\n" if applies_to else ""
    body = body or f"Body of {name}."
    return f"---\nname: {name}\ndescription: About {name}.\nlicense: MIT\n{metadata}---\n\n{body}\n"


def library(tmp_path, **skills):
    files = {f"{name.replace('_', '-')}/SKILL.md": text for name, text in skills.items()}
    return write_files(tmp_path / "library", files)


def test_a_skill_mounts_when_its_stage_and_a_file_both_match(run, tmp_path):
    folder = library(
        tmp_path,
        evidence_text=skill("evidence-text", "*.pdf, *.TXT"),
        evidence_sheet=skill("evidence-sheet", "*.xlsx"),
        repair_any=skill("repair-any"),
        my_own=skill("my-own"),
    )
    write_files(folder, {"repair-any/scripts/go.sh": "echo it runs"})
    judge = [bash("ls skills"), REVISE, bash("ls skills; sh skills/repair-any/scripts/go.sh"), EDIT, DELIVER]
    result, model = run(script(judge=judge), skills=folder)
    first, _, delivery_prompt, second, _ = told(model, "judge")
    assert first.split("\n")[1:] == ["evidence-text"]
    assert second.split("\n")[1:] == ["evidence-text", "repair-any", "it runs"]
    assert "Body of evidence-text." in opening(model, "judge")
    assert ("Body of repair-any." in delivery_prompt, "Body of evidence" in delivery_prompt) == (True, False)
    assert any("No stage mounts the skill my-own" in warning for warning in result.warnings)


def test_a_long_skill_is_described_and_left_to_be_read(run, tmp_path):
    folder = library(tmp_path, evidence_long=skill("evidence-long", body="word " * 9_000))
    _, model = run(script(judge=[SELECT]), skills=folder)
    assert "About evidence-long. Its SKILL.md has the rest." in opening(model, "judge")


def test_a_skill_as_windows_saves_it_is_the_same(run, tmp_path):
    text = skill("evidence-a", "*.txt")
    openings = [
        opening(run(script(judge=[SELECT]), skills=library(tmp_path, evidence_a=saved))[1], "resolve")
        for saved in (text, text.replace("\n", "\r\n").encode("utf-8-sig"))
    ]
    assert openings[0] == openings[1]
    assert "Body of evidence-a." in openings[1]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a/SKILL.md": "Just text."}, "SKILL.md:1: a skill starts with `name`"),
        ({"a/SKILL.md": "---\nname: a\n---\n"}, "description: this key is required"),
        ({"a/SKILL.md": skill("b")}, "SKILL.md:2: name: it must be its folder's name, 'a'"),
        ({"A/SKILL.md": skill("A")}, "use lower-case letters"),
        ({"a/SKILL.md": skill("a").encode("utf-16")}, "Save it as UTF-8"),
        ({"a/skill.md": skill("a")}, "has no SKILL.md"),
        ({"a.md": skill("a")}, "holds no skill"),
        ({}, "does not exist"),
    ],
)
def test_a_bad_library_is_named(run, tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        run({}, skills=write_files(tmp_path / "library", files))


def test_a_glob_that_matches_no_skill_is_a_warning(run, protocol):
    result, _ = run(
        script(judge=[SELECT]), protocol=protocol("extends: full\nstages: {resolve: {skills: [resolv-*]}}")
    )
    assert "No skill matches 'resolv-*'." in result.warnings
