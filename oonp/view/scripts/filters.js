// The viewer's search, filters and sort orders.

const SORT_KEYS = {
  input: () => 0,
  largest: (entry) => -entry.object_count,
  smallest: (entry) => entry.object_count,
  "least-confident": (entry) => entry.min_confidence ?? 1,
  "most-confident": (entry) => -(entry.min_confidence ?? 1),
  errors: (entry) => -(entry.error_count ?? 0),
};

/** List the scalar values of a JSON value at any depth. */
const listScalars = (value) =>
  value && typeof value === "object" ? Object.values(value).flatMap(listScalars) : [value];

/** An index of documents by facet. A facet is a condition on one object, such as `Event.type: robbery`. */
class DocumentIndex {
  /** Maps a facet's label to `{kind, className, field}`, where `kind` is "class", "category" or "role". */
  facets = new Map();

  constructor(graphs) {
    this.entries = graphs.map((graph) => ({
      ...graph.summary,
      graph,
      error_count: graph.has_gold ? listRecords(graph).filter((record) => record.error).length : undefined,
      searchText: [graph.id, graph.text, ...listScalars(graph.meta)].join(" ").toLowerCase(),
      facetSets: this.#indexFacets(graph),
    }));
  }

  /** Return the entries that match the viewer's `state`, in its sort order. */
  findEntries({ search, filter, confidence, errors, sort }) {
    const matchesSearch = createSearchPredicate(search);
    const matchesFacets = this.#createFacetPredicate(filter);
    const threshold = getThreshold();
    const matchesConfidence = (entry) =>
      !confidence || (entry.min_confidence ?? 1) < threshold === (confidence === "below");
    const getSortKey = SORT_KEYS[sort];
    return this.entries
      .filter((entry) => matchesSearch(entry.searchText) && matchesFacets(entry) && matchesConfidence(entry))
      .filter((entry) => !errors || entry.error_count)
      .sort((a, b) => getSortKey(a) - getSortKey(b));
  }

  /**
   * Return a predicate for the conjunction of the facets `labels`. Facets on different fields of one class must hold
   * for the same object, so a robbery and another event's firearm are not a robbery with a firearm.
   */
  #createFacetPredicate(labels) {
    if (!labels.every((label) => this.facets.has(label))) return () => false;
    const groupLabels = (group, key) => [...Map.groupBy(group, (label) => this.facets.get(label)[key]).values()];
    const predicates = groupLabels(labels, "className").map((classLabels) => {
      const labelsByField = groupLabels(classLabels, "field");
      return (entry) => {
        const candidates = entry.facetSets.filter((facetSet) =>
          labelsByField.every((fieldLabels) => fieldLabels.some((label) => facetSet.has(label))),
        );
        return classLabels.every((label) => candidates.some((facetSet) => facetSet.has(label)));
      };
    });
    return (entry) => predicates.every((predicate) => predicate(entry));
  }

  /** Register the facets of `graph`, and return the set of facet labels of each predicted object. */
  #indexFacets(graph) {
    const isPredicted = (record) => record.error !== "missed";
    const listCategories = (object) => object.facts.filter((fact) => isCategory(fact) && isPredicted(fact));
    const objectsById = mapObjectsById(graph);
    const facetSets = new Map(graph.objects.filter(isPredicted).map((object) => [object, new Set()]));
    const addFacet = (object, kind, field, suffix) => {
      const label = object.class + suffix;
      if (!this.facets.has(label)) this.facets.set(label, { kind, className: object.class, field });
      facetSets.get(object).add(label);
    };
    for (const object of facetSets.keys()) {
      addFacet(object, "class", "", "");
      for (const { name, value } of listCategories(object)) addFacet(object, "category", name, `.${name}: ${value}`);
    }
    for (const link of graph.links.filter((candidate) => isPredicted(candidate) && !isDefined(candidate.until))) {
      const [source, target] = [objectsById.get(link.source), objectsById.get(link.target)];
      addFacet(target, "role", "as", ` as ${link.type}`);
      addFacet(source, "role", link.type, `.${link.type} → any ${target.class}`);
      for (const { name, value } of listCategories(target)) {
        addFacet(source, "role", link.type, `.${link.type} → ${name}: ${value}`);
      }
    }
    return [...facetSets.values()];
  }
}
