name: cail2022_drugs
description: Who sold, held or sheltered what, in Chinese drug judgments. Labels are spelt as in the corpus.
language: zh

classes:
  Named:
    abstract: true
    identity: name
    properties:
      name: {type: text, cardinality: one, derive: first_mention}
  Nh:
    description: A person.
    extends: Named
    links:
      sell_drugs_to: {to: Nh, evidence: true}
      provide_shelter_for: {to: Nh, evidence: true}
      traffic_in: {to: NDR, evidence: true}
      posess: {to: NDR, evidence: true}
  NDR: {extends: Named, description: A drug.}
  NT: {extends: Named, description: A time.}
  Ns: {extends: Named, description: A place.}
  NW: {extends: Named, description: A weight.}
