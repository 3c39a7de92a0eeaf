// The edit menu: a modal list of commands that typing filters.

const MAX_MENU_ITEMS = 200;
const MENU_MARGIN = 8;

/** Return the commands that match `query`. Those in which each term is a whole word come first: "male" before "female". */
function filterCommands(commands, query) {
  const splitWords = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const terms = splitWords(query);
  const countMatches = (command, isMatch) =>
    terms.filter((term) => splitWords(command.label).some((word) => isMatch(word, term))).length;
  const getScore = (command) =>
    countMatches(command, (word, term) => word === term) + countMatches(command, (word, term) => word.startsWith(term));
  const matchesQuery = createSearchPredicate(query);
  return commands
    .filter((command) => matchesQuery(command.label.toLowerCase()))
    .sort((a, b) => getScore(b) - getScore(a));
}

class CommandMenu {
  #dialog = getElement("menu");
  #input = getElement("menu-filter");
  #list = getElement("menu-items");
  #commands = [];
  #matches = [];
  #activeIndex = 0;
  #loading;
  #resolveChoice;

  constructor() {
    this.#input.addEventListener("input", () => this.#renderItems());
    this.#dialog.addEventListener("cancel", () => this.#close(undefined));
    this.#dialog.addEventListener("mousedown", (event) => {
      if (event.target !== this.#dialog) return;
      event.preventDefault(); // the click was on the backdrop, and must not move the focus
      this.#close(undefined);
    });
    this.#list.addEventListener("click", ({ target }) => {
      const item = target.closest("[role=option]");
      if (item) this.#close(this.#matches[item.dataset.index]);
    });
    bindKeys(this.#input, {
      ArrowDown: () => this.#setActiveIndex(this.#activeIndex + 1),
      ArrowUp: () => this.#setActiveIndex(this.#activeIndex - 1),
      Enter: (event) => event.repeat || this.#chooseActiveItem(),
    });
  }

  /**
   * Open the menu next to the rectangle `anchor`. It takes keystrokes at once, and lists `commandsPromise` when that
   * resolves. Return a promise of the chosen command, or of undefined if the menu is dismissed.
   */
  chooseCommand(title, anchor, commandsPromise) {
    getElement("menu-title").textContent = title;
    this.#input.value = "";
    this.#commands = [];
    setChildren(this.#list);
    this.#dialog.showModal();
    const isBelow = innerHeight - anchor.bottom >= Math.min(anchor.top, 360);
    Object.assign(this.#dialog.style, {
      left: `${clamp(anchor.left, MENU_MARGIN, innerWidth - this.#dialog.offsetWidth - MENU_MARGIN)}px`,
      top: isBelow ? `${Math.max(anchor.bottom, 0) + MENU_MARGIN}px` : "auto",
      bottom: isBelow ? "auto" : `${Math.max(innerHeight - anchor.top, 0) + MENU_MARGIN}px`,
      maxHeight: `${clamp((isBelow ? innerHeight - anchor.bottom : anchor.top) - 2 * MENU_MARGIN, 160, 420)}px`,
    });
    const { promise, resolve } = Promise.withResolvers();
    this.#resolveChoice = resolve;
    this.#loading = commandsPromise.then((commands) => {
      if (this.#resolveChoice !== resolve) return; // another menu has opened since
      if (!commands) return this.#close(undefined);
      this.#commands = commands;
      this.#renderItems();
    });
    return promise;
  }

  async #chooseActiveItem() {
    await this.#loading;
    if (this.#matches.length) this.#close(this.#matches[this.#activeIndex]);
  }

  #close(command) {
    this.#dialog.close();
    this.#resolveChoice(command);
  }

  #renderItems() {
    const matches = filterCommands(this.#commands, this.#input.value);
    this.#matches = matches.slice(0, MAX_MENU_ITEMS);
    const createItem = ({ label, description }, index) =>
      createHtml(
        "div",
        { role: "option", id: `command-${index}`, "data-index": index, title: description || null },
        createHtml("span", {}, label),
        createHtml("small", {}, description),
      );
    const omittedCount = matches.length - this.#matches.length;
    const notice = omittedCount
      ? `${formatNumber(omittedCount)} more; type to filter`
      : matches.length
        ? null
        : "No command";
    setChildren(this.#list, this.#matches.map(createItem), notice && createHtml("p", {}, notice));
    this.#setActiveIndex(0);
  }

  #setActiveIndex(index) {
    this.#activeIndex = clamp(index, 0, this.#matches.length - 1);
    this.#list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const item = getElement(`command-${this.#activeIndex}`);
    item?.setAttribute("aria-selected", "true");
    item?.scrollIntoView({ block: "nearest" });
    this.#input.setAttribute("aria-activedescendant", item?.id ?? "");
  }
}
