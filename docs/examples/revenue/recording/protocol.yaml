version: 1
name: full
description: Resolve disputes, challenge the consensus, adjudicate, revise.
stages:
  resolve:
    role: resolver
    skills: [evidence-*, resolve-*]
  challenge:
    role: challenger
    skills: [evidence-*, challenge-*]
  adjudicate:
    role: adjudicator
    context: judge
    reads: [resolve, challenge]
    skills: [evidence-*]
  deliver:
    role: deliverer
    context: judge
    reads: [adjudicate]
    skills: [evidence-*, repair-*]
adjudication:
  decision: adjudicate
  outcomes: [selected, revised, rebuilt]
  evidence: required
  rules:
    keeps-base-files: {}
    opens: {}
    no-new-errors: {}
    no-collateral-damage: {}
