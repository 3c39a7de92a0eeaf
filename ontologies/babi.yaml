name: babi
description: People who move between rooms and carry things, as in tasks 1 and 2 of bAbI.
language: en

classes:
  Named:
    abstract: true
    identity: name
    properties:
      name: {type: text, cardinality: one, derive: first_mention}
  Place: {extends: Named}
  Person:
    extends: Named
    links:
      at: {to: Place, cardinality: optional, operations: overwrite}
      carries: {to: Thing, operations: [append, remove], evidence: true}
  Thing:
    extends: Named
    links:
      at: {to: Place, cardinality: optional, operations: overwrite, inferred: true}

rules:
  - description: What is carried moves with its carrier, and stays where it is put down.
    if: ["?person carries ?thing", "?person at ?place"]
    then: "?thing at ?place"
