// The replay of a graph's trace.

const PLAYBACK_INTERVAL_MS = 450;

const getActionText = ({ start, end }, characters) =>
  isDefined(start) ? characters.slice(start, end).join("") : undefined;

/** Return the graph that `actions` build. */
function applyActions(actions, characters) {
  const objects = new Map();
  let links = [];
  for (const action of actions) {
    const { verb, field, value, start, end, confidence } = action;
    const text = getActionText(action, characters);
    if (verb === "new") {
      objects.set(action.object, { id: action.object, class: value, name: text, confidence, mentions: [], facts: [] });
    }
    const object = objects.get(action.object);
    if (!object) continue;
    if ((verb === "new" || verb === "assign") && isDefined(text)) object.mentions.push({ start, end });
    if (verb === "update") object.facts.push({ name: field, value: value ?? text, start, end, confidence });
    if (verb === "link") links.push({ source: object.id, type: field, target: value, confidence });
    if (verb === "unlink")
      links = links.filter((link) => link.source !== object.id || link.type !== field || link.target !== value);
    if (verb === "merge") objects.get(value)?.mentions.push(...object.mentions);
    if (verb === "merge" || verb === "remove") objects.delete(object.id);
  }
  return {
    objects: [...objects.values()],
    links: links.filter((link) => objects.has(link.source) && objects.has(link.target)),
  };
}

function describeAction(action, characters) {
  const quote = isDefined(action.start) ? `“${getActionText(action, characters)}”` : "";
  const descriptions = {
    new: `New ${action.value} ${action.object} ${quote}`,
    assign: `Assign ${quote} to ${action.object}`,
    update: `Update ${action.object}.${action.field} = ${action.value ?? quote}`,
    link: `Link ${action.object} ${action.field} ${action.value}`,
    unlink: `Unlink ${action.object} ${action.field} ${action.value}`,
    merge: `Merge ${action.object} into ${action.value}`,
    remove: `Remove ${action.object}`,
  };
  return descriptions[action.verb] + (action.by === "policy" ? "" : ` (by ${action.by})`);
}

class TracePlayer {
  #slider = getElement("step");
  #panes;
  #graph;
  #timerId = null;

  constructor(panes) {
    this.#panes = panes;
    this.#slider.addEventListener("input", () => this.#seekToSlider());
    getElement("play").addEventListener("click", () => (this.#timerId ? this.#stopPlayback() : this.#startPlayback()));
  }

  /** Load the trace of `graph`, with the slider at its end. The controls are hidden if there is no trace. */
  loadTrace(graph) {
    this.#stopPlayback();
    this.#graph = graph;
    getElement("replay").hidden = !graph?.trace?.length;
    this.#slider.max = graph?.trace?.length ?? 0;
    this.#slider.value = this.#slider.max;
    this.#renderCaption();
  }

  get #action() {
    return this.#graph?.trace?.[this.#slider.value - 1];
  }

  #renderCaption() {
    const description = this.#action ? `: ${describeAction(this.#action, this.#panes.characters)}` : "";
    getElement("action").textContent = `${this.#slider.value} of ${this.#slider.max}${description}`;
  }

  /** Render the graph at the slider's step, and scroll every pane to that step's action. */
  #seekToSlider() {
    const actions = this.#graph.trace.slice(0, this.#slider.value);
    const graph =
      actions.length < this.#graph.trace.length ? applyActions(actions, this.#panes.characters) : this.#graph;
    this.#panes.renderGraph(graph);
    this.#renderCaption();
    const { verb, object: objectId, field, value, start } = this.#action ?? {};
    const object = mapObjectsById(graph).get(["link", "unlink", "merge"].includes(verb) ? value : objectId);
    if (!object) return;
    const link = graph.links.findLast(
      ({ source, type, target }) => source === objectId && type === field && target === value,
    );
    this.#panes.pinTarget({ object: String(object.index), link: link && String(link.index) });
    this.#panes.revealHighlighted();
    const textPane = getElement("text");
    const marks = [...textPane.querySelectorAll("mark.highlighted")];
    scrollPaneTo(
      textPane,
      marks.find((mark) => Number(mark.dataset.end) > start),
    );
  }

  #startPlayback() {
    if (this.#slider.value === this.#slider.max) this.#slider.value = 0;
    getElement("play").textContent = "Pause";
    this.#seekToSlider();
    this.#timerId = setInterval(() => {
      this.#slider.stepUp();
      this.#seekToSlider();
      if (this.#slider.value === this.#slider.max) this.#stopPlayback();
    }, PLAYBACK_INTERVAL_MS);
  }

  #stopPlayback() {
    clearInterval(this.#timerId);
    this.#timerId = null;
    getElement("play").textContent = "Play";
  }
}
