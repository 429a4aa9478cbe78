// A table's stored rows. It is one tab stop, and the arrow keys choose a cell or, above the first row, a column.

const HEAD = -1;
const CELL_LETTERS = 120;
const NUMERIC = /^(?:BIGINT|INTEGER|DOUBLE|DECIMAL\(.*\))$/;

const isFlawed = (cell) => Boolean(cell.doubt || cell.unparsed);
const valueText = (value) => (Array.isArray(value) ? `[${value.map((item) => item ?? "NULL").join(", ")}]` : value ?? "NULL");

class Grid {
  constructor(table, onChoose) {
    Object.assign(this, { table, onChoose, row: HEAD, column: 0 });
    this.element = h("table.grid", {
      role: "grid",
      "aria-label": `Rows of ${table.name}. The arrow keys choose a cell.`,
      onkeydown: (event) => this.move(event),
    });
  }

  cell(row, column) {
    return this.cells[row + 1][column];
  }

  // Turned, each column is a line, as suits a narrow screen or a page that is one record.
  draw(isTurned) {
    const { columns, rows } = this.table;
    this.isTurned = isTurned;
    const choosing = (row, column) => ({ tabindex: -1, onclick: () => this.onChoose(row, column, true) });
    const heads = columns.map((column, at) => this.head(column, { ...choosing(HEAD, at), scope: isTurned ? "row" : "col" }));
    const body = rows.map((row, number) => row.cells.map((cell, at) => this.body(cell, columns[at], choosing(number, at))));
    const places = rows.map((row, number) => h("th.place", { scope: isTurned ? "col" : "row" }, `${isTurned ? "row " : ""}${number + 1}`));
    const corner = h("th.place", { scope: "col" }, isTurned ? "column" : "row");
    this.cells = [heads, ...body];
    const lines = isTurned ? heads.map((head, at) => [head, body.map((row) => row[at])]) : body.map((row, at) => [places[at], row]);
    fill(this.element,
      h("thead", null, h("tr", null, corner, isTurned ? places : heads)),
      h("tbody", null, lines.map((line) => h("tr", null, line))));
  }

  head(column, attributes) {
    const flaws = [column.doubts && `${number(column.doubts)} in doubt`, column.unparsed && `${number(column.unparsed)} unparsed`];
    const isFlagged = column.lost || flaws.some(Boolean);
    const filled = [`${number(column.filled)} of ${number(this.table.count)}`, column.lost && "not found", ...flaws];
    return h("th", attributes,
      h("b", null, column.name),
      h("small", null, column.kind || column.type.toLowerCase()),
      h(`small.filled.${isFlagged ? "gap" : ""}`, null, filled.filter(Boolean).join(", ")));
  }

  body(cell, column, attributes) {
    const styles = [cell.value == null && "null", isFlawed(cell) && "flawed", NUMERIC.test(column.type) && "number"];
    const isAddress = ["url", "image"].includes(column.kind) && cell.value != null; // they differ at their ends
    const text = isAddress ? cell.value : clipped(valueText(cell.value), CELL_LETTERS);
    const label = isFlawed(cell) && `${text}, ${cell.doubt ? "in doubt" : "not parsed"}`;
    return h(["td", ...styles.filter(Boolean)].join("."), { ...attributes, "aria-label": label }, isAddress ? h("span.address", null, h("bdi", null, text)) : h("span", null, text));
  }

  choose(row, column, takesFocus) {
    const before = this.cell(this.row, this.column), after = this.cell(row, column);
    for (const line of this.cells) line[this.column].classList.remove("in-column");
    for (const line of this.cells) line[column].classList.add("in-column");
    before.tabIndex = -1;
    before.removeAttribute("aria-selected");
    after.tabIndex = 0;
    after.setAttribute("aria-selected", "true");
    Object.assign(this, { row, column });
    if (takesFocus) after.focus({ preventScroll: true });
    this.reveal(after);
  }

  // Scrolls the grid alone, to clear of its fixed first line and column.
  reveal(cell) {
    const box = this.element.parentElement, corner = this.element.querySelector(".place").getBoundingClientRect();
    const view = box.getBoundingClientRect(), at = cell.getBoundingClientRect();
    const past = (start, end, from, to) => (start < from ? start - from : Math.max(0, Math.min(end - to, start - from)));
    if (cell.cellIndex) box.scrollLeft += past(at.left, at.right, corner.right, view.left + box.clientWidth);
    if (cell.parentElement.rowIndex) box.scrollTop += past(at.top, at.bottom, corner.bottom, view.top + box.clientHeight);
  }

  move(event) {
    const far = Infinity, toCorner = event.ctrlKey ? far : 0;
    const step = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
      PageUp: [-8, 0], PageDown: [8, 0], Home: [-toCorner, -far], End: [toCorner, far],
    }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, right] = this.isTurned ? step.reverse() : step;
    const within = (place, least, most) => Math.max(least, Math.min(place, most));
    const row = within(this.row + down, HEAD, this.table.rows.length - 1);
    this.onChoose(row, within(this.column + right, 0, this.table.columns.length - 1), true);
  }

  showCorrections(corrections) {
    const { name, columns } = this.table;
    columns.forEach((column, at) => {
      const key = column.key ?? columns.find((other) => other.name === column.owner)?.key;
      const renamed = column.key && corrections.find(name, "rename", key);
      const head = this.cell(HEAD, at);
      head.querySelector("b").textContent = renamed ? `${column.name} → ${renamed.value}` : column.name;
      head.classList.toggle("corrected", corrections.made.some((each) => each.table === name && key && each.column === key));
      for (const line of this.cells) line[at].classList.toggle("dropped", Boolean(key && corrections.find(name, "drop", key)));
    });
  }
}
