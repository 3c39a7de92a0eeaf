import datetime
from email.message import EmailMessage

import docx
import fpdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from tests.io.input_support import read_content, read_inputs

pytestmark = pytest.mark.usefixtures("empty_directory")

SENTENCE = "A man stole a saw from the shed."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<p>A <b>man</b><br>fled.</p><script>x()</script><!-- note --><table><tr><td>Loss<td>$5",
            "A man\nfled.\nLoss\n$5",
        ),
        ("<style>.a, .b {display: none} .b.on {display: block}</style><p class=a>no<p class='b on'>yes", "yes"),
        ("<p hidden>no<p>yes<p style='color: red; VISIBILITY: hidden'>no<template>no</template>", "yes"),
        (
            "<p>a <del>car</del><s>van</s><ins>bike</ins> worth $500<sup>1</sup> on 3<sup>rd</sup>",
            "a bike worth $500[1] on 3rd",
        ),
        (
            "<div role=navigation>no</div><div class=sidebar><a href=/>no</a></div><header><a href=/>no</a></header>"
            "yes",
            "yes",
        ),
        (
            "<header>Case 7</header><article>yes<footer>Officer Lee</footer></article><footer>no",
            "Case 7\nyes\nOfficer Lee",
        ),
        ("<div class=comments>Cited.</div><ul><li><a href=/1>Ann</a><li><a href=/2>Bo</a></ul>", "Cited.\nAnn\nBo"),
        ("<body class=sidebar><div id=menu><a href=/>Home</a><main>yes</main></div>", "Home\nyes"),
        (
            "<form>Victim: <input value='Ann Lee'><input type=hidden value=no><select><option>Car<option selected>Van"
            "</select><textarea>He ran.</textarea><input type=checkbox>Arrested <input type=checkbox checked>Cited"
            "<button>Save</button></form>",
            "Victim: Ann Lee Van\nHe ran.\n☒ Cited",
        ),
        (
            "<p>Arrested ☐ Cited ☒<p>Injured: ☐ Yes ☒ No<p>☐ Armed<p>Fled ☐ Held ☒ Notes",
            "Cited ☒\nInjured: ☒ No\nFled ☐ Held ☒ Notes",
        ),
        ("<p>☐ Other. A man stole a saw.", "☐ Other. A man stole a saw."),
        ("<p>☐ He was arrested. ☒ He was cited.<p>☐ He was armed.", "☒ He was cited."),
    ],
)
def test_html_gives_the_visible_report(html, expected):
    assert read_content("a.html", html).text == expected


def test_html_with_unclosed_tags_is_read_to_its_end():
    assert read_content("a.html", "<div><font>word " * 400 + "</html>end").text.split() == ["word"] * 400 + ["end"]


def test_html_is_decoded_by_its_declared_charset():
    assert read_content("a.html", "<meta charset=windows-1250><p>Michał".encode("cp1250")).text == "Michał"


def format_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def format_form_field(data):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'


TEXT_BOX = f"<w:txbxContent><w:p>{format_run('boxed')}</w:p></w:txbxContent>"


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (format_run("no", '<w:rStyle w:val="Derived"/>') + format_run("yes", '<w:vanish w:val="0"/>'), "yes"),
        (
            format_run("no", "<w:dstrike/>") + format_run("3") + format_run("rd", '<w:vertAlign w:val="superscript"/>'),
            "3rd",
        ),
        (
            f"<w:moveFrom>{format_run('no')}</w:moveFrom><w:del>{format_run('no')}</w:del><w:ins>{format_run('yes')}</w:ins>",
            "yes",
        ),
        ("<w:r><w:instrText>MERGEFIELD Item</w:instrText></w:r>" + format_run("saw"), "saw"),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{format_run('no')}</w:sdtContent></w:sdt>", ""),
        (
            format_form_field('<w:checkBox><w:default w:val="0"/></w:checkBox>')
            + format_run(" Arrested ")
            + format_form_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>')
            + format_run(" Cited"),
            "☒ Cited",
        ),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + format_run(" Cited"), "☒ Cited"),
        (
            format_form_field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Car"/><w:listEntry w:val="Van"/></w:ddList>'
            ),
            "Van",
        ),
        (
            '<w:r><mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
            f"<mc:Choice>{TEXT_BOX}</mc:Choice><mc:Fallback>{TEXT_BOX}</mc:Fallback></mc:AlternateContent></w:r>",
            "boxed",
        ),
    ],
)
def test_word_gives_the_displayed_text(xml, expected):
    document = docx.Document()
    hidden_style = document.styles.add_style("Hidden", docx.enum.style.WD_STYLE_TYPE.CHARACTER)
    hidden_style.font.hidden = True
    document.styles.add_style("Derived", docx.enum.style.WD_STYLE_TYPE.CHARACTER).base_style = hidden_style
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    document.save("a.docx")
    assert read_inputs("a.docx").text == expected


def test_word_gives_tables_and_footnotes():
    document = docx.Document()
    document.add_paragraph("A man\nfled.").add_run().element.append(
        parse_xml(f'<w:footnoteReference {nsdecls("w")} w:id="2"/>')
    )
    cells = document.add_table(rows=1, cols=2).rows[0].cells
    cells[0].text, cells[1].text = "Stolen", "laptop"
    notes = (
        f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p>{format_run("North.")}</w:p></w:footnote></w:footnotes>'
    )
    part = docx.opc.part.Part(docx.opc.packuri.PackURI("/word/footnotes.xml"), "application/xml", notes.encode())
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    document.save("a.docx")
    assert read_inputs("a.docx").text == "A man\nfled.\nStolen\nlaptop\nNorth."


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (rb"\ansicpg1250 \'a3ucja " + "Wałęsa".encode("cp1250") + rb" \u8364?5", "Łucja Wałęsa €5"),
        (
            rb"a {\strike car }{\v van\'e9 }\deleted bus \deleted0 bike\v  no\plain  worth $500{\super 1}",
            "a bike worth $500[1]",
        ),
        ("José’s".encode(), "José’s"),
        (rb"{\info{\author no}}{\header no}{\*\generator no}one\par two", "one\ntwo"),
    ],
)
def test_rtf_gives_the_visible_text(source, expected):
    assert read_content("a.rtf", rb"{\rtf1\ansi " + source + b"}").text == expected


def test_email_gives_the_body_and_headers_and_names_its_attachments():
    message = EmailMessage()
    message["Subject"], message["Date"] = "Café theft", "Fri, 01 Mar 2024 23:30:00 -0800"
    message.set_content("José stole a saw.", charset="iso-8859-1", cte="quoted-printable")
    message.add_alternative("<p>José stole a saw.", subtype="html")
    message.add_attachment(b"%PDF", "application", "pdf", filename="report.pdf")
    result = read_content("a.eml", bytes(message), date_column="date")
    assert (result.text, result.documents[0].meta["Subject"]) == ("José stole a saw.", "Café theft")
    assert result.documents[0].date == datetime.date(2024, 3, 1)
    assert "'report.pdf'" in result.warnings[0]


def test_email_without_a_plain_body_gives_its_html_or_fails():
    message = EmailMessage()
    message.set_content("<p hidden>no<p>José ran.", subtype="html", cte="base64")
    assert read_content("a.eml", bytes(message)).text == "José ran."
    message = EmailMessage()
    message.add_attachment(b"%PDF", "application", "pdf", filename="report.pdf")
    assert "only the attachments 'report.pdf'" in read_content("a.eml", bytes(message)).failures[0]


def create_pdf(*pages):
    pdf = fpdf.FPDF()
    pdf.set_font("helvetica")
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, text=text)
    return pdf


def read_pdf(pdf):
    return read_content("a.pdf", bytes(pdf.output()))


@pytest.mark.parametrize(
    ("head", "tail", "expected"),
    [
        ("sus", "pect", "suspect"),
        ("SUS", "PECT", "SUSPECT"),
        ("Oka", "for", "Okafor"),
        ("ex", "wife", "ex-wife"),
        ("dark", "colored", "dark-colored"),
        ("Smith", "Okafor", "Smith-Okafor"),
        ("34", "year-old", "34-year-old"),
        ("555", "0100", "555-0100"),
        ("mother-in", "law", "mother-in-law"),
    ],
)
def test_pdf_line_end_hyphens_stay_only_in_compounds(head, tail, expected):
    assert read_pdf(create_pdf(f"the {head}-\n{tail} left")).text == f"the {expected} left"


def test_a_pdf_sentence_continues_across_pages():
    pdf = create_pdf("He took a neck-\nPage 1 of 3", "lace and a\nPage 2 of 3", "ring.")
    assert read_pdf(pdf).text == "He took a necklace and a\nring."


def test_a_pdf_superscript_does_not_extend_a_number():
    pdf = create_pdf("")
    pdf.write_html("worth $500<sup>12</sup> in all")
    assert read_pdf(pdf).text.split() == ["worth", "$500[12]", "in", "all"]


@pytest.mark.parametrize(
    ("text", "y", "text_mode", "is_scan"),
    [
        ("", 100, "FILL", True),
        ("RECEIVED 14 MAR 2024 RECORDS DIVISION", 150, "FILL", True),
        (
            "Case 1:24-cv-00017 Document 3 Filed 03/14/24 by the clerk of the court for the Northern District",
            8,
            "FILL",
            True,
        ),
        ("FILED MAR 14 2024 CLERK, U.S. DISTRICT COURT, NORTHERN DISTRICT, by the deputy clerk", 90, "FILL", True),
        ("BIKE STOLEN", 100, "INVISIBLE", False),
        (SENTENCE, 100, "FILL", False),
    ],
)
def test_a_page_image_is_a_scan_unless_the_page_has_body_text(text, y, text_mode, is_scan):
    pdf = create_pdf(SENTENCE, "")
    for strip in range(4):
        pdf.image(Image.new("L", (20, 20)), 0, strip * 74, 210, 74)
    pdf.text_mode = text_mode
    pdf.text(5, y, text)
    assert read_pdf(pdf).failures == ["a.pdf: page 2 is a scan without a text layer; run OCR on it first"] * is_scan


def test_a_smaller_image_without_text_is_reported():
    pdf = create_pdf(SENTENCE, "")
    pdf.image(Image.new("L", (20, 20)), 0, 0, 120, 120)
    result = read_pdf(pdf)
    assert (result.text, "page 2 has an image" in result.warnings[0]) == (SENTENCE, True)


def read_form(labels, annotations):
    """Read a one-page PDF with (x, y, text) `labels` and (x, y, width, dictionary entries) `annotations`."""
    content = "".join(f"BT /F 11 Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in labels)
    references = " ".join(f"{index + 5} 0 R" for index in range(len(annotations)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{references}]>>>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Annots[{references}]"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}endstream",
        *(
            f"<</Type/Annot/T(f{x}_{y})/Rect[{x} {y} {x + width} {y + 14}]{entries}>>"
            for x, y, width, entries in annotations
        ),
    ]
    body = "".join(f"{number} 0 obj\n{source}\nendobj\n" for number, source in enumerate(objects, 1))
    return read_content("a.pdf", f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF").text


@pytest.mark.parametrize(("x_offset", "y"), [(60, 697), (0, 682)], ids=["beside", "below"])
def test_pdf_field_values_follow_their_own_labels(x_offset, y):
    annotations = [
        (300 + x_offset, y, 140, "/Subtype/Widget/FT/Tx/V(Bo Yu)"),
        (72 + x_offset, y, 140, "/Subtype/FreeText/Contents(Ann Lee)"),
        (72, 500, 140, "/Subtype/Widget/FT/Tx/F 2/V(hidden)"),
    ]
    assert read_form([(72, 700, "Victim:"), (300, 700, "Suspect:")], annotations) == "Victim: Ann Lee Suspect: Bo Yu"


def test_pdf_checkboxes_and_choices_give_what_is_selected():
    checkbox = "/Subtype/Widget/FT/Btn/AP<</N<</Yes 4 0 R>>>>/V/{0}/AS/{0}"
    annotations = [
        (72, 697, 14, checkbox.format("Off")),
        (150, 697, 14, checkbox.format("Yes")),
        (130, 657, 80, "/Subtype/Widget/FT/Ch/Ff 131072/Opt[[(1)(Car)][(2)(Van)]]/V(2)"),
    ]
    labels = [(90, 700, "Arrested"), (168, 700, "Cited"), (72, 660, "Vehicle:")]
    assert read_form(labels, annotations) == "☒ Cited\nVehicle: Van"
