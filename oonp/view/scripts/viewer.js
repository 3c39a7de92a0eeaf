// The entry point of `oonp view`: renders the state in the URL, and updates it from the controls.

const FORM_CONTROLS = { search: "search", confidence: "confidence-filter", threshold: "threshold", sort: "sort" };

const documentIndex = new DocumentIndex(JSON.parse(getElement("data").textContent));
const panes = new DocumentPanes({ isEditable: false });
const tracePlayer = new TracePlayer(panes);
const documentList = new DocumentList((entry, event) => {
  renderSelection(documentList.entries, entry.id);
  // Browsers throttle the History API, so the URL is written on keyup while a key repeats.
  if (!event.repeat) saveState("document");
});
let state;
let displayedEntry = null;
let lastChangedKey = null;

/** Write `state` to the URL. Consecutive keystrokes in one text field share one history entry. */
function saveState(changedKey) {
  writeUrlState(state, { replace: changedKey === lastChangedKey && ["search", "threshold"].includes(changedKey) });
  lastChangedKey = changedKey;
}

function updateState(key, value) {
  state[key] = value;
  // A new sort order starts at its first document.
  renderFilters(key === "sort" ? null : state.document);
  saveState(key);
}

function loadState() {
  state = readUrlState();
  lastChangedKey = null;
  for (const [key, id] of Object.entries(FORM_CONTROLS)) getElement(id).value = state[key];
  getElement("errors-filter").checked = Boolean(state.errors);
  renderFilters(state.document);
  panes.markLowConfidence();
  writeUrlState(state, { replace: true });
}

function renderFilters(documentId) {
  const createChip = (label) =>
    createHtml("button", { type: "button", value: label, "aria-label": `Remove ${label}` }, label);
  setChildren(getElement("active-filters"), state.filter.map(createChip));
  const entries = documentIndex.findEntries(state);
  getElement("count").textContent =
    `${formatNumber(entries.length)} of ${formatCount(documentIndex.entries.length, "document")}`;
  renderSelection(entries, documentId);
}

/** List `entries` and display the one with the id `documentId`, or else the first. */
function renderSelection(entries, documentId) {
  const entry = entries.find((candidate) => candidate.id === documentId) ?? entries[0];
  documentList.setEntries(entries, entry);
  if (entry) state.document = entry.id;
  if (entry === displayedEntry) return;
  displayedEntry = entry;
  const graph = entry?.graph;
  panes.openDocument(graph);
  tracePlayer.loadTrace(graph);
  panes.renderGraph(graph ?? { objects: [], links: [] });
  const createErrorTag = (error) => {
    const count = listRecords(graph).filter((record) => record.error === error).length;
    return createHtml("span", { class: joinWords("tag", count && error) }, `${count} ${error}`);
  };
  setChildren(getElement("error-counts"), graph?.has_gold ? ["missed", "spurious"].map(createErrorTag) : []);
}

for (const [key, id] of Object.entries(FORM_CONTROLS)) {
  getElement(id).addEventListener("input", ({ target }) => updateState(key, target.value));
}
for (const kind of ["class", "category", "role"]) {
  const select = getElement(`${kind}-filter`);
  const labels = [...documentIndex.facets].filter(([, facet]) => facet.kind === kind).map(([label]) => label);
  setChildren(
    select,
    select.options[0],
    labels.sort().map((label) => createHtml("option", { value: label }, label)),
  );
  select.addEventListener("change", () => {
    if (select.value) updateState("filter", [...new Set([...state.filter, select.value])]);
    select.value = "";
  });
}
getElement("active-filters").addEventListener("click", ({ target }) => {
  if (target.value)
    updateState(
      "filter",
      state.filter.filter((label) => label !== target.value),
    );
});
getElement("errors-filter").addEventListener("input", ({ target }) => updateState("errors", target.checked ? "1" : ""));
for (const id of ["text", "diagram", "details"])
  getElement(id).addEventListener("click", ({ target }) => panes.togglePin(target));
bindKeys(getElement("diagram"), {
  Enter: ({ target }) => panes.togglePin(target),
  " ": ({ target }) => panes.togglePin(target),
});
bindShortcuts({ Escape: () => panes.pinTarget(null) });
document.addEventListener("keyup", () => writeUrlState(state, { replace: true }));
window.addEventListener("popstate", loadState);
loadState();
