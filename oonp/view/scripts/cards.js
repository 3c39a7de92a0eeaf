// The cards pane: one card per object, with a row per fact and per outgoing link.

function createBadges({ error, confidence }) {
  return [
    error ? createHtml("span", { class: `tag ${error}` }, error) : null,
    isDefined(confidence)
      ? createHtml("span", { class: "confidence", "data-confidence": confidence }, formatPercent(confidence))
      : null,
  ];
}

/** Create the card of `object`. If `isEditable`, it also lists mentions and violations, and its rows take the focus. */
function createCard(object, links, objectsById, isEditable) {
  const violations = object.violations ?? [];
  const getEditAttributes = (selection) =>
    isEditable ? { tabindex: -1, "data-selection": JSON.stringify({ object_id: object.id, ...selection }) } : {};
  const createRow = (name, value, record, attributes) => {
    const isInvalid = violations.some((violation) => violation.field === name);
    const cells = [createHtml("span", {}, name), createHtml("span", {}, value), createBadges(record)];
    return createHtml("li", { class: joinWords(record.error, isInvalid && "invalid"), ...attributes }, cells);
  };

  const mentionRows = (isEditable ? object.mentions : []).map((mention, index) =>
    createRow("mention", `“${mention.text}”`, {}, getEditAttributes({ kind: "mention", index })),
  );
  const factRows = object.facts.map((fact, index) => {
    const value = joinWords(fact.approximate && "about", String(fact.value), fact.currency, fact.unit);
    return createRow(fact.name, value, fact, getEditAttributes({ kind: "fact", index }));
  });
  const linkRows = links.map((link) => {
    const target = objectsById.get(link.target);
    const ended = isDefined(link.until) ? " (ended)" : null;
    const value = ["→ ", createHtml("small", {}, target.id), " ", getObjectTitle(target), ended];
    const attributes = { ...getObjectAttributes(target), "data-link": link.index };
    return createRow(link.type, value, link, {
      ...attributes,
      ...getEditAttributes({ kind: "link", index: link.index }),
    });
  });
  const violationRows = violations.map(({ field, message }) =>
    createHtml("li", { class: "violation", ...getEditAttributes({ kind: "object", field }) }, message),
  );
  const heading = [createHtml("small", {}, getObjectLabel(object)), getObjectTitle(object), createBadges(object)];
  return createHtml(
    "article",
    { ...getObjectAttributes(object), class: joinWords("card", violations.length && "invalid") },
    createHtml("h3", { ...getEditAttributes({ kind: "object" }), tabindex: isEditable ? 0 : null }, heading),
    createHtml("ul", {}, mentionRows, factRows, linkRows, violationRows),
  );
}

/** Render a card per object. Objects without mentions, such as events, come first. */
function renderCards(graph, isEditable) {
  const objectsById = mapObjectsById(graph);
  const outgoingLinks = Map.groupBy(graph.links, (link) => link.source);
  const cards = graph.objects
    .toSorted((a, b) => Math.sign(a.mentions.length) - Math.sign(b.mentions.length))
    .map((object) => createCard(object, outgoingLinks.get(object.id) ?? [], objectsById, isEditable));
  setChildren(getElement("cards"), cards);
}
