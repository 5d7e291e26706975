# yaml-language-server: $schema=../schemas/protocol.schema.json
version: 1
name: select-only
description: Investigate and adjudicate, then return one rollout byte for byte.
extends: full
stages: {deliver: null}
adjudication: {outcomes: [selected]}
