// Conversion between the browser's selection in the text pane and offsets in code points.

const textPane = getElement("text");

/** Return the `{start, end}` of the selection, or null if the selection is not inside the text pane. */
function getSelectedOffsets() {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  if (!range || !textPane.contains(range.commonAncestorContainer)) return null;
  const prefix = new Range();
  prefix.setStart(textPane, 0);
  prefix.setEnd(range.startContainer, range.startOffset);
  const start = Array.from(prefix.toString()).length;
  return { start, end: start + Array.from(range.toString()).length };
}

/** Return the offsets of the selection. For a caret, return those of the shortest span there, or else of the word. */
function getTargetOffsets(graph) {
  const offsets = getSelectedOffsets();
  if (!offsets || offsets.start < offsets.end) return offsets;
  const caret = offsets.start;
  const spans = listSpans(graph).filter(({ start, end }) => start <= caret && caret <= end);
  if (spans.length) {
    const { start, end } = spans.sort(
      (a, b) => (a.end === caret) - (b.end === caret) || a.end - a.start - (b.end - b.start),
    )[0];
    return { start, end };
  }
  const characters = Array.from(graph.text);
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(graph.text);
  const codeUnitIndex = characters.slice(0, caret).join("").length;
  const word = [codeUnitIndex, codeUnitIndex - 1]
    .map((index) => segments.containing(index))
    .find((segment) => segment?.isWordLike);
  if (!word) return offsets;
  const start = Array.from(graph.text.slice(0, word.index)).length;
  return { start, end: start + Array.from(word.segment).length };
}

/** Return the DOM range of the text pane from `start` to `end`. */
function createTextRange({ start, end }) {
  const range = new Range();
  range.setStart(textPane, 0);
  const walker = document.createTreeWalker(textPane, NodeFilter.SHOW_TEXT);
  for (let offset = 0; offset <= end && walker.nextNode();) {
    const characters = Array.from(walker.currentNode.data);
    const getBoundary = (target) => [walker.currentNode, characters.slice(0, target - offset).join("").length];
    if (offset <= start) range.setStart(...getBoundary(start));
    range.setEnd(...getBoundary(end));
    offset += characters.length;
  }
  return range;
}

/** Focus the text pane, with the caret at `offset`. */
function setCaret(offset) {
  textPane.focus({ preventScroll: true });
  const range = createTextRange({ start: offset, end: offset });
  getSelection().collapse(range.endContainer, range.endOffset);
}
