// Zooming and panning of the diagram pane. Zooming resizes the SVG, and panning scrolls the pane.

const ZOOM_STEP = 1.3;
const MIN_SCALE = 0.02;
const MAX_SCALE = 4;
// The default scale fits the diagram to the pane within this range, which keeps the labels legible.
const MIN_DEFAULT_SCALE = 0.6;
const MAX_DEFAULT_SCALE = 1.15;

class DiagramZoom {
  #pane = getElement("diagram");
  /** The scale that the user has set, or null for the default. */
  #userScale = null;

  constructor() {
    const [zoomIn, zoomOut] = [() => this.#zoomBy(ZOOM_STEP), () => this.#zoomBy(1 / ZOOM_STEP)];
    const zoomToFit = () => this.#setScale(this.#getFitScale());
    getElement("zoom-in").addEventListener("click", zoomIn);
    getElement("zoom-out").addEventListener("click", zoomOut);
    getElement("zoom-fit").addEventListener("click", zoomToFit);
    bindShortcuts({ "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: zoomToFit });
    this.#pane.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // browsers also report a touchpad pinch as Ctrl + wheel
      event.preventDefault();
      this.#zoomBy(ZOOM_STEP ** clamp(-event.deltaY / 50, -1, 1), event);
    });
    this.#pane.addEventListener("mousemove", (event) => {
      if (event.buttons === 1 && this.#pane.matches(":active")) this.#pane.scrollBy(-event.movementX, -event.movementY);
    });
    new ResizeObserver(() => this.applyScale()).observe(this.#pane.parentElement);
  }

  get #svg() {
    return this.#pane.querySelector("svg");
  }

  resetScale() {
    this.#userScale = null;
  }

  /** Size the SVG for the current scale. Call it after each `renderDiagram`. */
  applyScale() {
    if (!this.#svg) return;
    const [{ width, height }, scale] = [this.#svg.viewBox.baseVal, this.#getScale()];
    setAttributes(this.#svg, { width: width * scale, height: height * scale });
  }

  #getFitScale() {
    if (!this.#svg) return 1;
    const { width, height } = this.#svg.viewBox.baseVal;
    return Math.min(MAX_DEFAULT_SCALE, (this.#pane.offsetWidth - 4) / width, (this.#pane.offsetHeight - 4) / height);
  }

  #getScale() {
    return this.#userScale ?? Math.max(this.#getFitScale(), MIN_DEFAULT_SCALE);
  }

  #setScale(scale) {
    this.#userScale = clamp(scale, MIN_SCALE, MAX_SCALE);
    this.applyScale();
  }

  /** Multiply the scale by `factor`. The point `anchor`, by default the pane's center, stays fixed on the screen. */
  #zoomBy(factor, anchor) {
    if (!this.#svg) return;
    const pane = this.#pane.getBoundingClientRect();
    const { x, y } = anchor ?? { x: pane.x + pane.width / 2, y: pane.y + pane.height / 2 };
    const before = this.#svg.getBoundingClientRect();
    this.#setScale(this.#getScale() * factor);
    const after = this.#svg.getBoundingClientRect();
    const ratio = after.width / before.width;
    this.#pane.scrollBy(after.x + (x - before.x) * ratio - x, after.y + (y - before.y) * ratio - y);
  }
}
