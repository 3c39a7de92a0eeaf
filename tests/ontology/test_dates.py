import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oonp import OonpError, read_graphs
from oonp.graph.normalization import normalize_values
from oonp.io.graphs import write_graphs
from oonp.ontology.dates import parse_report_date
from tests.support import POLICE_ONTOLOGY, make_graph, normalize_marked_span

WEDNESDAY = datetime.date(2021, 8, 18)


def normalize_date(marked_text, report_date=WEDNESDAY, date_order=None):
    return normalize_marked_span("date", marked_text, report_date=report_date, date_order=date_order)


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("[October 24, 2018]", "2018-10-24"),
        ("[Friday, Sept. 3rd, 2021]", "2021-09-03"),
        ("[4 June 2016]", "2016-06-04"),
        ("[the night of the 4th of July, 1776]", "1776-07-04"),
        ("[03/14/2023]", "2023-03-14"),
        ("[14.08.2023]", "2023-08-14"),
        ("[2021-03-04T21:15:30]", "2021-03-04T21:15:30"),
        ("on [Tuesday], 3 March 2020 a man", "2020-03-03"),
        ("[9:15 p.m.]", "21:15"),
        ("at [9:15] p.m. a man", "21:15"),
        ("[12.05am]", "00:05"),
        ("[12 PM]", "12:00"),
        ("[930pm]", "21:30"),
        ("[0230 hours]", "02:30"),
        ("[1044]: a resident", "10:44"),
        ("at [2015] hrs", "20:15"),
        ("at [1945], a man", "19:45"),
        ("[09:15]", "09:15"),
        ("[21:06:30]", "21:06:30"),
        ("at [21.30] a man", "21:30"),
        ("[9:15pm EST]", "21:15"),
        ("[noon]", "12:00"),
        ("[six in the evening]", "18:00"),
        ("at [10:30] last night", "22:30"),
        ("[2016年11月6日]", "2016-11-06"),
        ("[二〇一八年十二月二十一日凌晨]", "2018-12-21"),
        ("[2018年4月2日15时30分许]", "2018-04-02T15:30"),
        ("[2018年4月2日晚上八点半]", "2018-04-02T20:30"),
        ("[2018年4月2日3点]", "2018-04-02"),
        ("2018年12月31日盗窃。[次日凌晨2时许]销赃", "2019-01-01T02:00"),
        ("2018年4月2日盗窃，次日销赃，[当晚]被抓", "2018-04-03"),
        ("2018年4月2日盗窃。李某1990年1月1日出生。[同年5月9日]", "2018-05-09"),
    ],
)
def test_resolves_without_a_report_date(marked_text, expected):
    assert normalize_date(marked_text, report_date=None).value == expected


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("[Tuesday]", "2021-08-17"),
        ("[early Wednesday morning]", "2021-08-18"),
        ("[Thursday night]", "2021-08-12"),
        ("[last Wednesday]", "2021-08-11"),
        ("last [Wednesday]", "2021-08-11"),
        ("on [Monday] of last week", "2021-08-09"),
        ("on [Friday] (6 August)", "2021-08-06"),
        ("[last night]", "2021-08-17"),
        ("[the night before last]", "2021-08-16"),
        ("[the day before yesterday]", "2021-08-16"),
        ("[early hours of this morning]", "2021-08-18"),
        ("August 18, 2021\n[Yesterday] a man", "2021-08-17"),
        ("[three days ago]", "2021-08-15"),
        ("[yesterday at 9:15 p.m.]", "2021-08-17T21:15"),
        ("[Aug. 14]", "2021-08-14"),
        ("[December 30]", "2020-12-30"),
        ("on [3 March] last year", "2020-03-03"),
        ("[Christmas Eve]", "2020-12-24"),
        ("on [the 30th], a man", "2021-07-30"),
        ("[8/14/21]", "2021-08-14"),
        ("[14/8/98]", "1998-08-14"),
        ("[05-JAN-21]", "2021-01-05"),
        ("on [Jan. 5], '19", "2019-01-05"),
        ("[18年3月5日]", "2018-03-05"),
        ("[8/14/21 at 1130]", "2021-08-14T11:30"),
        ("[8/14]", "2021-08-14"),
        ("[Friday 8/6]", "2021-08-06"),
        ("[昨天晚上]", "2021-08-17"),
        ("[昨晚9点]", "2021-08-17T21:00"),
        ("[前天]", "2021-08-16"),
        ("[上周二]", "2021-08-10"),
        ("[星期一下午]", "2021-08-16"),
        ("[去年3月5日]", "2020-03-05"),
        ("[上个月5号]", "2021-07-05"),
        ("[8月14日]", "2021-08-14"),
    ],
)
def test_resolves_only_with_a_report_date(marked_text, expected):
    assert normalize_date(marked_text).value == expected
    assert f"[{normalize_date(marked_text, report_date=None).value}]" in marked_text


@pytest.mark.parametrize(
    "marked_text",
    [
        "[03/04/2021]",
        "[3/4]",
        "[February 30, 2020]",
        "[February 29]",
        "[Monday, August 14]",
        "[Monday, August 14, 2021]",
        "[August 20]",
        "[March 2019]",
        "[last week]",
        "[overnight]",
        "[the following day]",
        "next [Tuesday]",
        "the previous [Tuesday]",
        "the [Tuesday] before Easter",
        "two weeks ago on [Tuesday]",
        "on a [Tuesday] in March",
        "[Saturday night] at 1 a.m.",
        "[Monday and Tuesday]",
        "[March 3], 1830, officers",
        "On May 1, 2018 he left. On [May 5] he",
        "[9:15]",
        "at [10.30] a man",
        "[13:15 a.m.]",
        "[25:00]",
        "[9-10 p.m.]",
        "[2015]",
        "in [1850]",
        "just before [midnight]",
        "between 11pm and [midnight] on Friday",
        "[次日]",
        "2018年3月的一天盗窃，[次日]销赃",
        "[2018年4月2日晚至次日凌晨]",
        "[2018年4月2日晚上1时]",
        "[农历2018年4月2日]",
        "[下周二]",
    ],
)
def test_an_ambiguous_date_or_time_stays_as_written(marked_text):
    assert f"[{normalize_date(marked_text).value}]" in marked_text


@pytest.mark.parametrize(
    ("marked_text", "date_order", "expected"),
    [
        ("[03/04/21]", "mdy", "2021-03-04"),
        ("[03/04/21]", "dmy", "2021-04-03"),
        ("[03/04/21]", "ymd", "2003-04-21"),
        ("[03/04]", "dmy", "2021-04-03"),
        ("[2021-03-04]", "dmy", "2021-03-04"),
        ("[14/03/2021]", "mdy", "2021-03-14"),
    ],
)
def test_the_date_order_settles_a_numeric_date(marked_text, date_order, expected):
    assert normalize_date(marked_text, date_order=date_order).value == expected


def test_an_upcoming_reading_does_not_settle_the_date_order():
    assert normalize_date("[8/6]", report_date=datetime.date(2021, 8, 1)).value == "8/6"


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("at about [9 p.m.]", True),
        ("between 8 p.m. and [9 p.m.]", True),
        ("on or about [March 3]", True),
        ("[2018年4月2日15时许]", True),
        ("at [9 p.m.]", None),
        ("at about 9 p.m. on [Monday afternoon]", None),
        ("[the day before yesterday]", None),
    ],
)
def test_a_hedge_marks_a_date_or_time_approximate(marked_text, expected):
    assert normalize_date(marked_text).approximate is expected


def test_normalized_values_are_kept_when_output_is_used_as_labels(cli, police, tmp_path):
    objects = {
        "E": ("Event", [], {"type": "assault", "time": [{"quote": "Tuesday"}, {"quote": "9:15"}]}),
        "P": ("Person", ["boy"], {"age": {"quote": "18"}}),
    }
    graph = make_graph("An 18-month-old boy was hit on Tuesday at 9:15 p.m.", objects, ["E victim P"])
    graph.date = WEDNESDAY
    normalize_values(graph, police)
    write_graphs([graph], tmp_path / "parsed.jsonl")
    result = cli("check", POLICE_ONTOLOGY, "parsed.jsonl", "--fix", "-o", "labels.jsonl")
    assert result.status == 0, result
    (labels,) = read_graphs(tmp_path / "labels.jsonl")
    assert [fact.value for fact in labels.objects[0].get_facts("time")] == ["2021-08-17", "21:15"]
    assert labels.to_dict() == graph.to_dict()


@given(st.dates(datetime.date(1990, 1, 1), datetime.date(2060, 1, 1)), st.integers(0, 300))
def test_a_recent_date_round_trips_in_every_format(report_date, age_in_days):
    date = report_date - datetime.timedelta(age_in_days)
    formats = ["%B %d", "%A %d %b", "%d/%m/%y", "%d/%m", "%m月%d日", *(["%A"] if age_in_days < 7 else [])]
    assert {normalize_date(f"[{date:{form}}]", report_date, "dmy").value for form in formats} == {date.isoformat()}


@pytest.mark.parametrize(
    ("text", "date_order"),
    [
        ("2021-03-14", "dmy"),
        ("2021-03-14T23:30:00-05:00", None),
        ("20210314", None),
        ("3/14/21 10:00 PM", None),
        ("03/14/2021", "mdy"),
        ("13:14 14.03.2021", "dmy"),
        ("Sunday, March 14, 2021", None),
        ("14-Mar-21", "dmy"),
        ("2021年3月14日", None),
    ],
)
def test_parses_a_report_date(text, date_order):
    assert parse_report_date(text, date_order) == datetime.date(2021, 3, 14)


@pytest.mark.parametrize(
    ("text", "date_order", "message"),
    [
        ("03/04/2021", None, "--date-order"),
        ("14/03/2021", "mdy", "in the order mdy"),
        ("03 04 2021", None, "--date-order"),
        ("2021-03-01 to 2021-03-05", None, "give one date"),
        *[(text, None, "not a complete date") for text in ("March 2021", "March 14", "Tuesday", "44269", "n/a")],
        ("2021-03-14", "us", "one of mdy, dmy, ymd"),
    ],
)
def test_rejects_an_ambiguous_or_incomplete_report_date(text, date_order, message):
    with pytest.raises(OonpError, match=message):
        parse_report_date(text, date_order)
