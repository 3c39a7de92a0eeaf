import re
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from oonp import read_graphs
from oonp.io.graphs import write_graphs
from tests.support import ROOT, make_graph
from tests.view.review_support import ONTOLOGY, TEXT, list_links, list_mentions, make_prediction


@pytest.fixture
def start_review(page, tmp_path):
    """Runs `oonp review` in a subprocess, opens its page, and returns the process."""
    processes = []
    (tmp_path / "o.yaml").write_text(ONTOLOGY)

    def start(graphs):
        write_graphs(graphs, tmp_path / "g.jsonl")
        paths = [tmp_path / "g.jsonl", "--ontology", tmp_path / "o.yaml", "-o", tmp_path / "out.jsonl"]
        command = [sys.executable, "-m", "oonp", "review", *paths, "--port", "0"]
        processes.append(subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True))
        page.goto(re.search(r"http://\S+", processes[-1].stderr.readline())[0])
        wait_until_idle(page)
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def wait_until_idle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        wait_until_idle(page)


def run_command(page, query):
    """Open the menu of the focused element, and apply the best match for `query`."""
    page.keyboard.press("Enter")
    page.keyboard.type(query)
    page.keyboard.press("Enter")
    expect(page.locator("#menu")).to_be_hidden()
    wait_until_idle(page)


def click_command(page, label):
    page.get_by_role("option", name=label).click()
    expect(page.locator("#message")).to_contain_text(f"Saved: {label}")


def drag_over_text(page, quote):
    """Select the first occurrence of `quote`, which must be on one line, with the mouse."""
    box = page.evaluate(
        """quote => {
            getSelection().collapse(document.getElementById("text"), 0);
            window.find(quote, true);
            const box = getSelection().getRangeAt(0).getBoundingClientRect();
            getSelection().removeAllRanges();
            return box.toJSON();
        }""",
        quote,
    )
    y = box["top"] + box["height"] / 2
    page.mouse.move(box["left"] + 1, y)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, y, steps=3)
    page.mouse.up()


def test_a_document_is_corrected_and_accepted_by_keyboard(page, start_review, tmp_path):
    start_review([make_prediction("second"), make_prediction("first", 0.4)])
    expect(page.locator("#document-id")).to_have_text("first")
    press_keys(page, "t", "x", *["ArrowRight"] * TEXT.index("$"), *["Shift+ArrowRight"] * 6)
    run_command(page, "value")
    press_keys(page, "ArrowRight", *["Shift+ArrowRight"] * len("laptop computer"))
    run_command(page, "resize")
    press_keys(page, "Control+End", "ArrowLeft", "ArrowLeft")
    run_command(page, "new item")
    expect(page.locator("mark").last).to_have_text("ran")
    press_keys(page, "Backspace", "o", "ArrowDown", "ArrowDown", "ArrowDown")
    run_command(page, "victim")
    press_keys(page, "ArrowRight")
    run_command(page, "gender male")
    press_keys(page, "ArrowRight", "ArrowRight")
    run_command(page, "merge man")
    assert page.locator("#text").text_content() == TEXT
    press_keys(page, "u", "U", "a")
    expect(page.locator("#document-id")).to_have_text("second")
    expect(page.locator("#count")).to_have_text("1 of 2 documents accepted")
    (graph,) = read_graphs(tmp_path / "out.jsonl")
    expected_mentions = {"E1": [], "P1": ["man", "thief"], "P2": ["Ana Ruiz", "woman"], "I1": ["laptop computer"]}
    assert list_mentions(graph) == expected_mentions
    assert list_links(graph) == ["E1 stolen I1", "E1 suspect P1", "E1 victim P2"]
    assert (graph.objects[1].properties["gender"].value, graph.objects[3].properties["value"].value) == ("male", 1200)


def test_a_graph_is_built_by_mouse_and_violations_block_its_acceptance(page, start_review, tmp_path):
    start_review([make_graph(TEXT, {})])
    drag_over_text(page, "thief")
    click_command(page, "New Person")
    drag_over_text(page, "man")
    click_command(page, "Add mention to P1 “thief”")
    page.click("#new-object")
    click_command(page, "New Event")
    expect(page.locator(".card .violation")).to_have_text(["type is required", "Person must be linked"])
    expect(page.locator("mark.invalid")).to_have_text(["man", "thief"])
    page.click("#accept")
    expect(page.locator("#message")).to_contain_text("cannot accept")
    page.locator(".violation").first.click()
    click_command(page, "Set type: theft")
    page.locator(".node", has_text="Event").click()
    click_command(page, "Link victim → P1 “man”")
    page.locator(".edge text").click()
    click_command(page, "Retype as suspect")
    page.locator("mark", has_text="thief").click()
    click_command(page, "Delete mention “thief” of P1")
    page.click("#accept")
    expect(page.locator("#message")).to_contain_text("Every listed document is accepted")
    (graph,) = read_graphs(tmp_path / "out.jsonl")
    assert (list_mentions(graph), list_links(graph)) == ({"P1": ["man"], "E1": []}, ["E1 suspect P1"])


def test_edits_and_accepted_graphs_survive_sigkill(page, start_review):
    graphs = [make_prediction("a", 0.1), make_prediction("b", 0.2)]
    process = start_review(graphs)
    press_keys(page, "a", "o", "ArrowRight", "Delete")
    process.send_signal(signal.SIGKILL)
    process.wait()
    press_keys(page, "u")
    expect(page.locator("#message")).to_contain_text("Not saved")
    start_review(graphs)
    expect(page.locator(".row .status")).to_have_text(["accepted", "edited"])
    expect(page.locator(".node")).to_have_count(4)
    press_keys(page, "u")
    expect(page.locator(".node")).to_have_count(5)
