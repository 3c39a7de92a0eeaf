import json
import pickle
import random

import pytest
import spacy
from spacy.matcher import Matcher

from oonp import OonpError
from oonp.ontology import parse_ontology
from oonp.text import patterns
from oonp.text.patterns import PatternMatcher


def create_matcher(*token_patterns, language="en"):
    classes = {"Other": {"words": ["other"]}, "Thing": {"patterns": token_patterns}}
    return PatternMatcher(parse_ontology(json.dumps({"name": "test", "language": language, "classes": classes})))


def find_texts(matcher, text):
    return [text[start:end] for start, end, _ in matcher.find_matches(text)]


def test_matches_have_character_offsets_and_a_lexicon_index():
    matcher = create_matcher([{"LIKE_NUM": True}, {"LOWER": "mg"}])
    assert matcher.find_matches("Take  20 MG.") == [(6, 11, 1)]
    assert matcher.find_matches("") == []


@pytest.mark.parametrize(
    "pattern",
    [
        [{"IS_TITLE": True, "OP": "+"}],
        [{"IS_SENT_START": True}, {"IS_ALPHA": True, "OP": "?"}],
        [{"TEXT": {"REGEX": r"^\d+$"}}, {"lower": {"regex": "^a", "NOT_IN": ["ann"]}, "OP": "*"}],
        [{"LOWER": {"REGEX": {"IN": ["^b", "n$"]}}, "SHAPE": {"REGEX": {"NOT_IN": ["X"]}}}],
        [{"LENGTH": {"IN": [1, 2]}}, {"LOWER": {"FUZZY1": "bike"}}],
    ],
)
def test_matches_equal_those_of_spacy_on_the_whole_text(pattern):
    text = " ".join(random.Random(0).choices(["Ann", "Bob", "a", "bike", "bikes", "van", "12", "."], k=1500))
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    reference = Matcher(nlp.vocab)
    reference.add("Thing", [pattern], greedy="LONGEST")
    expected = sorted((span.start_char, span.end_char, 1) for span in reference(nlp(text), as_spans=True))
    assert expected
    assert create_matcher(pattern).find_matches(text) == expected


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({"LEMMA": {"IN": ["steal"]}}, "LEMMA is never set"),
        ({"POS": {"REGEX": "^N"}}, "POS is never set"),
        ({"_": {"is_name": "yes"}}, "is_name"),
        ({"LOWR": "a"}, "LOWR"),
        ({"TEXT": {"REGEX": "("}}, "missing \\)"),
    ],
)
def test_a_pattern_that_cannot_match_is_rejected(conditions, message):
    with pytest.raises(OonpError, match=f"patterns of Thing, number 2: .*{message}"):
        create_matcher([{"LOWER": "a"}], [conditions])


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ("ENT_TYPE: PERSON", "never set"),
        ("ent_iob: B", "ENT_IOB is never set"),
        ("LOWER: Honda", "lower case"),
        ("TEXT: shell casing", "one entry per token"),
    ],
)
def test_the_check_command_rejects_a_pattern_that_never_matches(cli, tmp_path, conditions, message):
    (tmp_path / "o.yaml").write_text(f"name: test\nclasses:\n  Thing:\n    patterns: [[{{{conditions}}}]]")
    result = cli("check", "o.yaml")
    assert result.status == 2
    assert message in result.err


def test_a_stored_ontology_with_an_entity_pattern_still_matches_its_other_patterns():
    matcher = create_matcher([{"LOWER": "a"}], [{"ENT_TYPE": "PERSON"}])
    assert find_texts(matcher, "Ana has a car") == ["a"]


def test_an_unknown_language_is_rejected():
    with pytest.raises(OonpError, match="cannot load the language 'english'"):
        create_matcher([{"LOWER": "a"}], language="english")


def test_a_backtracking_expression_finishes_or_names_the_pattern(monkeypatch):
    monkeypatch.setattr(patterns, "REGEX_TIMEOUT_SECONDS", 0.1)
    serial = create_matcher([{"TEXT": {"REGEX": "^([A-Z0-9]+-?)+$"}}])
    assert find_texts(serial, f"see {'4F7Q' * 11}x and 4F7Q") == ["4F7Q"]
    with pytest.raises(OonpError, match=r"the REGEX \^\(a\|aa\)\+\$ of Thing timed out"):
        create_matcher([{"TEXT": {"REGEX": "^(a|aa)+$"}}]).find_matches("a" * 60 + "b")


@pytest.mark.parametrize("run", ["_" * 20_000, "(*" * 10_000, "a'" * 10_000, "'s" * 5_000], ids=lambda run: run[:2])
def test_offsets_are_correct_after_a_long_run_without_whitespace(run):
    assert find_texts(create_matcher([{"IS_TITLE": True}]), f"Ann {run} Bob") == ["Ann", "Bob"]


def test_matching_survives_pickling_and_a_vocabulary_reset(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_VOCABULARY_GROWTH", 1)
    matcher = pickle.loads(pickle.dumps(create_matcher([{"TEXT": {"REGEX": r"\d"}}])))
    assert [find_texts(matcher, f"new{index} words here") for index in range(2)] == [["new0"], ["new1"]]
