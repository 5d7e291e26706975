# yaml-language-server: $schema=../schemas/protocol.schema.json
version: 1
name: guided
description: The full method, started from a computed claim table and mechanical findings, with revisions rechecked.
extends: full
contexts:
  recheck: {sees: [spec, workspace, deliverables, out]}
stages:
  survey:   {role: survey}
  mechanic: {role: mechanic}
  resolve:
    reads: [survey, mechanic]
    with: {guided: true}
    when: records.survey.totals.disputed or records.survey.unaligned
  challenge:  {reads: [survey, mechanic], with: {guided: true}}
  adjudicate: {reads: [mechanic, resolve, challenge]}
  recheck:    {role: checker, reads: [adjudicate, deliver], skills: [evidence-*]}
adjudication: {acceptance: recheck}
