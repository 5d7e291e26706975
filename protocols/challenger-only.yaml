# yaml-language-server: $schema=../schemas/protocol.schema.json
version: 1
name: challenger-only
description: Test the consensus, with no separate look at the disputes.
extends: full
stages:
  resolve: null
  adjudicate: {reads: [challenge]}
