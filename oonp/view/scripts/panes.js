// The text, diagram and cards of one document, and the highlighting that connects them.

/** Return the indexes `{object, link}` that `element` represents, or null. A link's `object` is its target. */
function getHighlightTarget(element) {
  const { object, objects, link } = element.closest("[data-object], [data-link]")?.dataset ?? {};
  return isDefined(object ?? link) ? { object: object ?? objects.split(" ")[1], link } : null;
}

class DocumentPanes {
  #main = document.querySelector("main");
  #panes = ["text", "diagram", "details"].map(getElement);
  #zoom = new DiagramZoom();
  #isEditable;
  #objectIndexes = new Map();
  #pinnedTarget = null;
  /** The document's text as an array of code points. */
  characters = [];

  constructor({ isEditable }) {
    this.#isEditable = isEditable;
    for (const type of ["mouseover", "focusin"]) {
      this.#main.addEventListener(type, ({ target }) =>
        this.#highlight(getHighlightTarget(target) ?? this.#pinnedTarget),
      );
    }
    this.#main.addEventListener("mouseleave", () => this.#highlight(this.#pinnedTarget));
    getElement("threshold").addEventListener("input", () => this.markLowConfidence());
    // On a narrow screen, the tabs switch between the diagram and the cards.
    getElement("tabs").addEventListener("change", () => this.revealHighlighted(getElement("text")));
  }

  /** Start displaying another document, or none if `graph` is undefined. Call `renderGraph` next. */
  openDocument(graph) {
    this.#main.classList.toggle("empty", !graph);
    getElement("document-id").textContent = graph?.id ?? "No matching documents";
    const formatValue = (value) => (typeof value === "string" ? value : JSON.stringify(value));
    const createEntry = ([key, value]) => [createHtml("dt", {}, key), createHtml("dd", {}, formatValue(value))];
    setChildren(getElement("meta"), Object.entries(graph?.meta ?? {}).map(createEntry));
    this.characters = Array.from(graph?.text ?? "");
    this.#objectIndexes = new Map();
    this.#pinnedTarget = null;
    this.#zoom.resetScale();
    for (const pane of this.#panes) pane.scrollTo(0, 0);
  }

  /** Render a state of the open document: its final graph, a step of its trace, or the result of an edit. */
  renderGraph(graph) {
    assignIndexes(graph, this.#objectIndexes);
    const scrollOffsets = this.#panes.map((pane) => [pane.scrollLeft, pane.scrollTop]);
    renderText(graph, this.characters);
    renderCards(graph, this.#isEditable);
    renderDiagram(graph);
    this.#zoom.applyScale();
    this.#panes.forEach((pane, index) => pane.scrollTo(...scrollOffsets[index]));
    this.markLowConfidence();
    this.pinTarget(null);
  }

  /** Mark every element whose confidence is below the threshold. */
  markLowConfidence() {
    for (const element of this.#main.querySelectorAll("[data-confidence]")) {
      element.classList.toggle("low-confidence", Number(element.dataset.confidence) < getThreshold());
    }
  }

  /** Keep `target`, a result of `getHighlightTarget`, highlighted while the pointer is not over another object. */
  pinTarget(target) {
    this.#pinnedTarget = target;
    this.#highlight(target);
  }

  /** Pin what `element` represents and scroll the other panes to it, or unpin it if it is pinned. */
  togglePin(element) {
    const target = getHighlightTarget(element);
    const isPinned = target?.object === this.#pinnedTarget?.object && target?.link === this.#pinnedTarget?.link;
    this.pinTarget(isPinned ? null : target);
    this.revealHighlighted(element);
  }

  /** Scroll each pane to the highlighted object, except the pane that contains `sourceElement`. */
  revealHighlighted(sourceElement = null) {
    for (const pane of this.#panes.filter((candidate) => !candidate.contains(sourceElement))) {
      scrollPaneTo(pane, pane.querySelector(":is(mark, .node, .card).highlighted"));
    }
  }

  #highlight(target) {
    for (const element of this.#main.querySelectorAll(".highlighted, .adjacent")) {
      element.classList.remove("highlighted", "adjacent");
    }
    this.#main.classList.toggle("has-highlight", target !== null);
    if (target === null) return;
    const selectors = [
      `:is(.node, .card)[data-object="${target.object}"]`,
      `mark[data-objects~="${target.object}"]`,
      isDefined(target.link) ? `[data-link="${target.link}"]` : `.edge[data-objects~="${target.object}"]`,
    ];
    for (const element of this.#main.querySelectorAll(selectors.join())) element.classList.add("highlighted");
    for (const edge of this.#main.querySelectorAll(".edge.highlighted")) {
      for (const index of edge.dataset.objects.split(" ")) {
        this.#main.querySelector(`.node[data-object="${index}"]`).classList.add("adjacent");
      }
    }
  }
}
