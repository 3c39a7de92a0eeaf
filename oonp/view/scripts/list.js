// The virtualized list of documents: only the visible rows are in the DOM.

const ROW_HEIGHT = 72;

/** An entry is a result of `oonp.view.payload.summarize_graph`, optionally with `error_count` or `status`. */
function createListRow(entry, index, isSelected) {
  const { id, excerpt, object_count: objectCount, min_confidence: confidence, error_count: errorCount, status } = entry;
  const confidenceClass = confidence < getThreshold() ? "low-confidence" : null;
  const statistics = [
    createHtml("span", {}, formatCount(objectCount, "object")),
    isDefined(confidence)
      ? createHtml("span", { class: confidenceClass }, `lowest ${formatPercent(confidence)}`)
      : null,
    isDefined(errorCount)
      ? createHtml("span", { class: errorCount ? "spurious" : null }, formatCount(errorCount, "error"))
      : null,
  ];
  return createHtml(
    "div",
    {
      class: "row",
      id: `row-${index}`,
      role: "option",
      "aria-selected": isSelected,
      "data-index": index,
      style: `top: ${index * ROW_HEIGHT}px`,
    },
    createHtml(
      "div",
      {},
      createHtml("b", {}, id),
      status ? createHtml("span", { class: `status ${status}` }, status) : null,
    ),
    createHtml("p", {}, excerpt),
    createHtml("small", {}, statistics),
  );
}

class DocumentList {
  #element = getElement("list");
  #onSelect;
  entries = [];
  selectedEntry;

  /** `onSelect(entry, event)` is called when the user selects an entry; it is expected to call `setEntries`. */
  constructor(onSelect) {
    this.#onSelect = onSelect;
    this.#element.addEventListener("scroll", () => this.#renderRows());
    getElement("threshold").addEventListener("input", () => this.#renderRows());
    new ResizeObserver(() => this.#renderRows()).observe(this.#element);
    this.#element.addEventListener("click", (event) => {
      const row = event.target.closest(".row");
      if (!row) return;
      this.#setExpanded(false);
      onSelect(this.entries[row.dataset.index], event);
    });
    // On a narrow screen, the list is an overlay.
    getElement("open-list").addEventListener("click", () => this.#setExpanded(true));
    getElement("close-list").addEventListener("click", () => this.#setExpanded(false));

    const moveBy = (step) => (event) => this.#moveSelection(step, event);
    const arrowHandlers = { ArrowDown: moveBy(1), ArrowUp: moveBy(-1) };
    getElement("next-document").addEventListener("click", moveBy(1));
    getElement("previous-document").addEventListener("click", moveBy(-1));
    bindKeys(this.#element, { ...arrowHandlers, Home: moveBy(-Infinity), End: moveBy(Infinity) });
    bindKeys(getElement("search"), { ...arrowHandlers, Escape: () => this.#element.focus() });
    bindShortcuts({
      j: moveBy(1),
      k: moveBy(-1),
      ArrowDown: (event) => event.target === document.body && this.#moveSelection(1, event),
      ArrowUp: (event) => event.target === document.body && this.#moveSelection(-1, event),
      "/": () => {
        this.#setExpanded(true);
        getElement("search").focus();
      },
    });
  }

  /** Display `entries`, scrolled so that `selectedEntry` is visible. */
  setEntries(entries, selectedEntry) {
    Object.assign(this, { entries, selectedEntry });
    const index = entries.indexOf(selectedEntry);
    const [list, rowTop] = [this.#element, index * ROW_HEIGHT];
    getElement("rows").style.height = `${entries.length * ROW_HEIGHT}px`;
    list.scrollTop = Math.min(rowTop, Math.max(list.scrollTop, rowTop + ROW_HEIGHT - list.clientHeight));
    list.setAttribute("aria-activedescendant", `row-${index}`);
    this.#renderRows();
  }

  #setExpanded(isExpanded) {
    document.body.classList.toggle("list-expanded", isExpanded);
    this.setEntries(this.entries, this.selectedEntry);
  }

  #moveSelection(step, event) {
    const entry = this.entries[clamp(this.entries.indexOf(this.selectedEntry) + step, 0, this.entries.length - 1)];
    if (entry) this.#onSelect(entry, event);
  }

  #renderRows() {
    const start = Math.floor(this.#element.scrollTop / ROW_HEIGHT);
    const end = start + Math.ceil(this.#element.clientHeight / ROW_HEIGHT) + 1;
    const createRow = (entry, offset) => createListRow(entry, start + offset, entry === this.selectedEntry);
    setChildren(getElement("rows"), this.entries.slice(start, end).map(createRow));
  }
}
