# yaml-language-server: $schema=../schemas/protocol.schema.json
version: 1
name: offline
description: With no model, find the faults that a program can see, and return the rollout with the fewest.
stages:
  survey:   {role: survey}
  mechanic: {role: mechanic}
  choose:   {role: fewest-faults, reads: [survey, mechanic]}
adjudication:
  decision: choose
  outcomes: [selected]
  evidence: required
