// DOM and string helpers. Users' text enters the page only as text nodes and attribute values, never as markup.

const getElement = (id) => document.getElementById(id);
const isDefined = (value) => value !== null && value !== undefined;

/** Replace the children of `element`. Nested arrays are flattened, and null or undefined children are skipped. */
function setChildren(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter(isDefined)) element.append(child);
  return element;
}

/** Set the attributes of `element`, except those whose value is null or undefined. */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) if (isDefined(value)) element.setAttribute(name, value);
  return element;
}

const createHtml = (tag, attributes = {}, ...children) =>
  setChildren(setAttributes(document.createElement(tag), attributes), children);
const createSvg = (tag, attributes = {}, ...children) =>
  setChildren(setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

/** Center `element` in `pane` unless it is fully visible. Unlike `scrollIntoView`, this scrolls no other ancestor. */
function scrollPaneTo(pane, element) {
  if (!element) return;
  const [outer, inner] = [pane, element].map((node) => node.getBoundingClientRect());
  const getOffset = (start, end, size) =>
    inner[start] >= outer[start] && inner[end] <= outer[end]
      ? 0
      : inner[start] - outer[start] - Math.max((outer[size] - inner[size]) / 2, 0);
  pane.scrollBy(getOffset("left", "right", "width"), getOffset("top", "bottom", "height"));
}

/** Call `handlers[event.key]` on keydown. A handler that returns false leaves the default action in effect. */
function bindKeys(element, handlers) {
  element.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || event.altKey) return;
    const name = event.ctrlKey || event.metaKey ? `Control+${event.key}` : event.key;
    if (handlers[name] && handlers[name](event) !== false) event.preventDefault();
  });
}

/** Bind keys for the whole page, except while a form control or a dialog has the focus. */
function bindShortcuts(handlers) {
  const guardHandler = (handler) => (event) =>
    event.target.closest("input:is([type=search], [type=number]), select, dialog") ? false : handler(event);
  bindKeys(
    document,
    Object.fromEntries(Object.entries(handlers).map(([key, handler]) => [key, guardHandler(handler)])),
  );
}

const clamp = (value, minimum, maximum) => Math.max(minimum, Math.min(value, maximum));
const joinWords = (...words) => words.filter(Boolean).join(" ");
const formatNumber = (number) => number.toLocaleString("en");
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
// Rounding down keeps a confidence of 0.796 from being displayed as 80% and marked as below 80%.
const formatPercent = (confidence) => `${Math.floor(100 * confidence + 1e-9)}%`;

function truncateText(text, maxLength) {
  const characters = Array.from(text.replace(/\s+/g, " "));
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join("")}…` : characters.join("");
}

/** Return a predicate that tests whether a lower-case string contains every word of `query`. */
function createSearchPredicate(query) {
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (searchText) => terms.every((term) => searchText.includes(term));
}
