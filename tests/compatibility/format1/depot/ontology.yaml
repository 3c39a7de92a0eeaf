# Uses every key and every field type of the format-1 ontology language.
name: depot
description: Workers who move goods between rooms, and the delivery that they handle.
language: en

features:
  units:
    description: Units of weight.
    words: [kg]
    patterns: [[{LOWER: lb}]]

classes:
  Named:
    description: Anything that is identified by its name.
    abstract: true
    identity: name
    properties:
      name: {type: text, cardinality: one, derive: first_mention}
  Room: {extends: Named, words: [cellar, office, yard]}
  Crate:
    extends: Named
    words: [crate, pallet]
    properties:
      in_transit: {type: boolean, inferred: true, operations: overwrite}
    links:
      at: {to: Room, cardinality: optional, operations: overwrite, inferred: true}
  Worker:
    extends: Named
    must_be_linked: true
    patterns: [[{TEXT: {IN: [Ada, Ben, Cleo]}}]]
    properties:
      home: {type: Address}
    links:
      at: {to: Room, cardinality: optional, operations: overwrite, cues: [went]}
      carries: {to: [Crate], operations: [append, remove], evidence: true, cues: [took]}
      spouse: {to: Worker, cardinality: optional, symmetric: true, cues: [married]}
  Address:
    patterns: [[{IS_TITLE: true}, {LOWER: street}]]
    operations: write_once
    properties:
      street: {type: text, cardinality: one, derive: first_mention}
  Delivery:
    implicit: true
    properties:
      kind:
        description: The direction of the delivery.
        type: category
        cardinality: one
        values: [inbound, outbound]
        cues: {inbound: [received], outbound: [shipped]}
      goods: {type: text, cardinality: many, words: [bolts, rope]}
      count: {type: integer, words: [three]}
      weight: {type: number, patterns: [[{SHAPE: d.d}]]}
      price: {type: money, patterns: [[{IS_CURRENCY: true}, {LIKE_NUM: true}]]}
      day: {type: date, words: ["October 24, 2018"]}
    links:
      receiver: {to: Worker, cardinality: optional, when: {kind: inbound}, cues: [received]}
      sender: {to: Worker, when: {kind: [outbound]}, cues: [shipped]}
    exclusive: [[receiver, sender]]

rules:
  - description: A crate moves with its carrier.
    if: ["?worker carries ?crate", "?worker at ?room"]
    then: "?crate at ?room"
  - if: "?worker carries ?crate"
    then: "?crate in_transit true"
