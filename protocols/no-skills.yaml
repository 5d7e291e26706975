# yaml-language-server: $schema=../schemas/protocol.schema.json
version: 1
name: no-skills
description: The full method with no skill mounted.
extends: full
stages:
  resolve: {skills: []}
  challenge: {skills: []}
  adjudicate: {skills: []}
  deliver: {skills: []}
