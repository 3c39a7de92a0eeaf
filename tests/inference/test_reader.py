"""Error handling in `Reader.pipe`."""

import pytest

import oonp
from oonp.inference.batching import iter_batches

THEFT = "A man stole a laptop."


@pytest.mark.parametrize("batch_size", [1, 3, 128])
def test_earlier_graphs_are_yielded_before_a_refusal(reader, batch_size):
    graphs = reader.pipe([THEFT] * 7 + [None, THEFT], batch_size=batch_size)
    assert [next(graphs).id for _ in range(7)] == list("1234567")
    with pytest.raises(oonp.OonpError, match="document 8: its type is NoneType"):
        next(graphs)


@pytest.mark.parametrize("batch_size", [1, 2, 128])
def test_on_error_receives_each_failure_in_order_and_parsing_continues(reader, batch_size):
    documents = [b"a", "\ud800", THEFT, oonp.Document(id="long", text="a" * 2_000_001), "", None]
    events = []
    for graph in reader.pipe(documents, batch_size=batch_size, on_error=events.append):
        events.append(graph)
    assert [(event.id, isinstance(event, oonp.Graph)) for event in events] == [
        ("1", False),
        ("2", False),
        ("3", True),
        ("long", False),
        ("5", True),
        ("6", False),
    ]
    assert "over the limit" in str(events[3].error)


def test_an_exception_of_the_input_iterator_is_raised_after_the_earlier_graphs(reader):
    def iter_documents():
        yield THEFT
        raise ConnectionError

    graphs = reader.pipe(iter_documents(), on_error=pytest.fail)
    assert next(graphs).objects
    with pytest.raises(ConnectionError):
        next(graphs)


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [(THEFT, {}, "pipe takes an iterable"), ([THEFT], {"min_confidence": 80}, "min_confidence is 80")],
)
def test_invalid_arguments_are_refused(reader, documents, options, message):
    with pytest.raises(oonp.OonpError, match=message):
        list(reader.pipe(documents, **options))


def test_a_batch_closes_at_its_size_or_its_length():
    batches = iter_batches(["a", "b", "c", "long", "d"], len, size=2, max_length=4)
    assert list(batches) == [["a", "b"], ["c", "long"], ["d"]]
    assert list(iter_batches(["long", "a"], len, size=2, max_length=4)) == [["long"], ["a"]]
