name: muc4
description: The incident templates of the fourth Message Understanding Conference.
language: en

classes:
  Incident:
    implicit: true
    properties:
      type:
        type: category
        cardinality: one
        values: [attack, bombing, kidnapping, arson, robbery, forced work stoppage]
    links:
      PerpInd: {to: Entity, description: A person or group of people who did it.}
      PerpOrg: {to: Entity, description: The organisation behind it.}
      Target: {to: Entity, description: A thing or place that was attacked.}
      Victim: {to: Entity}
      Weapon: {to: Entity}
  Entity:
    abstract: true
    must_be_linked: true
  # A class for each role teaches the span scorer far more than one class for all.
  Individual: {extends: Entity}
  Organisation: {extends: Entity}
  Site: {extends: Entity}
  Casualty: {extends: Entity}
  Arm: {extends: Entity}
