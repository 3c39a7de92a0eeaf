// Accessors for the graph payload that `oonp.view.payload` builds.

const GOLDEN_ANGLE = 137.5;

const isCategory = (fact) => fact.start === undefined;
const getObjectLabel = (object) => `${object.class} ${object.id}`;
const mapObjectsById = (graph) => new Map(graph.objects.map((object) => [object.id, object]));
const listRecords = (graph) => [...graph.objects, ...graph.objects.flatMap((object) => object.facts), ...graph.links];

/** Return the attributes that associate an element with `object` and give it the object's hue. */
const getObjectAttributes = (object) => ({
  "data-object": object.index,
  style: `--hue: ${(265 + GOLDEN_ANGLE * object.index) % 360}`,
});

/** Set `index` on each object and link. An id that is already in the map `indexes` keeps its index, and so its hue. */
function assignIndexes(graph, indexes) {
  for (const object of graph.objects) {
    if (!indexes.has(object.id)) indexes.set(object.id, indexes.size);
    object.index = indexes.get(object.id);
  }
  graph.links.forEach((link, index) => (link.index = index));
}

function getObjectTitle(object) {
  const category = object.facts.find((fact) => isCategory(fact) && typeof fact.value === "string");
  return object.name ?? String((category ?? object.facts[0])?.value ?? object.class);
}

/** Return the lowest confidence among `records`, or undefined if none has a confidence. */
function getMinConfidence(records) {
  const confidences = records.map((record) => record.confidence).filter(isDefined);
  return confidences.length ? confidences.reduce((a, b) => Math.min(a, b)) : undefined;
}

/** Return the confidence threshold that the user has set, from 0 to 1. */
const getThreshold = () => Number(getElement("threshold").value) / 100;
