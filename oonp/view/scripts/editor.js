// The entry point of `oonp review`. The server lists, applies and validates every edit; this script only displays.

const panes = new DocumentPanes({ isEditable: true });
const menu = new CommandMenu();
const documentList = new DocumentList((entry) => selectEntry(entry));
let entries = [];
/** The entry whose graph is displayed. It lags behind `documentList.selectedEntry` while a document loads. */
let displayedEntry;
let graph;
let taskQueue = Promise.resolve();
let pendingTaskCount = 0;

/** Run `task` after all earlier tasks. Return a promise of its result, or of undefined if it fails. */
function enqueueTask(task) {
  const addPending = (count) => document.body.setAttribute("aria-busy", (pendingTaskCount += count) > 0);
  addPending(1);
  taskQueue = taskQueue
    .then(task)
    .catch((error) => showMessage(error.message, "error"))
    .finally(() => addPending(-1));
  return taskQueue;
}

function showMessage(text, className = "") {
  Object.assign(getElement("message"), { textContent: text, className });
}

/** Send a GET request, or a POST request if there is a `body`, and return the parsed response. */
async function requestJson(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, options).catch(() => {
    throw new Error("Not saved: the server does not respond. Start oonp review again, then repeat the action.");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  if (error?.code === "stale_version") renderDocument(await requestJson(`/documents/${displayedEntry.index}`));
  throw new Error(error?.message ?? `the server answered ${response.status}`);
}

const postToDocument = (operation, body = {}) =>
  requestJson(`/documents/${displayedEntry.index}/${operation}`, { version: graph.version, ...body });

function renderList(selectedEntry = documentList.selectedEntry) {
  const matchesSearch = createSearchPredicate(getElement("search").value);
  documentList.setEntries(
    entries.filter(({ id, excerpt }) => matchesSearch(`${id} ${excerpt}`.toLowerCase())),
    selectedEntry,
  );
  const acceptedCount = entries.filter(({ status }) => status === "accepted").length;
  getElement("count").textContent =
    `${formatNumber(acceptedCount)} of ${formatCount(entries.length, "document")} accepted`;
}

/** Display `newGraph`, a new state of the displayed document, and keep the keyboard focus where it was. */
function renderDocument(newGraph) {
  const restoreFocus = captureFocus();
  graph = newGraph;
  Object.assign(displayedEntry, { min_confidence: undefined }, graph.summary);
  panes.renderGraph(graph);
  renderList();
  const violationCount = graph.objects.flatMap((object) => object.violations).length;
  getElement("violation-count").textContent = violationCount ? formatCount(violationCount, "violation") : "";
  getElement("undo").disabled = displayedEntry.status !== "edited";
  getElement("redo").disabled = !graph.can_redo;
  getElement("reopen").hidden = displayedEntry.status !== "accepted";
  restoreFocus();
}

const listRows = () => [...getElement("cards").querySelectorAll("[data-selection]")];

/** Return a function that restores the caret, or the focus on a card's row, after the panes are rendered again. */
function captureFocus() {
  const focused = document.activeElement;
  if (focused === textPane) {
    const offset = getSelectedOffsets()?.end ?? 0;
    return () => setCaret(offset);
  }
  const card = focused.closest(".card");
  if (!card) return () => {};
  const [index, indexInCard] = [
    listRows().indexOf(focused),
    [...card.querySelectorAll("[data-selection]")].indexOf(focused),
  ];
  return () => {
    const rows = listRows();
    const cardRows = rows.filter((row) => row.closest(".card").dataset.object === card.dataset.object);
    (cardRows[indexInCard] ?? cardRows.at(-1) ?? rows[index] ?? rows.at(-1))?.focus();
  };
}

async function loadEntry(entry) {
  const newGraph = await requestJson(`/documents/${entry.index}`);
  displayedEntry = entry;
  panes.openDocument(newGraph);
  if (document.activeElement === textPane) setCaret(0);
  else if (document.activeElement.closest(".card")) document.activeElement.blur();
  renderDocument(newGraph);
  history.replaceState(null, "", `#${new URLSearchParams({ document: entry.id })}`);
}

function selectEntry(entry) {
  renderList(entry);
  showMessage("");
  // While a key repeats, the documents that the selection has already passed are not loaded.
  enqueueTask(() => entry === documentList.selectedEntry && loadEntry(entry));
}

/** Queue "undo", "redo" or "reopen" for the displayed document. */
function runOperation(operation, message) {
  enqueueTask(async () => {
    if (getElement(operation).matches(":disabled, [hidden]")) return;
    renderDocument(await postToDocument(operation));
    showMessage(message);
  });
}

/** Accept the displayed document, and open the next one that is not accepted. */
function acceptDocument(event) {
  const entry = displayedEntry;
  if (event.repeat) return;
  enqueueTask(async () => {
    if (entry !== displayedEntry) return; // a double press must not accept a document that nobody has seen
    getElement("cards").querySelector(".violation")?.focus();
    renderDocument(await postToDocument("accept"));
    const candidates = documentList.entries.filter(({ status }) => status !== "accepted");
    const nextEntry = candidates.find(({ index }) => index > entry.index) ?? candidates[0];
    showMessage(`Accepted ${entry.id}.${nextEntry ? "" : " Every listed document is accepted."}`);
    if (!nextEntry) return;
    renderList(nextEntry);
    await loadEntry(nextEntry);
  });
}

/** Return the `{selection, title, anchor}` for a row or node `element`, or else for the selected text, or null. */
function getEditTarget(element) {
  const row = element.closest("[data-selection]");
  const { object, link } = getHighlightTarget(element) ?? {};
  const cardRow = element.closest(".node, .edge")
    ? getElement("cards").querySelector(isDefined(link) ? `[data-link="${link}"]` : `.card[data-object="${object}"] h3`)
    : row;
  if (cardRow) {
    const title = [...cardRow.childNodes].map((node) => node.textContent).join(" ");
    return { selection: JSON.parse(cardRow.dataset.selection), title, anchor: element.getBoundingClientRect() };
  }
  const offsets = getTargetOffsets(graph);
  if (!offsets) return null;
  const range = createTextRange(offsets);
  const title = `“${truncateText(range.toString(), 60)}”`;
  return { selection: { kind: "span", ...offsets }, title, anchor: range.getBoundingClientRect(), range };
}

/** List the commands for `selection`, let `chooseCommand(commandsPromise)` pick one, and apply it. */
async function editSelection(selection, chooseCommand) {
  // The selection refers to the displayed version, so the server rejects it if another change lands first.
  const request = { selection, version: graph.version };
  const commandsPromise = enqueueTask(async () =>
    (await postToDocument("commands", request)).map((command, index) => ({ ...command, index })),
  );
  const command = await chooseCommand(commandsPromise);
  if (!command) return;
  enqueueTask(async () => {
    renderDocument(await postToDocument("edit", { ...request, command_index: command.index }));
    showMessage(`Saved: ${command.label}`);
  });
}

function openMenu(target) {
  if (!target) return false;
  editSelection(target.selection, async (commandsPromise) => {
    if (target.range) CSS.highlights.set("edit-target", new Highlight(target.range));
    const command = await menu.chooseCommand(target.title, target.anchor, commandsPromise);
    CSS.highlights.clear();
    if (target.range) setCaret(target.selection.end);
    return command;
  });
}

function deleteTarget({ target: element, repeat }) {
  const target = getEditTarget(element);
  if (!target || repeat) return;
  editSelection(target.selection, async (commandsPromise) =>
    (await commandsPromise)?.find((command) => command.is_deletion),
  );
}

function moveRowFocus(selector, step) {
  const rows = listRows();
  const index = rows.indexOf(document.activeElement);
  const following = step > 0 ? rows.slice(index + 1) : rows.slice(0, index).reverse();
  following.find((row) => row.matches(selector))?.focus();
}

const buttonHandlers = {
  accept: acceptDocument,
  undo: () => runOperation("undo", "Undone."),
  redo: () => runOperation("redo", "Redone."),
  reopen: () => runOperation("reopen", "Removed from the output until it is accepted again."),
  "new-object": () =>
    openMenu({
      selection: null,
      title: "An object without mentions",
      anchor: getElement("new-object").getBoundingClientRect(),
    }),
  "edit-selection": () => openMenu(getEditTarget(textPane)) === false && showMessage("Select words in the text first."),
};
for (const [id, handler] of Object.entries(buttonHandlers)) getElement(id).addEventListener("click", handler);
getElement("edit-selection").addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
bindShortcuts({
  a: buttonHandlers.accept,
  u: buttonHandlers.undo,
  "Control+z": buttonHandlers.undo,
  U: buttonHandlers.redo,
  "Control+Z": buttonHandlers.redo,
  r: buttonHandlers.reopen,
  n: buttonHandlers["new-object"],
  t: () => setCaret(getSelectedOffsets()?.end ?? 0),
  o: () => {
    getElement("cards-tab").checked = true;
    (getElement("cards").querySelector(".violation") ?? listRows()[0])?.focus();
  },
});
for (const id of ["text", "diagram", "cards"]) {
  bindKeys(getElement(id), {
    Enter: ({ target, repeat }) => repeat || openMenu(getEditTarget(target)),
    Delete: deleteTarget,
    Backspace: deleteTarget,
  });
}
bindKeys(getElement("cards"), {
  ArrowDown: () => moveRowFocus("*", 1),
  ArrowUp: () => moveRowFocus("*", -1),
  ArrowRight: () => moveRowFocus("h3", 1),
  ArrowLeft: () => moveRowFocus("h3", -1),
});
for (const id of ["diagram", "cards"]) {
  getElement(id).addEventListener("keyup", ({ target }) => panes.revealHighlighted(target));
  getElement(id).addEventListener(
    "click",
    ({ target }) => target.closest("[data-selection], .node, .edge") && openMenu(getEditTarget(target)),
  );
}

// The text pane is contenteditable only to get the browser's caret. All input is cancelled, except for an IME
// composition, which cannot be cancelled and is reverted instead.
textPane.addEventListener("beforeinput", (event) => event.preventDefault());
textPane.addEventListener("compositionend", () => renderDocument(graph));
textPane.addEventListener("mousedown", ({ button, target }) => {
  if (button !== 0) return;
  const openIfSelected = () => {
    const offsets = getSelectedOffsets();
    if (offsets && (offsets.start < offsets.end || target.matches("mark"))) openMenu(getEditTarget(textPane));
  };
  // The browser finishes updating the selection after mouseup.
  document.addEventListener("mouseup", () => setTimeout(openIfSelected), { once: true });
});
getElement("search").addEventListener("input", () => renderList());

function findEntryInUrl() {
  const documentId = new URLSearchParams(location.hash.slice(1)).get("document");
  return (
    entries.find(({ id }) => id === documentId) ?? entries.find(({ status }) => status !== "accepted") ?? entries[0]
  );
}

window.addEventListener("hashchange", () => selectEntry(findEntryInUrl()));
enqueueTask(async () => {
  entries = (await requestJson("/documents")).map((summary, index) => ({ ...summary, index }));
  selectEntry(findEntryInUrl());
});
