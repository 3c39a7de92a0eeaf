import contextlib
import random
from pathlib import Path

import pytest

from oonp import OonpError, load_ontology
from oonp.ontology import parse_ontology, yaml_tree
from tests.support import POLICE_ONTOLOGY, ROOT
from tests.toy import SHOP

HEADER = "name: test\nclasses:\n  Person:\n"
AGE = "    properties: {age: {type: integer}}\n"


@pytest.mark.parametrize("path", sorted((ROOT / "ontologies").glob("*.yaml")), ids=lambda path: path.stem)
def test_the_shipped_ontologies_load(path):
    assert load_ontology(path).name == path.stem


def test_subclasses_inherit_fields_and_constraints():
    shop = parse_ontology(SHOP)
    assert "Party" not in shop.classes
    assert shop.classes["Firm"].fields["name"] is shop.classes["Person"].fields["name"]
    assert shop.classes["Firm"].is_identified_by_mention
    assert shop.fields["Deal.buyer"].targets == ("Person", "Firm")
    assert shop.nested == {"Address"}


def test_a_model_name_or_directory_loads_the_ontology_of_that_model(tmp_path):
    (tmp_path / "ontology.yaml").write_text(SHOP, encoding="utf-8")
    assert load_ontology(tmp_path).source == SHOP
    assert load_ontology("theft_judgment").language == load_ontology(Path("theft_judgment")).language == "zh"
    with pytest.raises(OonpError, match="did you mean 'police_report'"):
        load_ontology("police_reports")


def test_category_values_may_have_descriptions():
    body = "    properties:\n      sex:\n        type: category\n        values:\n          m: Male.\n          f:"
    field = parse_ontology(HEADER + body).fields["Person.sex"]
    assert field.values == ("m", "f")
    assert field.value_descriptions == {"m": "Male."}


def test_merge_keys_are_applied_in_order_of_precedence():
    ontology = parse_ontology(
        """
        name: test
        classes:
          Car: {properties: &car {value: {type: money}, size: {type: text}}}
          Box: {properties: &box {size: {type: number}, label: {type: text}}}
          Tool:
            properties:
              label: {type: date}
              <<: [*car, *box]
        """
    )
    types = {name: field.type for name, field in ontology.classes["Tool"].fields.items()}
    assert types == {"value": "money", "size": "text", "label": "date"}


def test_exponentially_nested_merge_keys_are_rejected(monkeypatch):
    monkeypatch.setattr(yaml_tree, "MAX_NODES", 1000)
    levels = "".join(f"  C{index + 1}: &c{index + 1} {{<<: [*c{index}, *c{index}]}}\n" for index in range(40))
    with pytest.raises(OonpError, match="too large"):
        parse_ontology(f"name: test\nclasses:\n  C0: &c0 {{}}\n{levels}")


def test_empty_and_null_entries_have_no_settings():
    ontology = parse_ontology(f"{HEADER}    words:\n    description:\n  Item: null\n  Place: ~")
    assert (list(ontology.classes), ontology.lexicons) == (["Person", "Item", "Place"], ())


def test_yaml_scalars_mean_what_they_say():
    ontology = parse_ontology(
        "name: t\nlanguage: no\nclasses:\n  on:\n    properties:\n"
        "      off: {type: category, values: [yes, no, null, 007, 1.10, 12:30]}"
    )
    assert ontology.language == "no"
    assert ontology.fields["on.off"].values == ("yes", "no", "null", "007", "1.10", "12:30")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("    propertes: {}", "t.yaml:4: classes.Person.propertes: unknown key; did you mean 'properties'?"),
        ("    properties:\n      age: {type: intger}", "t.yaml:5: classes.Person.properties.age.type: unknown type"),
        ("    links:\n      knows: {to: Persn}", "unknown class 'Persn'; did you mean 'Person'?"),
        ("    properties:\n      age: {}", "t.yaml:5: classes.Person.properties.age.type: this key is required"),
        ("    implicit: true\n    implicit: false", "t.yaml:5: classes.Person.implicit: this key is given twice"),
        ("    extends: Person", "Person inherits from itself"),
        ("    properties:\n      sex: {type: category}", "a category needs its 'values'"),
        ("    identity: name", "unknown single-valued property 'name'"),
        ("    must_be_linked: true", "no link can reach Person"),
        ("\tproperties: {}", "t.yaml:4: not valid YAML"),
        ("    links: {knows: {to: Person}}\nrules: [{if: '?a knows ?b', then: '?a knows ?c'}]", "?c appears in no"),
        ("    links: {knows: {to: Person, inferred: true}}", "no rule concludes this field"),
        ("    matching: {key: {}}", "t.yaml:4: classes.Person.matching.key: unknown key; did you mean 'keys'?"),
        ("    matching: {keys: {name: exact}}", "matching.keys.name: unknown single-valued property 'name'"),
        (f"{AGE}    matching: {{keys: {{age: person_name}}}}", "'person_name' needs the type text"),
        (f"{AGE}    matching: {{keys: {{age: fuzzy}}}}", "t.yaml:5: classes.Person.matching.keys.age: Input should be"),
        (f"{AGE}    matching: {{keys: {{age: exact}}, checks: {{age: age}}}}", "also under 'keys'"),
        ("    properties: {sex: {type: category, values: [m, m]}}", "a value is listed twice"),
        ("    properties: {sex: {type: category, values: [m: Male]}}", "entries without dashes"),
        ("    links: {knows: {to: }}", "classes.Person.links.knows.to"),
        ("    words: [a]\n    <<: text", "t.yaml:5: classes.Person.<<: a merge key takes a mapping"),
        ("    properties: &loop {<<: *loop}", "deep nesting"),
        ("    words: &loop [*loop]", "too large or too deep"),
    ],
)
def test_an_error_is_reported_on_one_line(body, message):
    with pytest.raises(OonpError) as raised:
        parse_ontology(HEADER + body, "t.yaml")
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_and_line_ends_do_not_matter(tmp_path, encoding):
    path = tmp_path / "t.yaml"
    path.write_bytes(f"{HEADER}    words: [café owner]\n".replace("\n", "\r\n").encode(encoding))
    assert load_ontology(path).lexicons[0].words == ("café owner",)


def mutate_source(rng, source):
    lines = source.splitlines()
    for _ in range(rng.randint(1, 3)):
        index, other = rng.randrange(len(lines)), rng.choice(lines)
        words = lines[index].split(" ")
        words[rng.randrange(len(words))] = rng.choice(
            [*other.split(), "", "[]", "{}", "~", "*a", "&a", "?", "- x", "\0"]
        )
        lines[index] = rng.choice([" ".join(words), "", other])
    return "\n".join(lines)


def test_a_corrupt_file_loads_or_is_rejected_with_a_message():
    rng, loaded_count = random.Random(0), 0
    for _ in range(150):
        with contextlib.suppress(OonpError):
            loaded_count += bool(
                parse_ontology(mutate_source(rng, rng.choice([SHOP, POLICE_ONTOLOGY.read_text()]))).classes
            )
    assert 0 < loaded_count < 150
