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
        values:
          homicide: Someone was killed by another's violence.
          sex_offense: Sexual assault, exposure, enticement or voyeurism.
          robbery: Taking by force or threat, carjacking included.
          burglary: Unlawful entry into a building, a garage included.
          assault: Someone was beaten, stabbed or hit by gunfire.
          shots_fired: Gunfire that hit nobody.
          arson: A fire set on purpose.
          impaired_driving: Driving drunk or drugged, with or without a crash.
          theft: Taking without force, or being caught with a stolen vehicle.
          fraud: A scam, forgery or counterfeit.
          crash: A traffic collision, hit and run included.
          drugs: Dealing or possession.
          threat: A threat, or brandishing a weapon.
          weapon_possession: Unlawful carrying of a weapon.
          vandalism: Deliberate damage.
          fleeing: Eluding police, or reckless driving.
          missing_person: A missing person, who is the victim.
          other: Any other incident, such as a disturbance, overdose, death investigation or warrant arrest.
      time: {type: date, cardinality: many, description: When it happened; day and clock time are separate values.}
      location: {type: text, cardinality: many, description: Where; a named place and its address are separate values.}
      weapon:
        description: What a suspect used, showed or claimed to have, even if no Item names it.
        type: category
        values:
          firearm: A gun or a replica.
          blade: A knife or other blade, if there was no firearm.
          other_weapon: Any other weapon, such as a bat, bottle, spray or vehicle, but not fists.
      premises:
        description: The kind of place where it began.
        type: category
        values:
          residence: A house, apartment or dorm, or its yard, garage or hallway.
          business: A shop, bar, bank, hotel, office or petrol station.
          parking: A car park or public garage.
          road: A street, pavement, alley or highway.
          public_place: A school, park, station, bus, train, hospital, church, jail or government building.
      relationship:
        description: What a suspect was to a victim.
        type: category
        values:
          partner: A current or former spouse, boyfriend or girlfriend.
          family: Any other relative.
          acquaintance: A friend, neighbour, roommate, colleague or other person known to the victim.
    links:
      suspect: {to: Person, description: Committed it or caused it.}
      victim: {to: Person, description: 'Suffered harm, a threat or a loss.'}
      witness: {to: Person, description: Observed or reported it and has no other role.}
      stolen: {to: Item, description: 'Taken, or said to be stolen.'}
      damaged: {to: Item, description: Damaged or destroyed.}
      used: {to: Item, description: 'The suspect''s weapon, tool or vehicle.'}
      seized: {to: Item, description: Taken into police hands.}
    exclusive:
      - [witness, suspect]
      - [witness, victim]

  Person:
    description: A person, or a group that is never told apart. Names and head nouns are mentions; pronouns are not.
    must_be_linked: true
    matching:
      keys: {name: person_name}
      checks: {age: age, gender: exact}
    properties:
      name: {type: text, description: The first full name.}
      age: {type: integer, description: 'The number alone, or a decade or range as written; in months, weeks or days, with its unit.'}
      count: {type: integer, description: The size of a group.}
      gender: {type: category, values: [male, female], description: 'Only where a noun, title, pronoun or code shows it, never from a first name.'}
      harm:
        description: The physical harm that the person suffered.
        type: category
        values:
          injured: Physically hurt.
          killed: Died.
      status:
        description: What police or a court did about the person. Being detained is not a status.
        type: category
        values:
          arrested: Arrested, booked, in custody, charged or convicted.
          cited: Cited, summoned or ticketed.
      charge: {type: text, cardinality: many, description: 'An offence that the person was arrested for, charged with or convicted of.'}

  Item:
    description: A thing. Its mentions are head nouns with any brand, and without adjectives.
    must_be_linked: true
    matching:
      keys: {plate: identifier}
    properties:
      name: {type: text, cardinality: one, derive: first_mention, description: The first mention.}
      kind:
        description: What sort of thing it is.
        type: category
        cardinality: one
        values:
          money: Cash, cheques or cards.
          vehicle: A motor vehicle or a bicycle.
          firearm: A gun or a replica.
          blade: A knife or other blade.
          ammunition: Casings, bullets or magazines.
          drug: An illegal or prescription drug.
          electronics: A phone, computer or other electronic device.
          jewelry: A ring, necklace or other jewelry.
          building: A building or a part of one.
          goods: Anything else.
      quantity: {type: number, description: An exact number or weight as written.}
      value: {type: money, description: A sum of money as written.}
      color: {type: text, description: The first colour given.}
      plate: {type: text, description: A vehicle's registration number.}
    links:
      owner: {to: Person, description: 'Whose it was, if it was stolen or damaged.'}

features:
  masculine:
    words: [he, him, his, himself, man, men, male, males, boy, boys, mr, father, son, brother, husband, boyfriend, m]
  feminine:
    words: [she, her, hers, herself, woman, women, female, females, girl, girls, mrs, ms, miss, mother, daughter,
            sister, wife, girlfriend, f]
