import pickle

import pytest
import spacy
from spacy.tokens import Doc
from spacy.util import ignore_error

import oonp

THEFT = "A man stole a laptop on Friday."
REFUSED = "被告人周某某在城东区幸福超市门前，盗走被害人何某的黑色电动车一辆。"


@pytest.fixture
def nlp():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("oonp")
    return pipeline


def test_the_component_sets_the_graph_and_the_spans_and_uses_upstream_spans():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PRODUCT", "pattern": "a zzq"}])
    nlp.add_pipe("oonp", config={"upstream": "ents", "labels": {"PRODUCT": "Item"}})
    doc, empty = nlp.pipe(["A man broke into a shed and stole a zzq.", ""])
    assert {("man", "Person"), ("a zzq", "Item")} <= {(span.text, span.label_) for span in doc.spans["oonp"]}
    assert {span.id_ for span in doc.spans["oonp"]} <= {obj.id for obj in doc._.graph.objects}
    assert Doc(nlp.vocab).from_bytes(doc.to_bytes())._.graph == doc._.graph
    assert empty._.graph.objects == []


def test_by_default_a_refused_document_raises_after_the_earlier_ones(nlp):
    docs = nlp.pipe([THEFT, REFUSED, THEFT])
    assert next(docs)._.graph.objects
    with pytest.raises(oonp.OonpError, match="theft_judgment"):
        next(docs)


def test_the_error_handler_receives_only_the_refused_document(nlp):
    calls = []
    nlp.set_error_handler(lambda name, _, docs, error: calls.append((name, [doc.text for doc in docs], type(error))))
    docs = list(nlp.pipe([THEFT, REFUSED, "A woman stole a bicycle."]))
    assert [doc._.graph.text for doc in docs] == [doc.text for doc in docs] == [THEFT, "A woman stole a bicycle."]
    assert nlp(REFUSED)._.graph is None
    assert calls == [("oonp", [REFUSED], oonp.OonpError)] * 2


def test_a_missing_span_group_is_an_error_of_its_document():
    nlp = spacy.blank("en")
    nlp.set_error_handler(ignore_error)
    component = nlp.add_pipe("oonp", config={"upstream": "names"})
    without_group, with_group = nlp.make_doc(THEFT), nlp.make_doc(THEFT)
    with_group.spans["names"] = []
    assert list(nlp.pipe([without_group, with_group])) == [with_group]
    with pytest.raises(oonp.OonpError, match=r"no component has set doc.spans\['names'\]"):
        component(without_group)


def test_a_pickled_pipeline_gives_the_same_graph(nlp):
    assert pickle.loads(pickle.dumps(nlp))(THEFT)._.graph == nlp(THEFT)._.graph


def test_two_processes_give_the_objects_of_one(nlp):
    nlp.set_error_handler(ignore_error)
    texts = [THEFT, REFUSED, "A woman stole a bicycle.", "", THEFT]
    serial, parallel = (
        [(doc.text, [span.text for span in doc.spans["oonp"]], doc._.graph.objects) for doc in docs]
        for docs in (nlp.pipe(texts, batch_size=1), nlp.pipe(texts, batch_size=1, n_process=2))
    )
    assert parallel == serial
    assert len(parallel) == 4
