name: maccrobat
description: The clinical case reports of MACCROBAT2020. Labels are spelt as in the corpus.
language: en

classes:
  Concept:
    abstract: true
    links:
      MODIFY: {to: Concept}
      SUB_PROCEDURE: {to: Concept}
      BEFORE: {to: Concept}
      AFTER: {to: Concept}
      CAUSE: {to: Concept}
      CO-OCCURRENCE: {to: Concept}
  Occurrence:
    description: Something that happens or is found, and so can be denied or can change.
    extends: Concept
    abstract: true
    properties:
      POLARITY: {type: category, values: [POS, MAYBE_POS, UNCERTAIN, MAYBE_NEG, NEG]}
      TREND: {type: category, values: [INC, STAY, DEC]}

  Activity: {extends: Occurrence}
  Clinical_event: {extends: Occurrence}
  Date: {extends: Occurrence}
  Diagnostic_procedure: {extends: Occurrence}
  Disease_disorder: {extends: Occurrence}
  Duration: {extends: Occurrence}
  Lab_value: {extends: Occurrence}
  Medication: {extends: Occurrence}
  Other_event: {extends: Occurrence}
  Outcome: {extends: Occurrence}
  Sign_symptom: {extends: Occurrence}
  Therapeutic_procedure: {extends: Occurrence}
  Time: {extends: Occurrence}
  Coreference: {extends: Occurrence, description: An anaphor whose antecedent is not marked.}

  Administration: {extends: Concept}
  Age: {extends: Concept}
  Area: {extends: Concept}
  Biological_attribute: {extends: Concept}
  Biological_structure: {extends: Concept}
  Color: {extends: Concept}
  Detailed_description: {extends: Concept}
  Distance: {extends: Concept}
  Dosage: {extends: Concept}
  Family_history: {extends: Concept}
  Frequency: {extends: Concept}
  Height: {extends: Concept}
  History: {extends: Concept}
  Mass: {extends: Concept}
  Nonbiological_location: {extends: Concept}
  Occupation: {extends: Concept}
  Other_entity: {extends: Concept}
  Personal_background: {extends: Concept}
  Qualitative_concept: {extends: Concept}
  Quantitative_concept: {extends: Concept}
  Severity: {extends: Concept}
  Sex: {extends: Concept}
  Shape: {extends: Concept}
  Subject: {extends: Concept}
  Texture: {extends: Concept}
  Volume: {extends: Concept}
  Weight: {extends: Concept}
