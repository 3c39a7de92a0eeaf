import random
import textwrap
import time
from itertools import pairwise

import pytest

from oonp import Document
from oonp.ontology import parse_ontology
from oonp.text.document import Preprocessor
from oonp.text.sentences import find_sentence_boundaries, find_sentence_starts
from oonp.text.tokens import TokenizedText

ONTOLOGY = parse_ontology("{name: n, classes: {Person: {words: [man]}}}")


@pytest.mark.parametrize(
    "marked_text",
    [
        "A man ran. |He fell! |Why? |Nobody knows.",
        "Sgt. Ruiz met Dr. Lee and Mrs. Cole. |They left.",
        "SGT. RUIZ ARRIVED. |SUSPECT FLED.",
        "Dale K. Moreno took $4.50 at 3 p.m. on Oak St. near the park.",
        "It happened on Oak St. |The man fled at 9 p.m. |Police arrived.",
        "It was Ana's. |Ben took it.",
        'She said "Stop." |He ran... |Then he left.|The end.',
        "See example.com for details.",
        "Case No: 24-117\n|Victim: Ana Ruiz\n|Suspect: Ben Cole\n|Narrative: A man took a bag.",
        "Stolen:\n|* one laptop\n|* two phones",
        "INCIDENT REPORT\n|A man took a bag from a parked car on Friday and ran north.",
        "The first paragraph has no full stop\n\n|The second one does.",
        "The officers who answered the call spoke to\nAna Ruiz, who lives at the same address as\nBen Cole.",
        "李某盗走电动车。|后被抓获！|赃物已发还。",
    ],
)
def test_sentences_start_at_the_marks(marked_text):
    text = marked_text.replace("|", "")
    sentences = [text[start:end] for start, end in pairwise([*find_sentence_starts(text), len(text)])]
    assert "|".join(sentences) == marked_text


@pytest.mark.parametrize("text", ["", " \n\n", "\u200b"])
def test_a_text_without_tokens_has_no_sentence(text):
    assert find_sentence_starts(text) == []


def test_hard_wrapping_of_prose_changes_no_boundary(sample):
    """Widths run from the longest word to 200 characters, above which a line counts as a paragraph."""
    generator = random.Random(0)
    prose = [graph for graph in sample if ": " not in graph.text]  # wrapped field labels are read as a form
    assert len(prose) > 100
    for graph in prose:
        text, min_width = " ".join(graph.text.split()), max(map(len, graph.text.split()))
        expected = find_sentence_boundaries(TokenizedText(text))
        for width in [min_width, *generator.sample(range(min_width, 200), 4)]:
            lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
            wrapped = generator.choice(["\n", "\r\n", " \n"]).join(lines)
            assert find_sentence_boundaries(TokenizedText(wrapped)) == expected, (graph.id, width)


def test_clauses_split_sentences_and_long_sentences_are_limited():
    document = Preprocessor(ONTOLOGY, max_sentence_tokens=5)(Document(id="d", text="Al; Bo. " + "c " * 7))
    assert document.sentence_boundaries == [0, 4, 9, 11]
    assert [(clause.start, clause.end) for clause in document.clauses] == [(0, 2), (2, 4), (4, 9), (9, 11)]
    assert document.clause_ids == [0, 0, 1, 1, 2, 2, 2, 2, 2, 3, 3]


@pytest.mark.parametrize(
    "unit", ["_", ".", "?!", '."', ")", "a.", "A: ", "\n", "A\n", "\u200b", "\u0301", "。", "man "]
)
def test_preprocessing_a_run_takes_linear_time(unit):
    preprocessor = Preprocessor(ONTOLOGY, max_sentence_tokens=128)

    def measure_cpu_seconds(count):
        document, start = Document(id="d", text=f"Name.{unit * count}x"), time.thread_time()
        preprocessor(document)
        return time.thread_time() - start

    short, long = (min(measure_cpu_seconds(count) for _ in range(3)) for count in (1_000, 20_000))
    assert long < 100 * short  # linear growth gives a ratio of 20, and quadratic growth 400
