"""Each fault in a protocol is named with its file, line, key and fix, before any model call."""

import pytest

from veriharness import InputError

OUT = "output: {type: object, properties: {n: {type: integer}, list: {type: array}}}"
A = f"stages:\n  a: {{role: agent, prompt: Go., {OUT}}}\n"

CASES = [
    ("stagez: {}", "2: stagez: unknown key. Did you mean 'stages'?"),
    (
        "stages:\n  a:\n    role: resolver\n    raeds: []",
        "5: stages.a.raeds: unknown key. Did you mean 'reads'?",
    ),
    (
        "stages:\n  a: {role: resolver}\n  a: {role: challenger}",
        "4: stages.a: duplicate key; the first is on line 3",
    ),
    ("stages:\n\ta: {}", "3: invalid YAML"),
    ("stages:\n  a: {skills: [x]}", "3: stages.a.role: this key is required"),
    ("stages:\n  a: {role: resolvr}", "3: stages.a.role: unknown role 'resolvr'. Did you mean 'resolver'?"),
    ("stages:\n  a b: {role: resolver}", "3: stages.a b: a name starts with a letter"),
    (
        "stages:\n  a: {role: resolver, reads: b}",
        "3: stages.a.reads: expected a list. Write it in brackets: [b]",
    ),
    ("stages:\n  a: {role: resolver, reads: [b]}", "3: stages.a.reads: no stage 'b'"),
    (
        "stages:\n  a: {role: resolver, reads: [b]}\n  b: {role: resolver, reads: [a]}",
        "a cycle: a reads b reads a",
    ),
    ("stages:\n  a: {role: resolver, with: {depth: 2}}", "3: stages.a.with.depth: unknown option"),
    (
        "stages:\n  a: {role: resolver, limits: {turns: 0}}",
        "3: stages.a.limits.turns: Input should be greater",
    ),
    ("stages:\n  a: {role: agent, prompt: Go.}", "needs an `output` schema"),
    (f"stages:\n  a: {{role: agent, {OUT}}}", "needs a `prompt`"),
    ("stages:\n  a: {role: resolver, prompt_file: gone.md}", "3: stages.a.prompt_file: Cannot read"),
    ("stages:\n  a: {role: resolver, prompt: a, prompt_file: b}", "has a `prompt` too"),
    ("stages:\n  a: {role: resolver, output: {type: array}}", "needs `type: object`"),
    ("stages:\n  a: {role: resolver, output: {type: objekt}}", "3: stages.a.output: not a valid JSON Schema"),
    (
        "stages:\n  a: {role: resolver, output: {type: object, properties: {x: {$ref: 'http://127.0.0.1:9/x'}}}}",
        "is not in this schema",
    ),
    (
        "stages:\n  a: {role: resolver, prompt: '{{ rolouts }}'}",
        "'rolouts' is undefined. Did you mean 'rollouts'?",
    ),
    ("stages:\n  a: {role: resolver, prompt: '{{ item }}'}", "'item' is undefined"),
    ("stages:\n  a: {role: resolver, prompt: '{{ task.text }}'}", "no field 'text'"),
    ("stages:\n  a: {role: resolver, prompt: '{{ 1 | nofilter }}'}", "No filter named 'nofilter'"),
    ("stages:\n  a: {role: resolver, prompt: '{% include \"x\" %}'}", "cannot load another"),
    ("stages:\n  a: {role: resolver, when: 1 +}", "3: stages.a.when: line 1 of the template"),
    (
        A + "  b: {role: resolver, when: records.a.n}",
        "4: stages.b.when: records.a is undefined. Add that stage",
    ),
    (A + "  b: {role: resolver, reads: [a], when: records.a.lst}", "no field 'lst'. Did you mean 'list'?"),
    (A + "  b: {role: resolver, for_each: a.list}", "'a' is not a stage that this one reads"),
    (A + "  b: {role: resolver, reads: [a], for_each: a.n}", "a.n is not a list"),
    (A + "  b: {role: resolver, context: a}", "share the context 'a', so one must come first"),
    (A + "  b: {role: resolver, context: a, reads: [a], repeat: 2}", "each item gets a fresh one"),
    (A + "contexts: {b: {}}", "4: contexts.b: no stage runs in this context"),
    (A + "contexts: {a: {sees: [out]}}", "`out` exists only after delivery"),
    (A + "contexts: {a: {network: true}}", "4: contexts.a.network: unknown key"),
    (A + "adjudication: {decision: a}", "the record of 'a' has no `base`"),
    (A + "adjudication: {rules: {open: {}}}", "unknown rule 'open'. Did you mean 'opens'?"),
    (A + "adjudication:\n  rules:\n    opens:", "6: adjudication.rules.opens: null removes"),
    ("extends: ful", "2: extends: Unknown protocol 'ful'. Did you mean 'full'?"),
    ("extends: mine.yaml", "would extend itself"),
    ("extends: full\nstages: {chalenge: null}", "Did you mean 'challenge'?"),
    ("extends: full\nstages: {adjudicate: {repeat: 2, context: null}}", "runs once"),
    ("extends: full\nstages: {deliver: {reads: [], context: null}}", "delivery follows the decision"),
    ("extends: full\nstages: {again: {role: deliverer, reads: [deliver]}}", "only one stage may"),
    ("extends: full\ncontexts: {judge: {tools: [read]}}", "needs the tool `bash`"),
    ("description: !!python/object/apply:os.getcwd []", "description"),
    ("a: &a [*a]", "past the limit"),
    (
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
        "past the limit",
    ),
]


@pytest.mark.parametrize(("text", "message"), CASES, ids=range(len(CASES)))
def test_a_fault_is_named(run, protocol, tmp_path, text, message):
    with pytest.raises(InputError) as raised:
        run({}, protocol=protocol(text), out=tmp_path / "run")
    assert message in str(raised.value)
    assert ".yaml:" in str(raised.value)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("first", "fix"), [("version: 2", "upgrade"), ("name: x", "write `version: 1`")])
def test_the_version_is_required(run, tmp_path, first, fix):
    (tmp_path / "p.yaml").write_text(f"{first}\nextends: full")
    with pytest.raises(InputError, match=fix):
        run({}, protocol=tmp_path / "p.yaml")


def test_a_fault_in_the_extended_file_points_there(run, protocol):
    protocol("stages:\n  a: {role: nobody}", "base.yaml")
    with pytest.raises(InputError, match=r"base.yaml:3: stages.a.role"):
        run({}, protocol=protocol("extends: base.yaml\nstages: {a: {skills: []}}"))


def test_a_template_cannot_reach_python(run, protocol):
    file = protocol("stages: {a: {role: resolver, prompt: '{{ rollouts.__class__.__mro__ }}'}}")
    result, model = run({}, protocol=file)
    assert (result.status, model.requests) == ("failed", [])
    assert "unsafe" in result.error
