name: theft_judgment
description: Each theft, sale of loot and return in a Chinese theft case, with its people and things.
language: zh

classes:
  Event:
    description: One separately narrated theft, sale or return. A summary of thefts that are also told one by one is none.
    implicit: true
    properties:
      type:
        type: category
        cardinality: one
        values: [theft, disposal, restitution]
        cues:
          disposal: [销赃, 销售, 卖, 售, 典当, 当掉, 抵押, 收购]
          restitution: [发还, 返还, 退还, 归还, 退赔, 赔偿, 退回, 领回, 退赃, 还给, 交还, 送还]
      time: {type: date, cardinality: many, description: The whole expression as one value.}
      location: {type: text, cardinality: many, when: {type: [theft, disposal]}}
      amount: {type: money, description: 'A joint value, the proceeds or the compensation; not one Item''s value.'}
    links:
      principal: {to: Person, description: A defendant who did it.}
      companion: {to: Person, description: 'Took part, but is not a defendant here.'}
      victim: {to: Person, description: 'Lost the goods, or got them back.'}
      buyer: {to: Person, description: Bought or received loot.}
      stolen: {to: Item, when: {type: [theft]}}
      used: {to: Item, description: 'A tool, or a vehicle that the thief drove.'}
      disposed: {to: Item, when: {type: [disposal]}}
      restituted: {to: Item, when: {type: [restitution]}}
    exclusive:
      - [principal, companion]

  Person:
    description: A named person. Two people may share one masked name, so the name is no identity key.
    must_be_linked: true
    properties:
      name: {type: text, cardinality: one, derive: first_mention}

  Item:
    description: A thing. Its mentions are the noun with any brand, model and colour directly before it.
    must_be_linked: true
    properties:
      name: {type: text, cardinality: one, derive: first_mention}
      kind: {type: category, cardinality: one, values: [money, vehicle, phone, electronics, jewelry, goods]}
      quantity: {type: number}
      value: {type: money}
