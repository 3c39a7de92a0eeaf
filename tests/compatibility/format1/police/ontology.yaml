name: police_report
description: The incidents that a report narrates, with the people and things that have a role in them.
language: en

classes:
  Event:
    description: One continuous episode, from the offence through any chase to the arrest.
    implicit: true
    properties:
      type:
        description: The first value in this list that fits. An attempt counts, but attempted homicide is assault.
        type: category
        cardinality: one
        values: [homicide, sex_offense, robbery, burglary, assault, shots_fired, arson, impaired_driving, theft,
                 fraud, crash, drugs, threat, weapon_possession, vandalism, fleeing, missing_person, other]
      time: {type: date, cardinality: many, description: When it happened; day and clock time are separate values.}
      location: {type: text, cardinality: many, description: Where; a named place and its address are separate values.}
    links:
      suspect: {to: Person, description: Committed it or caused it.}
      victim: {to: Person, description: 'Suffered harm, a threat or a loss.'}
      witness: {to: Person, description: Observed or reported it and has no other role.}
      stolen: {to: Item}
      damaged: {to: Item}
      used: {to: Item, description: 'The suspect''s weapon, tool or vehicle.'}
      seized: {to: Item, description: Taken into police hands.}
    exclusive:
      - [witness, suspect]
      - [witness, victim]

  Person:
    description: A person, or a group that is never told apart. Names and head nouns are mentions; pronouns are not.
    must_be_linked: true
    identity: name
    properties:
      name: {type: text, description: The first full name.}
      age: {type: integer}
      count: {type: integer, description: The size of a group.}
      gender: {type: category, values: [male, female]}
      harm: {type: category, values: [injured, killed]}
      status: {type: category, values: [arrested, cited]}

  Item:
    description: A thing. Its mentions are head nouns with any brand, and without adjectives.
    must_be_linked: true
    properties:
      name: {type: text, cardinality: one, derive: first_mention}
      kind:
        type: category
        cardinality: one
        values: [money, vehicle, firearm, blade, ammunition, drug, electronics, jewelry, building, goods]
      quantity: {type: number}
      value: {type: money}

features:
  masculine:
    words: [he, him, his, himself, man, men, male, males, boy, boys, mr, father, son, brother, husband, boyfriend, m]
  feminine:
    words: [she, her, hers, herself, woman, women, female, females, girl, girls, mrs, ms, miss, mother, daughter,
            sister, wife, girlfriend, f]
