// The copy of a page. Its frame may run no script; this one reaches in, to outline values and to hear of clicks.
// To the keyboard it is one stop, in which the arrow keys go from text to text, and Enter does what a click does.

const POINTABLE = "u-v, u-t:not(:has(u-v)), u-img[data-address]";

class PagePane {
  constructor(onPoint) {
    this.onPoint = onPoint;
    this.caption = h("figcaption");
    this.window = h("div.window", {
      tabindex: 0,
      role: onPoint ? "application" : "group",
      "aria-label": `A copy of the page. The arrow keys go from text to text${onPoint ? ", and Enter picks one" : ""}.`,
      onkeydown: (event) => this.move(event),
    });
    this.absent = h("div.absent.stack", { hidden: true });
    this.element = h("figure.pane.card", null, this.caption, this.window, this.absent);
  }

  // `draw` is called once the copy is there.
  show(copy, draw) {
    this.window.hidden = false;
    this.absent.hidden = true;
    this.draw = draw;
    if (copy === this.copy) return this.page && draw();
    Object.assign(this, { copy, page: null, pointed: null, isOpened: false });
    const style = document.getElementById("copy-style").textContent;
    const frame = h("iframe", {
      sandbox: "allow-same-origin",
      tabindex: -1,
      title: `A copy of ${copy.url}`,
      srcdoc: `<!doctype html><html><meta charset="utf-8">${copy.html}<style>${style}</style>`,
      onload: () => {
        this.page = frame.contentDocument;
        this.page.addEventListener("click", (event) => this.clicked(event));
        this.page.addEventListener("keydown", (event) => this.move(event));
        this.draw();
        this.window.removeAttribute("aria-busy");
      },
    });
    this.window.setAttribute("aria-busy", "true");
    fill(this.window, frame);
  }

  explain(...why) {
    this.window.hidden = true;
    this.absent.hidden = false;
    this.draw = () => {};
    fill(this.absent, why);
  }

  marked(cells) {
    const wanted = new Set(cells);
    const all = [...this.page.querySelectorAll("[data-cells]")];
    return all.filter((element) => element.dataset.cells.split(" ").some((cell) => wanted.has(cell)));
  }

  // `column` and `doubtful` are lists of cells, and `chosen` is the one to go to, if the page shows it.
  outline({ column, chosen, doubtful = [], tag }) {
    for (const element of this.page.querySelectorAll("[data-chosen], [data-tag]")) {
      delete element.dataset.chosen;
      delete element.dataset.tag;
    }
    for (const element of this.marked(doubtful)) element.dataset.doubt = "";
    for (const element of this.marked(column)) element.dataset.chosen = "column";
    const own = this.marked([chosen]);
    for (const element of own) element.dataset.chosen = "cell";
    if (own[0]) own[0].dataset.tag = tag;
    this.point(null);
    return own[0];
  }

  // Scrolls the frame alone.
  reveal(element) {
    if (!element) return;
    const view = this.page.defaultView, at = element.getBoundingClientRect(), margin = 24;
    const isInView = this.isOpened && at.top >= margin && Math.min(at.bottom, at.top + 60) <= view.innerHeight - margin;
    const isBeside = at.left < 0 || Math.min(at.right, at.left + 120) > view.innerWidth;
    this.isOpened = true;
    view.scrollBy(isBeside ? at.left - view.innerWidth / 3 : 0, isInView ? 0 : at.top - view.innerHeight / 4);
  }

  point(element) {
    this.pointed?.removeAttribute("data-pointed");
    this.pointed = element;
    element?.setAttribute("data-pointed", "");
  }

  clicked({ target }) {
    const selected = squeezed(this.page.getSelection().toString());
    const element = target.closest("u-v, u-t, u-img, [data-cells]");
    if (element || selected) this.onPoint?.(element ?? target, selected);
  }

  move(event) {
    const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1, PageUp: -10, PageDown: 10, Enter: 0 }[event.key];
    if (step === undefined || !this.page || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (!step) return this.pointed && this.onPoint?.(this.pointed, "");
    const texts = [...this.page.querySelectorAll(POINTABLE)];
    const from = this.pointed ?? this.page.querySelector("[data-tag]") ?? this.page.querySelector("[data-cells]");
    const isAtOrAfter = (each) => each === from || from.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING;
    const place = Math.max(0, from ? texts.findIndex(isAtOrAfter) : 0) + (this.pointed ? step : 0);
    this.point(texts[Math.max(0, Math.min(place, texts.length - 1))]);
    this.reveal(this.pointed);
    if (this.pointed) say(squeezed(this.pointed.textContent) || "a picture");
  }
}
