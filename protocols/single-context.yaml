# yaml-language-server: $schema=../schemas/protocol.schema.json
version: 1
name: single-context
description: Both investigations in one conversation, one after the other.
extends: full
stages:
  challenge: {context: resolve, reads: [resolve]}
