// The SVG drawing of a graph. dagre lays out each connected component, and the components are stacked vertically.

const NODE_HEIGHT = 44;
const DIAGRAM_MARGIN = 14;
// The limit on a component's objects plus links. dagre takes seconds on a larger one.
const MAX_COMPONENT_SIZE = 400;
const canvasContext = document.createElement("canvas").getContext("2d");

function measureText(text, font) {
  canvasContext.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return canvasContext.measureText(text).width;
}

function findConnectedComponents(graph) {
  const componentsById = new Map(graph.objects.map((object) => [object.id, { objects: [object], links: [] }]));
  for (const link of graph.links) {
    const components = [componentsById.get(link.source), componentsById.get(link.target)];
    const [smaller, larger] = components.sort((a, b) => a.objects.length - b.objects.length);
    if (smaller === larger) continue;
    for (const object of smaller.objects) {
      larger.objects.push(object);
      componentsById.set(object.id, larger);
    }
  }
  for (const link of graph.links) componentsById.get(link.source).links.push(link);
  return [...new Set(componentsById.values())];
}

function computeLayout(component) {
  const layout = new dagre.graphlib.Graph({ multigraph: true });
  // The rank separation grows with the link count, so that edges from one node stay distinguishable.
  layout.setGraph({ rankdir: "LR", nodesep: 14, edgesep: 8, ranksep: Math.min(40 + 8 * component.links.length, 300) });
  const objectsById = mapObjectsById(component);
  for (const object of component.objects.toSorted((a, b) => a.index - b.index)) {
    const [title, label] = [truncateText(getObjectTitle(object), 24), truncateText(getObjectLabel(object), 30)];
    const width = 28 + Math.max(measureText(title, "600 14px"), measureText(label, "500 11px"), 60);
    layout.setNode(`n${object.index}`, { object, title, label, width, height: NODE_HEIGHT });
  }
  for (const link of component.links.toReversed()) {
    const endpoints = [link.source, link.target].map((id) => objectsById.get(id).index);
    const edge = { link, endpoints, width: measureText(link.type, "12px"), height: 14, labelpos: "c" };
    layout.setEdge(`n${endpoints[0]}`, `n${endpoints[1]}`, edge, `e${link.index}`);
  }
  dagre.layout(layout, { disableOptimalOrderHeuristic: component.objects.length > 100 });
  return layout;
}

/** Create the percentage that the style sheet displays on a node or an edge below the confidence threshold. */
const createConfidenceLabel = (confidence, x, y) =>
  isDefined(confidence) ? createSvg("text", { x, y, class: "confidence-label" }, formatPercent(confidence)) : null;

function createNode({ object, title, label, x, y, width, height }) {
  const confidence = getMinConfidence([object, ...object.facts]);
  const attributes = {
    ...getObjectAttributes(object),
    class: joinWords("node", object.error, object.violations?.length && "invalid"),
    transform: `translate(${x} ${y})`,
    tabindex: 0,
    role: "button",
    "aria-label": joinWords(object.error, label, title),
    "data-confidence": confidence,
  };
  return createSvg(
    "g",
    attributes,
    createSvg("rect", { x: -width / 2, y: -height / 2, width, height, rx: object.mentions.length ? 8 : height / 2 }),
    createSvg("text", { y: -5, class: "label" }, label),
    createSvg("text", { y: 12 }, title),
    createConfidenceLabel(confidence, width / 2 - 8, 3 - height / 2),
  );
}

function createEdge({ link, endpoints, x, y }, layout) {
  const [source, target] = endpoints.map((index) => layout.node(`n${index}`));
  const direction = Math.sign(target.x - source.x) || 1;
  const [startX, endX] = [source.x + (direction * source.width) / 2, target.x - (direction * target.width) / 2];
  const formatCurve = (x1, y1, x2, y2) => `C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}`;
  const halfLabelWidth = (direction * measureText(link.type, "12px")) / 2;
  const path = [
    `M${startX},${source.y}`,
    formatCurve(startX, source.y, x - halfLabelWidth, y),
    `H${x + halfLabelWidth}`,
    formatCurve(x + halfLabelWidth, y, endX - 7 * direction, target.y),
  ];
  const arrowBaseX = endX - 8 * direction;
  const attributes = {
    class: joinWords("edge", link.error, isDefined(link.until) && "ended"),
    "data-link": link.index,
    "data-objects": endpoints.join(" "),
    "data-confidence": link.confidence,
  };
  return createSvg(
    "g",
    attributes,
    createSvg("path", { d: path.join("") }),
    createSvg("polygon", { points: `${endX},${target.y} ${arrowBaseX},${target.y - 4} ${arrowBaseX},${target.y + 4}` }),
    createSvg("text", { x, y: y + 4 }, link.type),
    createConfidenceLabel(link.confidence, x + halfLabelWidth + 16 * direction, y - 2),
  );
}

function renderDiagram(graph) {
  const components = findConnectedComponents(graph);
  const drawable = components.filter(({ objects, links }) => objects.length + links.length <= MAX_COMPONENT_SIZE);
  let [width, height] = [0, DIAGRAM_MARGIN];
  const groups = drawable.map(computeLayout).map((layout) => {
    const group = createSvg(
      "g",
      { transform: `translate(${DIAGRAM_MARGIN} ${height})` },
      layout.edges().map((edge) => createEdge(layout.edge(edge), layout)),
      layout.nodes().map((node) => createNode(layout.node(node))),
    );
    width = Math.max(width, layout.graph().width + 2 * DIAGRAM_MARGIN);
    height += layout.graph().height + DIAGRAM_MARGIN;
    return group;
  });
  const sizeNotice = `A component with over ${MAX_COMPONENT_SIZE} objects and links is not drawn; see the cards.`;
  setChildren(
    getElement("diagram"),
    groups.length ? createSvg("svg", { viewBox: `0 0 ${width} ${height}` }, groups) : null,
    drawable.length < components.length ? createHtml("p", {}, sizeNotice) : null,
    components.length ? null : createHtml("p", {}, "No objects"),
  );
}
