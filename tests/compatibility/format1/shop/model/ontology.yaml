name: shop
classes:
  Party:
    abstract: true
    identity: name
    must_be_linked: true
    properties:
      name: {type: text, cardinality: one, derive: first_mention}
  Person:
    extends: Party
    properties:
      age: {type: integer}
      home: {type: Address}
    links:
      spouse: {to: Person, cardinality: optional, symmetric: true}
  Firm: {extends: Party}
  Address:
    implicit: true
    properties:
      street: {type: text, cardinality: one}
  Deal:
    implicit: true
    properties:
      kind: {type: category, cardinality: one, values: [sale, lease]}
      urgent: {type: boolean, cardinality: one}
      goods: {type: text, cardinality: many}
      weight: {type: number}
      price: {type: money}
      day: {type: date}
    links:
      buyer: {to: Party, cardinality: optional, when: {kind: sale}}
      tenant: {to: Party, cardinality: optional, when: {kind: lease}}
      supplier: {to: Party, cardinality: one}
    exclusive: [[buyer, tenant, supplier]]
