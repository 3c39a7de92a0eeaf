// The text pane: mentions are filled and values are underlined.

/** List the mentions and copied values of `graph`, each with its object, confidence and error. */
function listSpans(graph) {
  const incomingLinks = Map.groupBy(graph.links, (link) => link.target);
  return graph.objects.flatMap((object) => {
    // Categories and links have no span of their own, so they are displayed on the object's mentions.
    const links = incomingLinks.get(object.id) ?? [];
    const confidence = getMinConfidence([object, ...object.facts.filter(isCategory), ...links]);
    const mentionSpans = object.mentions
      .flatMap((mention) => mention.fragments ?? [mention])
      .map(({ start, end }) => ({
        start,
        end,
        object,
        kind: "mention",
        name: object.class,
        error: object.error,
        confidence,
      }));
    const valueSpans = object.facts
      .filter((fact) => !isCategory(fact))
      .map((fact) => ({ ...fact, object, kind: "value" }));
    return [...mentionSpans, ...valueSpans];
  });
}

/** Create the `<mark>` for a segment of text that all of `spans` cover. The shortest span determines its style. */
function createMark(text, spans) {
  const getSortKey = (span) => span.end - span.start - (span.kind === "mention" ? 0.5 : 0);
  const innermost = spans.reduce((shortest, span) => (getSortKey(span) < getSortKey(shortest) ? span : shortest));
  const describeSpan = ({ object, name, confidence, error }) =>
    joinWords(object.id, name, isDefined(confidence) && formatPercent(confidence), error && `(${error})`);
  const isInvalid = spans.some((span) => span.kind === "mention" && span.object.violations?.length);
  const attributes = {
    ...getObjectAttributes(innermost.object),
    class: joinWords(innermost.kind, spans.find((span) => span.error)?.error, isInvalid && "invalid"),
    "data-objects": spans.map((span) => span.object.index).join(" "),
    "data-end": innermost.end,
    "data-confidence": getMinConfidence(spans),
    title: spans.map(describeSpan).join("\n"),
  };
  return createHtml("mark", attributes, text);
}

/** Render the text. Offsets count code points, so `characters` is the text as an array of code points. */
function renderText(graph, characters) {
  // Spans can nest and overlap, so the text is split at every span boundary.
  const spans = listSpans(graph);
  const spansByStart = Map.groupBy(spans, (span) => span.start);
  const offsets = new Set([0, characters.length, ...spans.flatMap((span) => [span.start, span.end])]);
  const boundaries = [...offsets].sort((a, b) => a - b);
  let activeSpans = [];
  const segments = boundaries.slice(0, -1).map((start, index) => {
    activeSpans = [...activeSpans.filter((span) => span.end > start), ...(spansByStart.get(start) ?? [])];
    const text = characters.slice(start, boundaries[index + 1]).join("");
    return activeSpans.length ? createMark(text, activeSpans) : text;
  });
  setChildren(getElement("text"), segments);
}
