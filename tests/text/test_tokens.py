import pytest
from hypothesis import given, strategies

from oonp import Document
from oonp.ontology import parse_ontology
from oonp.text.document import Preprocessor
from oonp.text.spans import LabeledSpan
from oonp.text.subwords import WindowSplitter
from oonp.text.tokens import TokenizedText
from tests.random_models import load_tokenizer


@given(strategies.text())
def test_tokens_are_ordered_nonempty_and_found_by_their_offsets(text):
    tokens = TokenizedText(text)
    for index in range(len(tokens)):
        assert tokens.find_tokens(*tokens.get_offsets(index, index + 1)) == (index, index + 1)
        normalized_offsets = tokens.normalized_starts[index], tokens.normalized_ends[index]
        assert tokens.find_normalized_tokens(*normalized_offsets) == (index, index + 1)
        assert tokens.get_form(index, index + 1) == tokens.forms[index] != ""


def test_normalization_removes_wrapping_and_typography():
    tokens = TokenizedText(" Ana’s\r\n  lap\u00adtop，１７YOA 被\n告")
    assert tokens.normalized_text == "Ana's laptop,17YOA被告"
    assert tokens.forms == ["ana", "'", "s", "laptop", ",", "17", "yoa", "被", "告"]
    assert tokens.find_tokens(6, 9) is None


def test_words_match_whole_tokens_in_any_case_but_not_inside_an_abbreviation():
    ontology = parse_ontology("{name: n, classes: {Person: {words: [m, old man]}}}")
    document = Preprocessor(ontology, 128)(Document(id="d", text="M, an OLD\nman, left at 9 p.m. I'm an old manager."))
    assert sorted(document.matched_spans) == [LabeledSpan(0, 1, "Person"), LabeledSpan(3, 5, "Person")]
    assert document.tags[:, 0].nonzero()[0].tolist() == [0, 3, 4]


@pytest.mark.parametrize("word_count", [1, 14, 15, 27, 100])
def test_each_token_has_the_rows_of_its_first_and_last_subword(tiny_encoder, word_count):
    tokenizer = load_tokenizer(tiny_encoder)
    words = [["ada", "xyz", "rope"][index % 3] for index in range(word_count)]
    windows = WindowSplitter(tokenizer, 16)([TokenizedText(text) for text in ("ben", "", " ".join(words))])
    subwords = [tokenizer.id_to_token(subword_id) for ids in windows.ids for subword_id in ids]
    expected = [("x", "##z") if word == "xyz" else (word, word) for word in ["ben", *words]]
    assert [(subwords[first], subwords[last]) for first, last in windows.token_rows.T] == expected
    assert max(map(len, windows.ids)) <= 16


def test_a_special_token_in_the_text_is_encoded_as_text(tiny_encoder):
    tokenizer = load_tokenizer(tiny_encoder)
    (ids,) = WindowSplitter(tokenizer, 16)([TokenizedText("[SEP]")]).ids
    assert ids.tolist().count(tokenizer.token_to_id("[SEP]")) == 1
