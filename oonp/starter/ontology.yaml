# A starter ontology, for notes on accidents at work. Replace its classes with your own.
# `oonp check ontology.yaml` reports errors. `oonp label` puts every description in its prompt.
name: workplace
description: The accidents at work that a note reports. A note in which nobody is hurt has no objects.
language: en  # a spaCy language code

classes:
  Accident:
    description: One incident in which a worker was hurt.
    implicit: true  # it has no mentions, and consists of its properties and links
    properties:
      kind:
        type: category  # one of `values`; the other types are copied from the text
        cardinality: one  # one, optional (the default) or many
        values:  # a list, or a mapping from each value to its description
          fall: A fall, slip or trip.
          cut: A wound from a blade or another sharp object.
          burn: A burn or scald.
        cues:  # words that indicate a value: features for a model, and rules for `parse --ontology`
          fall: [fell, slipped, tripped]
          cut: [cut, sliced, gashed]
          burn: [burned, scalded]
      day:
        description: The day on which it happened.
        type: date  # also text, integer, number, money, boolean, or the name of a nested class
        words: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
    links:
      injured:
        description: The worker who was hurt.
        to: Worker
        cues: [fell, slipped, tripped, cut, sliced, gashed, burned, scalded]
      reporter:
        description: Another worker who reported it.
        to: Worker
        cardinality: optional  # a link's default is many
        cues: [reported]
      involves:
        description: The equipment that caused the injury, or that the worker fell from.
        to: Equipment
        cues: ["on", from, with]
    exclusive:
      - [injured, reporter]  # a worker cannot have both roles in one accident

  Worker:  # anchored: each object has mentions in the text
    description: A named person. The full name and the surname are mentions; pronouns are not.
    must_be_linked: true  # an object without a link is removed
    identity: name  # objects with equal names are merged
    properties:
      name: {type: text, cardinality: one, derive: first_mention}
    patterns:  # spaCy token patterns that propose mentions
      - [{IS_TITLE: true, IS_SENT_START: true, LOWER: {NOT_IN: ["on", last]}}, {IS_TITLE: true}]
      - [{IS_TITLE: true, IS_SENT_START: false}, {IS_TITLE: true}]

  Equipment:
    description: A tool, machine or appliance. Floors, stairs and materials are not equipment.
    must_be_linked: true
    words: [ladder, scaffold, forklift, slicer, saw, box cutter, fryer, oven, kettle]
