import csv
import datetime
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.io.input_support import read_content, read_inputs

pytestmark = pytest.mark.usefixtures("empty_directory")

NARRATIVE = 'The clerk’s £40 was taken; José, 31, said "stop".\nHe ran off towards the café.'
ROWS = [["Case No", "Narrative", "District"], ["007", NARRATIVE, "North"], ["008", "", "South"]]
EXPECTED = [("007", NARRATIVE, {"District": "North"}), ("008", "", {"District": "South"})]
FIRST, SECOND = "A man stole a saw from the shed.", "A woman took a lamp from the hall."


def format_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def create_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return workbook


def read_workbook(workbook, **options):
    workbook.save("t.xlsx")
    return read_inputs("t.xlsx", **options)


CSV_VARIANTS = {
    "plain": format_csv(ROWS),
    "semicolons": format_csv(ROWS, delimiter=";").encode("cp1252"),
    "tabs": format_csv(ROWS, delimiter="\t").encode("utf-16"),
    "quoted": format_csv(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\n").encode("utf-8-sig"),
    "title": format_csv([["Incidents, March"], [], ROWS[0], ["", "", ""], ROWS[1], [], ROWS[2]]),
    "padded title": format_csv([["Incidents", "", ""], ["Printed", "today", ""], *ROWS], delimiter=";"),
    "unnamed column": format_csv([[*row, ""] for row in ROWS]),
    "trailing delimiter": format_csv([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "sep line": "sep=;\r\n" + format_csv(ROWS, delimiter=";"),
    "column names": format_csv([["CASE_NO", " narrative ", "District"], *ROWS[1:]]),
    "concatenated": "\ufeff" + format_csv(ROWS[:2]) + "\ufeff" + format_csv(ROWS[::2]),
    "pages": format_csv([["Incidents"], *ROWS[:2], ["Page 1 of 2"], ["Incidents"], *ROWS[::2], ["(2 rows affected)"]]),
    "totals": format_csv([*ROWS, ["", "Grand Total", "2"], ["", "", "2"], ["TOTAL:", "2", ""]]),
}


@pytest.mark.parametrize("variant", CSV_VARIANTS)
def test_csv_variants_give_the_same_documents(variant):
    result = read_content("cases.csv", CSV_VARIANTS[variant])
    assert (result.rows, result.failures) == (EXPECTED, [])
    assert "took the text from" in "".join(result.warnings)


@given(
    st.lists(st.text('ab ,;\t|"\n.é', min_size=1).map(lambda text: f"A{text}"), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.permutations(range(3)),
)
def test_valid_csv_round_trips(texts, delimiter, order):
    rows = [["id", "narrative", "notes"], *([f"R{index}", text, "no leads"] for index, text in enumerate(texts))]
    result = read_content("t.csv", format_csv([[row[index] for index in order] for row in rows], delimiter=delimiter))
    assert (list(result.texts.values()), result.failures) == (texts, [])


def test_every_table_format_gives_the_same_documents(tmp_path):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0])
    frame.to_excel("t.xlsx", index=False, startrow=2)
    frame.to_parquet("t.parquet")
    frame.to_json("t.json", orient="records")
    frame.to_json("t.jsonl.gz", orient="records", lines=True)
    frame.to_json("lines.json", orient="records", lines=True)
    frame.to_json("array.jsonl", orient="records", indent=2)
    (tmp_path / "wrapped.json").write_text(json.dumps({"count": 2, "cases": frame.to_dict("records")}))
    for name in ("array.jsonl", "lines.json", "t.xlsx", "t.parquet", "t.json", "t.jsonl.gz", "wrapped.json"):
        result = read_inputs(name)
        assert (result.rows, result.failures) == (EXPECTED, []), name


@pytest.mark.parametrize(
    ("header", "valid_row", "split_row"),
    [
        ("id,narrative,notes", "{},{},ok", "2,A woman entered, and stole a hat.,"),
        ("id,narrative,notes", "{},{},ok", "2,A woman entered, and stole a hat."),
        ("id,narrative,", "{},{},", "2,A woman entered, Then she left."),
        ("id,narrative,loss", "{},{},5", "2,A woman entered\nand stole a hat.,60"),
        ("id,narrative", "{},{}", "2,A woman entered\nand stole a hat, then fled."),
        ("id,narrative,loss", "{},{},5", "2,A woman stole a\nhat,60"),
        ("id,narrative", "{},{}", "2,A WOMAN ENTERED\nTHEN FLED, ON FOOT"),
        ("id,narrative", "{},{}", "2,A woman entered.\n\nTotal loss was about $60.\n555-0100"),
        ("narrative,id", "{1},{0}", "A woman entered\nand stole a hat.,2"),
    ],
)
def test_a_row_with_an_unquoted_delimiter_or_line_break_fails_alone(header, valid_row, split_row):
    lines = [header, valid_row.format(1, FIRST), split_row, valid_row.format(3, SECOND)]
    result = read_content("t.csv", "\n".join(lines))
    assert result.texts == {"1": FIRST, "3": SECOND}
    assert [failure.split(": ")[0] for failure in result.failures] == ["t.csv:3"]


def test_a_row_without_an_id_is_reported():
    result = read_content("t.csv", f"id,text\n1,{FIRST}\n,{SECOND}")
    assert (list(result.texts), "1 row(s) have no id" in result.warnings[0]) == (["1", "t:3"], True)


def test_rows_may_omit_trailing_empty_cells():
    result = read_content("t.csv", f"id,narrative,notes\ncase one,{FIRST}\ncase two,{SECOND}\n")
    assert result.texts == {"case one": FIRST, "case two": SECOND}


@pytest.mark.parametrize("texts", [['"Stop, he said.', "He left."], ['"Stop," he said', 'A TV of 42"'], ['"Hi', '5"']])
def test_quotes_in_unquoted_tsv_are_text(texts):
    assert read_content("t.tsv", "id\ttext\n1\t{}\n2\t{}\n".format(*texts)).texts == {"1": texts[0], "2": texts[1]}


def test_a_stray_quote_fails_only_its_rows():
    result = read_content("t.csv", 'id,text\n1,one\n2,two, with a comma\n3,"three" x\n4,four\n5,"five\n6,six\n')
    assert result.texts == {"1": "one", "4": "four"}
    assert [failure.split(": ")[0] for failure in result.failures] == ["t.csv:3", "t.csv:4", "t.csv:6"]
    assert "lines 6 to 7" in result.failures[2]


@pytest.mark.parametrize(
    "content",
    [
        f"1,{FIRST}\n2,{SECOND}",
        f"{FIRST}\n{SECOND}",
        "A-1,BIKE STOLEN\nA-2,UNKNOWN SUSPECT ENTERED THE VEHICLE AND TOOK A BAG",
        "North,man stole a saw from the shed\nSouth,woman took a lamp from the hall",
        "甲,被告人王某盗走现金。\n乙,被告人李某在超市内盗走手机一部，价值人民币二千元，后被抓获。",
    ],
)
def test_a_table_without_a_header_fails(content):
    assert "not a header" in read_content("t.csv", content).failures[0]


def test_the_clearly_longest_column_is_the_narrative():
    assert read_content("t.csv", f"what,where\n{FIRST},North").rows == [("t:2", FIRST, {"where": "North"})]


@pytest.mark.parametrize(
    "content",
    [
        f"what,notes\n{FIRST},{SECOND}",
        f"Crime Text,notes\nTHEFT FROM A MOTOR VEHICLE,{SECOND}",
        f"Narrative,notes\nY,{SECOND}",
        f"text,Narrative,notes\nTHEFT,{FIRST},{SECOND}",
    ],
)
def test_an_ambiguous_narrative_column_needs_the_option(content):
    assert "pass --text-column" in read_content("t.csv", content).failures[0]
    assert read_inputs("t.csv", text_column="NOTES").text == SECOND
    assert "did you mean 'notes'" in read_inputs("t.csv", text_column="note").failures[0]


@pytest.mark.parametrize(
    "names",
    [
        "Narrative,Narrative",
        "narrative_1,narrative_2",
        "Narrative,Narrative (cont.)",
        "Narrative Part 9,Narrative Part 10",
        "Details,Details Continued",
    ],
)
def test_continuation_columns_are_joined(names):
    assert read_content("t.csv", f"id,{names}\n1,{FIRST},{SECOND}").rows == [("1", f"{FIRST}\n{SECOND}", None)]


def test_a_narrative_split_at_a_cell_limit_is_joined_without_a_separator():
    text = FIRST * 10
    assert read_content("t.csv", f"Narrative 2,Narrative 1\n{text[255:]},{text[:255]}").text == text


def test_the_date_column_sets_each_date():
    content = "id,text,Reported\n1,a,03/04/2024 10:15\n2,b,\n3,c,25/04/2024\n4,d,soon\n"
    result = read_content("t.csv", content, date_column="reported", date_order="dmy")
    assert [str(document.date) for document in result.documents] == ["2024-04-03", "None", "2024-04-25"]
    assert result.documents[0].meta == {"Reported": "03/04/2024 10:15"}
    assert result.failures == ["t.csv:5: 'soon' is not a complete date; write it as YYYY-MM-DD"]
    assert "--date-order" in read_inputs("t.csv", date_column="Reported").failures[0]
    assert "has no column 'Filed'" in read_inputs("t.csv", date_column="Filed").failures[0]


def test_a_graph_keeps_its_date_and_can_take_one_from_meta():
    graph = {"id": "1", "text": "a", "date": "2024-03-01", "meta": {"filed": "2024-03-09"}, "objects": []}
    assert read_content("g.jsonl", json.dumps(graph)).documents[0].date == datetime.date(2024, 3, 1)
    assert read_inputs("g.jsonl", date_column="filed").documents[0].date == datetime.date(2024, 3, 9)


def test_a_workbook_gives_ids_and_dates_as_displayed_from_every_sheet():
    rows = [["id", "text", "day"], [7, "words", datetime.datetime(2024, 3, 1)]]
    workbook = create_workbook(March=rows, April=rows, Empty=[])
    workbook["March"]["A2"].number_format = workbook["April"]["A2"].number_format = "000"
    workbook["April"]["B2"] = "more"
    result = read_workbook(workbook, date_column="day")
    assert result.rows == [("007", "words", {"day": "2024-03-01"}), ("007#2", "more", {"day": "2024-03-01"})]
    assert (result.documents[0].date, result.warnings) == (datetime.date(2024, 3, 1), [])


@pytest.mark.parametrize(
    "rows",
    [
        [["Column", "Meaning"], ["id", "The case number"], ["Narrative", "Free text"], ["Loss", "In whole dollars"]],
        [["Code", "Description"], ["484", "Petty theft of personal property from a person"]],
        [["Notes"], [SECOND]],
        [["Narrative", "The report, as the officer wrote it."], ["Loss", "The value in whole dollars."]],
    ],
)
def test_a_sheet_without_narratives_is_skipped(rows):
    result = read_workbook(create_workbook(About=rows, Cases=[["id", "Narrative"], [1, FIRST]]))
    assert result.text == FIRST
    assert "[About]: skipped" in result.warnings[0]


def test_merged_cells_combine_rows_and_fill_downward():
    rows = [
        ["Ward", "id", "Narrative", "Charge"],
        ["North", 1, FIRST, "484"],
        [None, None, None, "496"],
        [None, 2, SECOND],
    ]
    workbook = create_workbook(Cases=rows)
    for cell_range in ("A2:A4", "B2:B3", "C2:C3"):
        workbook.active.merge_cells(cell_range)
    assert read_workbook(workbook).rows == [
        ("1", FIRST, {"Ward": "North", "Charge": "484\n496"}),
        ("2", SECOND, {"Ward": "North", "Charge": ""}),
    ]


def test_hidden_rows_are_skipped_unless_a_filter_hides_them():
    workbook = create_workbook(Cases=[["id", "text"], [1, FIRST], [2, SECOND]])
    workbook.active.row_dimensions[2].hidden = True
    result = read_workbook(workbook)
    assert (result.texts, "1 hidden row" in result.warnings[0]) == ({"2": SECOND}, True)
    workbook.active.auto_filter.ref = "A1:B3"
    workbook.active.auto_filter.add_filter_column(0, ["2"])
    assert len(read_workbook(workbook).documents) == 2


def test_a_formula_without_a_stored_result_is_reported():
    result = read_workbook(create_workbook(Cases=[["id", "text"], [1, '=CONCAT("a", "b")']]))
    assert "formulas without a stored result" in result.warnings[0]


def test_an_invalid_json_line_fails_alone():
    lines = ['{"id": 1, "text": "a"}', "{oops", "[1]", '{"id": 4}', '{"text": 5}', '{"text": "\\ud800"}', "null"]
    lines += ['{"text": "b", "spans": [{"start": 0, "end": 9, "label": "X"}]}', "", '\ufeff{"text": "c", "n": null}']
    result = read_content("t.jsonl", "\n".join(lines))
    assert result.rows == [("1", "a", None), ("t:10", "c", {"n": None})]
    assert [failure.split(": ")[0] for failure in result.failures] == [f"t.jsonl:{number}" for number in range(2, 9)]


REPORTS = [{"id": "1", "narrative": FIRST}, {"id": "2", "narrative": SECOND}]


@pytest.mark.parametrize(
    "data",
    [
        {"note": "This export was made for the weekly review.", "data": {"results": REPORTS}, "links": [{"rel": "up"}]},
        {"fields": [{"name": "id"}], "features": [{"properties": report} for report in REPORTS]},
        {"hits": {"hits": [{"_id": report["id"], "_source": {"text": report["narrative"]}} for report in REPORTS]}},
        {"thefts": REPORTS[:1], "robberies": REPORTS[1:]},
        {"1": {"narrative": FIRST}, "2": {"narrative": SECOND}},
        [{"ward": "North", "reports": REPORTS}],
        [{"id": report["id"], "officer": {"id": 9}, "narrative": {"text": report["narrative"]}} for report in REPORTS],
        [{"id": report["id"], "body": report["narrative"], "charges": [{"text": "Theft"}]} for report in REPORTS],
        {"rows": [{"id": report["id"], "report": {"body": report["narrative"]}} for report in REPORTS]},
    ],
)
def test_nested_json_gives_its_reports(data):
    result = read_content("t.json", json.dumps(data))
    assert (result.texts, result.failures) == ({"1": FIRST, "2": SECOND}, [])


@pytest.mark.parametrize("key", ["text", "description"])
def test_a_narrative_beside_an_array_of_other_texts_needs_the_option(key):
    data = {"id": "1", "summary": FIRST, "charges": [{key: "Petty theft of personal property from a person"}]}
    assert "pass --text-column" in read_content("t.json", json.dumps(data)).failures[0]
    assert read_inputs("t.json", text_column="summary").texts == {"1": FIRST}


@pytest.mark.parametrize("orient", ["columns", "split"])
def test_column_oriented_json_fails(orient):
    pd.DataFrame([*REPORTS[:1], {"id": "2", "narrative": "No."}]).to_json("t.json", orient=orient)
    result = read_inputs("t.json")
    assert (result.documents, len(result.failures)) == ([], 1)


def test_a_dotted_option_names_a_nested_key():
    content = json.dumps({"rows": [{"report": {"first": FIRST, "second": SECOND, "key": 5}}]})
    result = read_content("t.json", content, text_column="report.second", id_column="key")
    assert result.rows == [("5", SECOND, {"report": {"first": FIRST}})]
