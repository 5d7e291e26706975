# yaml-language-server: $schema=../../schemas/protocol.schema.json
version: 1
name: checklist
description: The full method, with each rollout also checked against the task's requirements.
extends: full
contexts:
  requirements: {sees: [spec], tools: []}
stages:
  requirements:
    role: agent
    prompt: List what the task requires of a deliverable, one requirement an item. Add nothing of your own.
    output:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {type: string}}
  checklist:
    role: agent
    reads: [requirements]
    for_each: rollouts
    skills: [evidence-*]
    prompt: |
      Check whether {{ item }} meets each of these:
      {% for requirement in records.requirements.items %}
      - {{ requirement }}
      {% endfor %}
    output:
      type: object
      required: [findings]
      properties:
        findings:
          type: array
          items:
            type: object
            required: [claim, verdict]
            properties:
              claim: {type: string, description: The requirement.}
              verdict: {type: string, enum: [met, unmet, unresolved]}
              evidence:
                type: array
                items:
                  type: object
                  properties: {check: {type: string}, quote: {type: string}}
  adjudicate:
    reads: [resolve, challenge, checklist]
