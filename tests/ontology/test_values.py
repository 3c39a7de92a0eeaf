import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oonp
from oonp.ontology.context import NormalizedValue
from oonp.ontology.values import normalize_value
from tests.support import normalize_marked_span


@pytest.mark.parametrize(
    ("type_name", "written", "expected"),
    [
        ("integer", "34", NormalizedValue(34)),
        ("integer", "three", NormalizedValue(3)),
        ("integer", "Twenty-One", NormalizedValue(21)),
        ("integer", "two hundred and five", NormalizedValue(205)),
        ("integer", "a dozen", NormalizedValue(12)),
        ("integer", "34-year-old", NormalizedValue(34)),
        ("integer", "３４", NormalizedValue(34)),
        ("integer", "about 30", NormalizedValue(30, approximate=True)),
        ("integer", "一部", NormalizedValue(1)),
        ("integer", "一百零五", NormalizedValue(105)),
        ("integer", "十二", NormalizedValue(12)),
        ("integer", "一万五", NormalizedValue(15000)),
        ("number", "-2.5", NormalizedValue(-2.5)),
        ("number", "1,200.50", NormalizedValue(1200.5)),
        ("money", "$900", NormalizedValue(900, "USD")),
        ("money", "about $300", NormalizedValue(300, "USD", True)),
        ("money", "$1.5 million", NormalizedValue(1_500_000, "USD")),
        ("money", "£1.2m", NormalizedValue(1_200_000, "GBP")),
        ("money", "$50 CAD", NormalizedValue(50, "CAD")),
        ("money", "Rs. 1,18,500", NormalizedValue(118_500, "INR")),
        ("money", "R9 000", NormalizedValue(9000, "ZAR")),
        ("money", "forty dollars", NormalizedValue(40, "USD")),
        ("money", "1.4万元", NormalizedValue(14000, "CNY")),
        ("money", "22000余元", NormalizedValue(22000, "CNY", True)),
        ("money", "2，208.30元", NormalizedValue(2208.3, "CNY")),
        ("money", "300美元", NormalizedValue(300, "USD")),
        ("money", "450", NormalizedValue(450)),
        ("money", "€25.000", NormalizedValue(25000, "EUR")),
        ("money", "1.234,50 €", NormalizedValue(1234.5, "EUR")),
        ("money", "€25,000", NormalizedValue(25000, "EUR")),
        ("money", "$1.250 million", NormalizedValue(1_250_000, "USD")),
        ("money", "five dollars and twenty cents", NormalizedValue(5.2, "USD")),
        ("money", "2,400 Swiss francs", NormalizedValue(2400, "CHF")),
        ("money", "十元三角八分", NormalizedValue(10.38, "CNY")),
        ("money", "十元零五分", NormalizedValue(10.05, "CNY")),
        ("money", "人民币3元5角", NormalizedValue(3.5, "CNY")),
        ("money", "三块五", NormalizedValue(3.5, "CNY")),
        ("money", "三块五毛二", NormalizedValue(3.52, "CNY")),
        ("money", "五毛钱", NormalizedValue(0.5, "CNY")),
        ("money", "十五点八万元", NormalizedValue(158_000, "CNY")),
        ("money", "一百零三点零五元", NormalizedValue(103.05, "CNY")),
        ("money", "壹万贰仟元整", NormalizedValue(12000, "CNY")),
        ("money", "二十多万元", NormalizedValue(200_000, "CNY", True)),
        ("number", "12 grams", NormalizedValue(12, unit="g")),
        ("number", "an ounce", NormalizedValue(1, unit="oz")),
        ("number", "2.5kg", NormalizedValue(2.5, unit="kg")),
        ("number", "1.250 kg", NormalizedValue(1.25, unit="kg")),
        ("number", "three bottles", NormalizedValue(3, unit="bottle")),
        ("number", "5千克", NormalizedValue(5, unit="kg")),
        ("number", "三点五克", NormalizedValue(3.5, unit="g")),
        ("number", "200余米", NormalizedValue(200, approximate=True, unit="m")),
    ],
)
def test_normalizes_a_whole_text(type_name, written, expected):
    assert normalize_value(type_name, written) == expected


@pytest.mark.parametrize(
    ("type_name", "written"),
    [
        ("text", "007"),
        *[("integer", text) for text in ("20s", "25-30", "2.5", "25.000", "two three", "三四", "18-month", "3个月")],
        *[("number", text) for text in ("5m", "1,5", "1 kg 200 g", "2½ pounds", "半包", "数十条")],
        *[("money", text) for text in ("$200-$300", "thousands of dollars", "€5 or £4", "$25.000", "900 pesos")],
        *[("money", text) for text in ("50 cents", "J$900", "四五元", "几十元", "上千元")],
    ],
)
def test_an_ambiguous_value_stays_as_written(type_name, written):
    assert normalize_value(type_name, written) == NormalizedValue(written)


@pytest.mark.parametrize(
    ("type_name", "marked_text", "expected"),
    [
        ("money", "worth [$900] CAD from", NormalizedValue(900, "CAD")),
        ("money", "worth [$900] (AUD).", NormalizedValue(900, "AUD")),
        ("money", "worth A[$900] from", NormalizedValue(900, "AUD")),
        ("money", "worth NZD [$900].", NormalizedValue(900, "NZD")),
        ("money", "took [900] Canadian dollars", NormalizedValue(900, "CAD")),
        ("money", "took [$900] Canadian from", NormalizedValue(900, "CAD")),
        ("money", "took [$900] in Canadian currency", NormalizedValue(900, "CAD")),
        ("money", "a [$900] Swiss watch", NormalizedValue(900, "USD")),
        ("money", "gave us [£900] in cash", NormalizedValue(900, "GBP")),
        ("money", "worth £[900].", NormalizedValue(900, "GBP")),
        ("money", "worth [$1.5] million.", NormalizedValue(1_500_000, "USD")),
        ("money", "worth [$2] M in", NormalizedValue(2_000_000, "USD")),
        ("money", "worth [$5]k.", NormalizedValue(5000, "USD")),
        ("money", "a) saddles, [£9,100]\nb) bridles", NormalizedValue(9100, "GBP")),
        ("money", "Value: [$900]\nCAD number: 17", NormalizedValue(900, "USD")),
        ("money", "2 - [$300] laptop", NormalizedValue(300, "USD")),
        ("money", "paid [$200] to two men", NormalizedValue(200, "USD")),
        ("money", "took [$200] and $300", NormalizedValue(200, "USD")),
        ("money", "worth over [$900]", NormalizedValue(900, "USD", True)),
        ("money", "worth under [$500]", NormalizedValue(500, "USD", True)),
        ("money", "in excess of\n[$500]", NormalizedValue(500, "USD", True)),
        ("money", "worth more than A[$500]", NormalizedValue(500, "AUD", True)),
        ("money", "worth [$500] or more", NormalizedValue(500, "USD", True)),
        ("money", "handed over [$900]", NormalizedValue(900, "USD")),
        ("money", "现金[十元]三角八分。", NormalizedValue(10.38, "CNY")),
        ("money", "现金十五点[八万元]。", NormalizedValue(158_000, "CNY")),
        ("money", "现金[十五]点八万元。", NormalizedValue(158_000, "CNY")),
        ("money", "港币[50元]，", NormalizedValue(50, "HKD")),
        ("money", "价值约人民币[500元]", NormalizedValue(500, "CNY", True)),
        ("money", "[500元]左右", NormalizedValue(500, "CNY", True)),
        ("money", "iPhone6，[500元]", NormalizedValue(500, "CNY")),
        ("number", "sold [12] grams of", NormalizedValue(12, unit="g")),
        ("number", "at least [3] lbs", NormalizedValue(3, approximate=True, unit="lb")),
        ("number", "took [12] bottles of gin", NormalizedValue(12, unit="bottle")),
        ("number", "took [two] bags.", NormalizedValue(2)),
        ("number", "[two] 9mm casings", NormalizedValue(2)),
        ("number", "[two] twenty-dollar bills", NormalizedValue(2)),
        ("number", "张三[一部]手机", NormalizedValue(1)),
        ("integer", "a [34]-year-old man", NormalizedValue(34)),
        ("integer", "twenty-[five] years old", NormalizedValue(25)),
        ("integer", "Ana Ruiz, [34] L/F,", NormalizedValue(34)),
        ("integer", "aged [19] and 21", NormalizedValue(19)),
        ("integer", "[two] day laborers", NormalizedValue(2)),
        ("integer", "ran over [two] people", NormalizedValue(2)),
        ("integer", "aged about [40] years", NormalizedValue(40, approximate=True)),
        ("integer", "[18] years or older", NormalizedValue(18, approximate=True)),
    ],
)
def test_the_context_completes_a_span(type_name, marked_text, expected):
    assert normalize_marked_span(type_name, marked_text) == expected


@pytest.mark.parametrize(
    ("type_name", "marked_text", "expected"),
    [
        ("integer", "an [18]-month-old boy", "18-month-old"),
        ("number", "an [18]-month-old boy", "18-month-old"),
        ("integer", "a girl aged [six] weeks was", "six weeks"),
        ("integer", "a [3] day old girl", "3 day old"),
        ("integer", "男童[18]个月大", "18个月"),
        ("integer", "in his [20]s", "20s"),
        ("integer", "aged [25] to 30", "25 to 30"),
        ("integer", "aged 25–[30]", "25–30"),
        ("integer", "[three] or four men", "three or four"),
        ("integer", "[two] and a half years old", "two and a half years old"),
        ("number", "[5 pounds] 3 ounces", "5 pounds 3 ounces"),
        ("money", "worth between [$200] and $300", "$200 and $300"),
        ("money", "worth between $200 and [$300]", "$200 and $300"),
        ("money", "worth [$50] to $5,000", "$50 to $5,000"),
        ("money", "worth [$200]-300.", "$200-300"),
        ("money", "worth [$1] to $2 million", "$1 to $2 million"),
        ("money", "价值[200]至300元", "200至300元"),
        ("money", "worth [€25].000 from", "€25.000"),
        ("money", "worth [$900] pesos", "$900 pesos"),
        ("money", "worth [900] Jamaican dollars", "900 Jamaican dollars"),
        ("money", "paid an Indian [$900]", "Indian $900"),
        ("money", "[two] or three hundred dollars", "two or three hundred dollars"),
        ("money", "from [$200] up to $300", "$200 up to $300"),
        ("money", "worth TT[$900]", "TT$900"),
    ],
)
def test_a_span_that_is_no_number_in_its_context_gives_the_whole_expression(type_name, marked_text, expected):
    assert normalize_marked_span(type_name, marked_text) == NormalizedValue(expected)


def test_separators_follow_the_language():
    assert normalize_value("number", "1.234,5", "de") == NormalizedValue(1234.5)
    assert normalize_value("money", "$25,000", "de") == NormalizedValue("$25,000")


def test_a_reader_normalizes_with_the_context_the_report_date_and_the_date_order(tmp_path):
    ontology_path = tmp_path / "ontology.yaml"
    ontology_path.write_text(
        """
        name: seizures
        classes:
          Drug:
            words: [heroin]
            properties:
              weight: {type: number, words: [twelve]}
              day: {type: date, words: [03/04/21]}
        """
    )
    document = oonp.Document(id="1", text="On 03/04/21 he had over twelve grams of heroin.", date="2021-04-05")
    graph = oonp.from_ontology(ontology_path)(document, date_order="dmy").to_dict()
    properties = graph["objects"][0]["properties"]
    assert graph["date"] == "2021-04-05"
    assert properties["day"].items() >= {"value": "2021-04-03", "start": 3, "end": 11}.items()
    assert properties["weight"].items() >= {"value": 12, "unit": "g", "approximate": True}.items()


@given(st.integers(0, 10**12))
def test_a_grouped_sum_round_trips(amount):
    assert normalize_marked_span("money", f"worth [${amount:,}].") == NormalizedValue(amount, "USD")


FRAGMENTS = st.lists(
    st.sampled_from(
        [
            *"0129 .,:-/$€万十三点余元角分年月日时晚٣²½\n",
            "31",
            "2021",
            "pm",
            "May",
            "last ",
            "Friday",
            "次日",
            " to ",
            "kg",
        ]
    ),
    max_size=8,
).map("".join)


@settings(max_examples=500, derandomize=True)
@given(st.sampled_from(["integer", "number", "money", "date"]), FRAGMENTS, FRAGMENTS.filter(bool), FRAGMENTS)
def test_any_span_gives_a_number_an_iso_value_or_text(type_name, before, span, after):
    value = normalize_marked_span(type_name, f"{before}[{span}]{after}", report_date=datetime.date(2021, 3, 1)).value
    if type_name != "date":
        assert not isinstance(value, str) or span in value or not (before + span + after).isprintable()
    elif value != span:
        assert (datetime.datetime if "-" in value else datetime.time).fromisoformat(value).isoformat().startswith(value)
