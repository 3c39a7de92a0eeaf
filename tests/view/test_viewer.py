from pathlib import Path

import pytest
from playwright.sync_api import expect

from oonp.graph import Action
from oonp.io.graphs import write_graphs
from tests.support import find_offsets, make_graph

MARKUP = '</script><img src=x onerror="window.injected=1"><!--'
TEXT = f"😀😀 张某 stole a laptop at 张某家. {MARKUP}"
OBJECTS = {
    "E1": ("Event", [], {"type": "theft", "location": [{"quote": "张某家"}]}),
    "P1": ("Person", ["张某", ("张某", 1)], {}),
    "I1": ("Item", ["laptop"], {"kind": "electronics"}),
}
LINKS = ["E1 suspect P1", "E1 stolen I1"]
FILLER = "Nothing else is known.\n" * 80


def make_theft(graph_id="doc", link_confidence=None, text=TEXT):
    graph = make_graph(text, OBJECTS, LINKS, graph_id)
    graph.links[0].confidence = link_confidence
    return graph


@pytest.fixture
def open_viewer(cli, page, tmp_path):
    def open_graphs(graphs, *options):
        write_graphs(graphs, tmp_path / "g.jsonl")
        assert cli("view", "g.jsonl", "-o", "report.html", *options).status == 0
        page.goto((tmp_path / "report.html").as_uri())

    return open_graphs


def test_markup_is_displayed_as_text_and_offsets_count_code_points(page, open_viewer):
    graph = make_graph(TEXT, OBJECTS | {MARKUP: (MARKUP, [MARKUP], {MARKUP: MARKUP})}, LINKS, MARKUP)
    graph.meta = {MARKUP: MARKUP}
    open_viewer([graph])
    assert page.locator("#text").text_content() == TEXT
    assert page.locator("mark.mention").all_text_contents() == ["张某", "laptop", "张某", MARKUP]
    assert (page.locator("img").count(), page.evaluate("window.injected")) == (0, None)


def test_an_object_is_highlighted_in_every_pane_by_mouse_and_by_keyboard(page, open_viewer):
    open_viewer([make_theft()])
    page.locator("mark", has_text="laptop").hover()
    expect(page.locator(".node.highlighted")).to_have_text("Item I1laptop")
    page.locator(".node", has_text="张某").click()
    page.mouse.move(0, 0)
    expect(page.locator("mark.highlighted")).to_have_text(["张某", "张某"])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("mark.highlighted")).to_have_text(["laptop"])
    page.keyboard.press("Escape")
    expect(page.locator(".highlighted")).to_have_count(0)


def test_a_link_row_names_and_highlights_its_target(page, open_viewer):
    open_viewer([make_theft()])
    row = page.locator("li", has_text="stolen")
    expect(row).to_have_text("stolen→ I1 laptop")
    row.hover()
    expect(page.locator("mark.highlighted")).to_have_text(["laptop"])
    expect(page.locator(".node.highlighted")).to_have_text("Item I1laptop")
    expect(page.locator(".edge.highlighted")).to_have_text("stolen")


def test_two_thousand_documents_are_searched_filtered_and_navigated(page, open_viewer, sample):
    graphs = [sample[index % len(sample)].model_copy(update={"id": f"n{index}"}) for index in range(1999)]
    open_viewer([*graphs, make_theft("last", 0.55)])
    assert page.locator(".row").count() < 20
    for key in "jjk":
        page.keyboard.press(key)
    expect(page.locator("#document-id")).to_have_text("n1")
    page.keyboard.press("/")
    page.keyboard.type("张某 LAPTOP")
    expect(page.locator("#count")).to_have_text("1 of 2,000 documents")
    page.fill("#search", "")
    page.select_option("#category-filter", "Event.type: arson")
    arson_count = sum(
        any(fact.value == "arson" for obj in graph.objects for fact in obj.get_facts("type")) for graph in graphs
    )
    expect(page.locator("#count")).to_have_text(f"{arson_count} of 2,000 documents")
    page.get_by_label("Remove Event.type: arson").click()
    page.select_option("#class-filter", "Item")
    page.select_option("#confidence-filter", "below")
    expect(page.locator(".row b")).to_have_text(["last"])


def test_filters_on_one_class_hold_for_the_same_object(page, open_viewer):
    def make_report(graph_id, *links):
        events = {"E1": ("Event", [], {"type": "robbery"}), "E2": ("Event", [], {"type": "assault"})}
        items = {"I1": ("Item", ["gun"], {"kind": "firearm"}), "I2": ("Item", ["car"], {"kind": "vehicle"})}
        return make_graph("a gun and a car", events | items, links, graph_id)

    open_viewer(
        [
            make_report("armed", "E1 used I1"),
            make_report("gun stolen", "E1 stolen I1", "E1 used I2"),
            make_report("other event armed", "E2 used I1"),
            make_report("armed with car", "E1 used I1", "E1 used I2"),
        ]
    )
    page.select_option("#category-filter", "Event.type: robbery")
    page.select_option("#role-filter", "Event.used → kind: firearm")
    expect(page.locator(".row b")).to_have_text(["armed", "armed with car"])
    page.select_option("#role-filter", "Event.used → kind: vehicle")
    expect(page.locator(".row b")).to_have_text(["armed with car"])
    page.select_option("#role-filter", "Item as stolen")
    expect(page.locator("#document-id")).to_have_text("No matching documents")
    expect(page.locator("#text")).to_be_hidden()


def test_nested_meta_is_searched(page, open_viewer):
    graph = make_theft("nested")
    graph.meta = {"officers": [{"name": "Okafor", "badge": 4471}]}
    open_viewer([make_theft(), graph])
    page.fill("#search", "okafor 4471")
    expect(page.locator(".row b")).to_have_text(["nested"])


def test_the_list_shows_counts_and_sorts(page, open_viewer, tmp_path):
    graphs = [make_theft("a", 0.9), make_graph(TEXT, {"P1": OBJECTS["P1"]}, graph_id="b"), make_theft("c", 0.796)]
    gold = [make_graph(TEXT, OBJECTS, LINKS[:1], "a"), make_theft("b"), make_theft("c")]
    write_graphs(gold, tmp_path / "gold.jsonl")
    open_viewer(graphs, "--gold", "gold.jsonl")
    expect(page.locator(".row").last.locator("small span")).to_have_text(["3 objects", "lowest 79%", "0 errors"])
    orders = {"smallest": "bac", "largest": "acb", "least-confident": "cab", "most-confident": "bac", "errors": "bac"}
    for sort, expected in orders.items():
        page.select_option("#sort", sort)
        expect(page.locator(".row b")).to_have_text(list(expected))
        expect(page.locator("#document-id")).to_have_text(expected[0])
    page.check("#errors-filter")
    expect(page.locator(".row b")).to_have_text(["b", "a"])


def test_the_url_holds_the_document_and_the_filters_and_back_restores_them(page, open_viewer):
    open_viewer([make_graph("nothing", {}, graph_id="empty"), make_theft("a&b #1"), make_theft("张/2")])
    page.locator("#search").press_sequentially("laptop")
    page.select_option("#role-filter", "Person as suspect")
    page.locator(".row", has_text="张/2").click()
    page.reload()
    expect(page.locator("#document-id")).to_have_text("张/2")
    expect(page.locator("#active-filters")).to_have_text("Person as suspect")
    expect(page.locator("#search")).to_have_value("laptop")
    page.go_back()
    expect(page.locator("#document-id")).to_have_text("a&b #1")
    page.go_back()
    expect(page.locator("#active-filters")).to_be_empty()
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator("#document-id")).to_have_text("empty")


def test_facts_below_the_threshold_are_marked_in_every_pane(page, open_viewer):
    graph = make_theft(link_confidence=0.55)
    graph.objects[2].get_facts("kind")[0].confidence = 0.9
    open_viewer([graph])
    expect(page.locator("mark.low-confidence")).to_have_text(["张某", "张某"])
    expect(page.locator("#diagram .confidence-label:visible")).to_have_text(["55%"])
    page.fill("#threshold", "95")
    expect(page.locator("mark.low-confidence")).to_have_text(["张某", "laptop", "张某"])
    expect(page.locator("#diagram .confidence-label:visible")).to_have_text(["55%", "90%"])
    expect(page.locator(".card .low-confidence")).to_have_text(["55%", "90%"])


def test_a_large_graph_zooms_to_fit_and_back(page, open_viewer):
    names = [f"<{index}>" for index in range(60)]
    objects = {"E1": ("Event", [], {})} | {name: ("Item", [name], {}) for name in names}
    open_viewer([make_graph(" ".join(names), objects, [f"E1 stolen {name}" for name in names])])
    expect(page.locator(".node").last).not_to_be_in_viewport()
    page.click("#zoom-fit")
    for node in (page.locator(".node").nth(1), page.locator(".node").last):
        expect(node).to_be_in_viewport()
    hub = page.locator(".node").first
    width = hub.bounding_box()["width"]
    hub.hover()
    page.keyboard.down("Control")
    for _ in range(4):
        page.mouse.wheel(0, -100)
    page.wait_for_function(
        "([node, width]) => node.getBoundingClientRect().width > 2 * width", arg=[hub.element_handle(), width]
    )
    expect(hub).to_be_in_viewport()


def test_pinning_keeps_the_words_visible_at_390_pixels(page, open_viewer):
    page.set_viewport_size({"width": 390, "height": 740})
    open_viewer([make_theft("first"), make_theft("second", text=FILLER + TEXT + FILLER)])
    page.click("#open-list")
    page.locator(".row", has_text="second").click()
    words, card = page.locator("mark", has_text="laptop"), page.locator(".card", has_text="Item I1")
    card.click()
    expect(words).to_be_in_viewport()
    page.locator("mark", has_text="家").click()
    for locator in (words, page.locator(".card.highlighted h3", has_text="Event E1")):
        expect(locator).to_be_in_viewport()
    page.locator("#tabs").get_by_text("Graph").click()
    expect(page.locator(".node.highlighted")).to_be_visible()
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [390, 740]


def test_gold_marks_missed_and_spurious_facts(page, open_viewer, tmp_path):
    write_graphs([make_theft()], tmp_path / "gold.jsonl")
    predicted = make_graph(TEXT, {key: OBJECTS[key] for key in ("E1", "P1")}, ["E1 victim P1"])
    open_viewer([predicted], "--gold", "gold.jsonl")
    expect(page.locator("#error-counts")).to_have_text("4 missed1 spurious")
    expect(page.locator(".edge.spurious")).to_have_text("victim")
    expect(page.locator("mark.missed")).to_have_text("laptop")


@pytest.mark.parametrize("gold_ids", [["other"], []])
def test_gold_with_no_id_in_common_fails(cli, gold_ids):
    write_graphs([make_theft()], Path("g.jsonl"))
    write_graphs(map(make_theft, gold_ids), Path("gold.jsonl"))
    result = cli("view", "g.jsonl", "--gold", "gold.jsonl")
    assert (result.status, Path("report.html").exists()) == (2, False)
    assert "no id in common" in result.err


def test_several_inputs_are_combined_and_filtered_by_confidence(page, open_viewer, tmp_path):
    write_graphs([make_theft("week 2")], tmp_path / "archive" / "2.jsonl")
    open_viewer([make_theft("week 1", 0.55)], "archive", "--min-confidence", 0.6)
    expect(page.locator(".row b")).to_have_text(["week 1", "week 2"])
    expect(page.locator(".edge")).to_have_text(["stolen"])


def test_the_slider_replays_the_trace_and_scrolls_to_each_action(page, open_viewer):
    text = f"A man ran.\n{FILLER}The thief had a laptop."
    graph = make_graph(text, {"E1": ("Event", [], {}), "P1": ("Person", ["man", "thief"], {})}, ["E1 suspect P1"])
    graph.trace = [
        Action("new", "P1", value="Person", **find_offsets(text, "man")),
        Action("assign", "P1", **find_offsets(text, "thief")),
        Action("new", "E1", value="Event"),
        Action("link", "E1", "suspect", "P1"),
    ]
    open_viewer([graph])
    page.focus("#step")
    page.keyboard.press("Home")
    expect(page.locator(".node")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#action")).to_have_text("1 of 4: New Person P1 “man”")
    expect(page.locator(".node")).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect(page.locator("mark", has_text="thief")).to_be_in_viewport()
    page.keyboard.press("End")
    expect(page.locator(".edge.highlighted")).to_have_text("suspect")
    expect(page.locator("mark", has_text="man")).to_be_in_viewport()


def test_a_graph_renders_in_a_notebook(page):
    page.set_content(make_theft()._repr_html_())
    expect(page.frame_locator("iframe").locator(".node")).to_have_count(3)
