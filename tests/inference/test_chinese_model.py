import pytest

import oonp
from oonp.evaluation import evaluate
from oonp.graph.validation import find_violations
from oonp.model.artifacts import ModelArtifacts
from tests.support import ROOT, summarize_facts

CASE = (
    "2019年4月2日15时许，被告人周某某在城东区幸福超市门前，盗走被害人何某的黑色雅迪牌电动车一辆，价值人民币2300元。"
    "后周某某以600元的价格将该电动车卖给吴某。案发后，电动车已发还何某。"
)


@pytest.fixture(scope="module")
def chinese_reader():
    return oonp.load("theft_judgment")


def test_the_model_distinguishes_theft_disposal_and_restitution(chinese_reader):
    graph = chinese_reader(CASE)
    objects = {obj.id: obj for obj in graph.objects}
    roles = {
        (objects[link.source].properties["type"].value, link.type, objects[link.target].name) for link in graph.links
    }
    assert roles == {
        ("theft", "principal", "周某某"),
        ("theft", "victim", "何某"),
        ("theft", "stolen", "黑色雅迪牌电动车"),
        ("disposal", "principal", "周某某"),
        ("disposal", "buyer", "吴某"),
        ("disposal", "disposed", "黑色雅迪牌电动车"),
        ("restitution", "victim", "何某"),
        ("restitution", "restituted", "黑色雅迪牌电动车"),
    }
    value = objects["I1"].properties["value"]
    assert (value.value, value.currency, objects["I1"].properties["quantity"].value) == (2300, "CNY", 1)


def test_the_model_fits_its_training_documents(chinese_reader):
    gold = list(oonp.read_graphs(ROOT / "corpora" / "theft_judgment_written.jsonl.gz"))[::10]
    graphs = list(chinese_reader.pipe(gold))
    assert evaluate(gold, graphs).compute_metrics()["fact_f1"] > 0.9
    assert [violation for graph in graphs for violation in find_violations(graph, chinese_reader.ontology)] == []


def test_wrapping_and_half_width_commas_do_not_change_the_facts(chinese_reader):
    wrapped = CASE.replace("被告", "被\r\n告").replace("，", ", ")
    assert summarize_facts(chinese_reader(wrapped)) == summarize_facts(chinese_reader(CASE))


def test_the_vocabulary_has_the_common_characters_beyond_its_corpus():
    tokenizer = ModelArtifacts.read("theft_judgment").tokenizer
    # GB 2312 puts its 3,755 commonest characters in rows 0xB0 to 0xD7.
    codes = (bytes([row, column]) for row in range(0xB0, 0xD8) for column in range(0xA1, 0xFA if row == 0xD7 else 0xFF))
    is_known = [tokenizer.token_to_id(code.decode("gb2312")) is not None for code in codes]
    assert sum(is_known) / len(is_known) > 0.99


def test_english_is_refused_with_the_model_that_reads_it(chinese_reader):
    with pytest.raises(oonp.OonpError, match="use the model police_report"):
        chinese_reader("A man stole a laptop on Friday.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2018年4月2日，被告人周某在某超市盗窃被害人吴某的现金十元三角八分。", 10.38),
        ("2018年5月9日，被告人孙某盗窃被害人郑某的现金十五点八万元。", 158000),
    ],
)
def test_a_sum_with_a_spelled_fraction_is_extracted_whole(chinese_reader, text, expected):
    facts = [fact for obj in chinese_reader(text).objects for fact in obj.get_facts("value")]
    assert [(fact.value, fact.currency) for fact in facts] == [(expected, "CNY")]
