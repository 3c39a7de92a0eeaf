// The viewer's state, serialized in the URL fragment.

const DEFAULT_STATE = {
  document: "",
  search: "",
  filter: [],
  confidence: "",
  threshold: getElement("threshold").defaultValue,
  errors: "",
  sort: "input",
};

function readUrlState() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const state = { ...DEFAULT_STATE, ...Object.fromEntries(parameters), filter: parameters.getAll("filter") };
  return Object.hasOwn(SORT_KEYS, state.sort) ? state : { ...state, sort: DEFAULT_STATE.sort };
}

/** Write the non-default values of `state` to the URL, as a new history entry unless `replace` is true. */
function writeUrlState(state, { replace }) {
  if (location.protocol === "about:") return; // a notebook's iframe has no URL of its own
  const parameters = Object.entries(DEFAULT_STATE).flatMap(([key, defaultValue]) =>
    state[key] === defaultValue ? [] : [state[key]].flat().map((value) => [key, value]),
  );
  const fragment = `#${new URLSearchParams(parameters)}`;
  if (fragment !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", fragment);
}
