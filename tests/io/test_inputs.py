import gzip
import zipfile

import fpdf
import pytest

from oonp.io.inputs import Inputs, ReadOptions
from tests.io.input_support import FIXTURES, read_content, read_inputs

pytestmark = pytest.mark.usefixtures("empty_directory")

EXPECTED_TEXTS = {
    "checkboxes.docx": ["A man took a phone from Tess Morland.\n☒ Suspect cited"],
    "cp1252_apostrophe.txt": ["A man robbed the ‘Olé’ bar on Friday.\n"],
    "escaped_carriage_return.xlsx": ["A man stole a laptop\nfrom Una Prescott\non Monday."],
    "filled_form.pdf": [
        "Theft report\nVictim: Nora Pellham\n"
        "Narrative: A man stole Nora Pellham's $640 bicycle from Alder Street on Monday."
    ],
    "hidden_and_navigation.html": ["A man stole a $150 tablet from Eve Lindqvist on Thursday."],
    "hidden_sheet.xlsx": ["A man stole a canoe from Zoe Ansell."],
    "hidden_text.docx": ["A man stole a wallet from Ray Colter."],
    "hyphenation.pdf": [
        "On Friday a man entered the home of Lena Voss and stole a gold necklace worth $800. "
        "Officers later arrested the suspect, a 34-year-old man, on Cedar Lane."
    ],
    "leading_quote.tsv": [
        '"Give me the bag," a man told Ivy Benton, and he took her purse.',
        "A woman stole a kettle.",
    ],
    "logo_page.pdf": ["A man stole a $220 drill from Ida Kerwin's garage on Tuesday."],
    "merged_ids.xlsx": [
        "A man stole a trailer from Lou Hartnett.\nPolice arrested the man on Tuesday.",
        "A woman stole a ring.",
    ],
    "narrative_continued.xlsx": [
        "A man entered the home of Gil Navarro on Friday.\nHe stole a $1,100 television and was arrested.",
        "A woman stole a scarf.",
    ],
    "narrative_with_charges.json": ["A man stole a $700 phone from Dana Whitcombe on Friday."],
    "nested_features.json": ["A man stole a kayak from Ben Aldous.", "A woman smashed a window on Pine Street."],
    "read_me_sheet.xlsx": ["A man stole a tent from Max Ridley."],
    "repeated_header_and_total.csv": [
        "A man stole a $200 saw.",
        "A woman stole a $50 lamp.",
        "A man stole a $30 helmet.",
    ],
    "report.eml": ["A man stole a $250 speaker from Nell Garrity on Thursday."],
    "report.rtf": ["A man stole a $180 printer from Otto Lang on Monday."],
    "simple_fields.docx": ["On Monday a man stole a laptop from Hugo Brandt."],
    "struck_text.docx": ["A woman stole a scooter from Ann Delacroix."],
    "superscript.docx": ["A man stole a watch worth $500[1] from Mia Strand.\n[1] Owner's estimate."],
    "text_box.docx": ["Narrative:\nA man stole a $450 guitar from Paul Okoro on Sunday."],
}


@pytest.mark.parametrize("name", EXPECTED_TEXTS)
def test_fixture_gives_the_expected_texts(name):
    result = read_inputs(FIXTURES / name)
    assert (list(result.texts.values()), result.failures) == (EXPECTED_TEXTS[name], [])


@pytest.mark.parametrize(
    ("name", "expected_ids", "expected_message"),
    [
        ("big5.txt", [], "possibly big5; save it as UTF-8, or pass --encoding"),
        ("cp1250.txt", [], "possibly cp1250"),
        ("cp1251.txt", [], "possibly cp1251"),
        ("no_header.csv", [], ":1: this is not a header"),
        ("offense_text.csv", [], "pass --text-column, one of 'Officer Summary'"),
        ("scan_with_stamp.pdf", [], "page 1 is a scan"),
        ("unquoted_comma.csv", ["C1", "C3"], ":3: an unquoted ',' splits a cell"),
        ("unquoted_newline.csv", ["N1", "N3"], "lines 3 to 4"),
    ],
)
def test_ambiguous_fixture_fails_with_its_cause(name, expected_ids, expected_message):
    result = read_inputs(FIXTURES / name)
    assert list(result.texts) == expected_ids
    (failure,) = result.failures
    assert expected_message in failure


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("cp1252_apostrophe.txt", "read as cp1252"),
        ("hidden_sheet.xlsx", "[Drafts]: skipped this hidden sheet"),
        ("read_me_sheet.xlsx", "[Read me]: skipped this sheet"),
        ("repeated_header_and_total.csv", ":4: skipped a repeated header"),
        ("repeated_header_and_total.csv", ":6: skipped a total"),
    ],
)
def test_skipped_content_and_detected_encodings_are_reported(name, expected_message):
    assert expected_message in "\n".join(read_inputs(FIXTURES / name).warnings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["café", "Ana’s laptop", "Müller stole €20 from the Café Zoë", "20 cm × 5 cm\r\n37°C", "Peña took £40"]
)
def test_short_western_text_is_decoded(text, encoding):
    assert read_content("a.txt", text.encode(encoding)).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
@pytest.mark.parametrize("text", ["张某", "被告人王某在超市盗走现金500元。"])
def test_short_chinese_text_is_decoded(text, encoding):
    assert read_content("a.md", text.encode(encoding)).text == text


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Jiří Dvořák", "cp1250"), ("Ирина", "koi8-r"), ("Νίκος", "cp1253"), ("山田太郎", "cp932"), ("Müller", "cp850")],
)
def test_a_foreign_name_in_a_long_english_text_needs_the_encoding_option(name, encoding):
    text = "A man stole a bicycle from the yard. " * 200 + f"The victim is {name}."
    assert "--encoding" in read_content("a.txt", text.encode(encoding)).failures[0]
    assert read_inputs("a.txt", encoding=encoding).text == text


def test_utf16_without_a_byte_order_mark_is_decoded():
    assert read_content("a.txt", "A man stole a saw.".encode("utf-16-le")).text == "A man stole a saw."


def test_a_stray_nul_does_not_make_a_file_binary():
    assert read_content("a.txt", "José ran.\0").text == "José ran.\0"


def test_one_invalid_byte_fails_only_its_row():
    result = read_content("t.csv", "id,text\n1,José’s saw\n".encode() + b"2,caf\xe9\n")
    assert result.texts == {"1": "José’s saw"}
    assert result.failures[0].startswith("t.csv:3: holds bytes that are invalid")


def test_unreadable_files_fail_with_their_cause_and_the_rest_are_read(tmp_path):
    encrypted = fpdf.FPDF()
    encrypted.add_page()
    encrypted.set_encryption(owner_password="a", user_password="b")
    encrypted.output("encrypted.pdf")
    with zipfile.ZipFile("bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(201 * 2**20))
    (tmp_path / "blank.csv.gz").write_bytes(gzip.compress(b"\n" * 201 * 2**20, compresslevel=4))
    (tmp_path / "binary.txt").write_bytes(bytes(range(256)))
    (tmp_path / "long.txt.gz").write_bytes(gzip.compress(b"a " * 1_000_001))
    (tmp_path / "truncated.jsonl.gz").write_bytes(gzip.compress(b'{"text": "a"}')[:-9])
    (tmp_path / "fake.rtf").write_text("plain")
    (tmp_path / "fake.xlsx").write_text("id,text")
    (tmp_path / "good.txt").write_text("fine")
    (tmp_path / "photo.png").write_text("")
    causes = {
        "binary.txt": "binary",
        "blank.csv.gz": "compression ratio",
        "bomb.docx": "over the limit",
        "encrypted.pdf": "encrypted",
        "fake.rtf": "not RTF",
        "fake.xlsx": "not an Excel workbook",
        "long.txt.gz": "over the limit",
        "truncated.jsonl.gz": "truncated",
        "missing.txt": "no such file",
    }
    result = read_inputs(".", "missing.txt")
    assert result.texts == {"good": "fine"}
    for (name, cause), failure in zip(causes.items(), result.failures, strict=True):
        assert failure.startswith(f"{name}: ")
        assert cause in failure.removeprefix(name)


def test_directories_and_globs_give_distinct_ids(tmp_path):
    for name in ("a/x.txt", "a/b/x.TXT", "a/.hidden.txt", "a/notes.doc"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("words")
    (tmp_path / "x.txt").write_text("other words")
    (tmp_path / "a" / "loop").symlink_to(tmp_path / "a")
    assert list(read_inputs("a", "a/*.txt", "*.txt").texts) == ["b/x", "x", "x#2"]
    assert Inputs(["a"], ReadOptions()).skipped_files == {"hidden": 1, ".doc": 1}
