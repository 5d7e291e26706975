# yaml-language-server: $schema=../schemas/protocol.schema.json
version: 1
name: resolver-only
description: Settle the disputes, and leave the consensus unchallenged.
extends: full
stages:
  challenge: null
  adjudicate: {reads: [resolve]}
