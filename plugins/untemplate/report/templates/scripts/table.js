// One table: its rows, and the page and the words that follow what is chosen in them.

const COLUMNS_IN_VIEW = 5;
const NARROW = matchMedia("(max-width: 800px)");

class TableView {
  constructor(site, table, corrections) {
    Object.assign(this, { site, table, corrections, keys: site.keys[table.name], aim: null });
    this.grid = new Grid(table, (row, column, takesFocus) => this.choose(row, column, takesFocus));
    this.pane = new PagePane((element, text) => this.pointedAt(element, text));
    this.pane.window.addEventListener("keydown", (event) => event.key === "Escape" && this.stopPicking(true));
    this.pane.caption.after((this.picker = h("div")));
    this.about = h("div.about.card", { tabindex: 0, role: "region", "aria-label": "The chosen value and its column" });
    const shown = table.rows.length === table.count ? counted(table.count, "row") : `${table.rows.length} of ${counted(table.count, "row")}`;
    const flawed = table.rows.some((row) => row.cells.some(isFlawed)) && " A cell marked ? is in doubt, or didn't parse.";
    this.rows = h("div.rows.card", null,
      h("div.line", null,
        h("p.wide", null, h("b.count", null, shown), ` and ${counted(table.columns.length, "column")}, as stored. `, h("span.soft", null, "Choose a cell or a column to see it on its page.", flawed)),
        button("Turn the grid", () => this.turn(!this.grid.isTurned), "plain")),
      h("div.scroll", { tabindex: -1 }, this.grid.element));
    this.more = h("div.more");
    this.element = h("div", null, h("div.workspace", null, this.rows, this.about, this.pane.element), this.more);
  }

  // Why its columns can't be corrected now.
  get refusal() {
    const awaits = this.corrections.of(this.table, "records").length > 0;
    return this.keys.refusal || (awaits && "Apply the choice of records first, and then make a new report.");
  }

  // It opens on a flawed cell of that column, or else on the first record.
  open(name) {
    const { columns, rows } = this.table;
    const named = columns.findIndex((column) => column.name === name);
    const column = named >= 0 ? named : this.firstText();
    const row = named >= 0 ? rows.findIndex((each) => isFlawed(each.cells[column])) : Math.min(0, rows.length - 1);
    Object.assign(this.grid, { row, column });
    this.turn(NARROW.matches || !this.table.is_list);
    this.drawMore();
    if (named >= 0) this.grid.cell(row, column).focus();
    if (name === "_lists") this.more.querySelector(".lists button")?.focus();
  }

  // Of the columns that are in view at first, one whose text the first row's page shows.
  firstText() {
    const { columns, rows } = this.table;
    const isText = (at) => !/url|image/.test(columns[at].kind) && !columns[at].place?.includes(" @");
    const shows = (cell, at) => cell.mark && isText(at) && !isFlawed(cell) && (!cell.lookalike || at === 0);
    return Math.max(0, rows[0]?.cells.slice(0, COLUMNS_IN_VIEW).findIndex(shows) ?? 0);
  }

  turn(isTurned) {
    this.rows.classList.toggle("turned", isTurned);
    this.grid.draw(isTurned);
    this.grid.showCorrections(this.corrections);
    this.choose(this.grid.row, this.grid.column);
  }

  choose(row, column, takesFocus) {
    this.grid.choose(row, column, takesFocus);
    this.stopPicking();
    this.describe();
    this.about.scrollTop = 0;
    this.locate();
  }

  describe() {
    const row = this.table.rows[this.grid.row], column = this.table.columns[this.grid.column];
    fill(this.about, row && aboutCell(this, row, column, row.cells[this.grid.column]), aboutColumn(this, column));
  }

  // For a whole column, the page that is open stays if it shows the column.
  locate() {
    const { rows, copies, columns } = this.table, at = this.grid.column, { pane } = this;
    const open = rows.filter((each) => copies[each.copy] === pane.copy && pane.copy);
    const row = rows[this.grid.row] ?? [...open, ...rows].find((each) => each.cells[at].mark) ?? open[0] ?? rows[0];
    const cell = row?.cells[at];
    const unmarked = row && row.copy !== null && !cell.mark && h("b", null, ` ${columns[at].name} has no outline here.`);
    fill(pane.caption, row?.url, unmarked);
    if (!row) return pane.explain(h("p", null, "The table has no rows."));
    if (row.copy === null) return pane.explain(h("p", null, row.note), commandLine(row.explain));
    const beside = rows.filter((each) => each.copy === row.copy);
    pane.show(copies[row.copy], () => {
      const found = pane.outline({
        column: beside.map((each) => each.cells[at].mark),
        doubtful: beside.flatMap((each) => each.cells.filter(isFlawed).map((flawed) => flawed.mark)),
        chosen: cell.mark,
        tag: columns[at].name,
      });
      const heading = this.table.is_list ? null : pane.page.querySelector("h1:has([data-cells])");
      pane.reveal(found ?? heading ?? pane.marked(row.cells.map((each) => each.mark))[0]);
    });
  }

  pointedAt(element, selected) {
    const cells = element.closest("[data-cells]")?.dataset.cells.split(" ") ?? [];
    const isValue = element.matches("[data-cells]") || !element.matches("u-t") || element.parentElement.innerText.trim() === element.innerText.trim();
    if (!this.aim && !selected && isValue) {
      const { rows, copies } = this.table;
      const found = rows.flatMap((row, number) =>
        row.cells.flatMap((cell, at) => (copies[row.copy] === this.pane.copy && cells.includes(cell.mark) ? [[number, at]] : [])));
      // Where one element holds several columns, each click goes on to the next.
      const now = found.findIndex(([row, column]) => row === this.grid.row && column === this.grid.column);
      if (found.length) return this.choose(...found[(now + 1) % found.length]);
    }
    if (this.refusal) return;
    const names = this.corrections.names(this.table);
    const onDone = (name, text) => {
      this.stopPicking(true);
      if (name) this.correct("example", [...names].find(([, own]) => own === name)?.[0] ?? name, text);
    };
    // A text with no cell may be of another list.
    const onList = !this.aim && !element.closest("[data-cells], [data-record]") && ((text) => {
      this.stopPicking(true);
      this.correct("records", undefined, { containing: text });
    });
    const field = names.get(this.aim), isList = isListColumn(this.table, this.aim);
    const [form, input] = exampleForm({ pane: this.pane, element, text: selected, field, isList, names: [...names.values()], onDone, onList });
    fill(this.picker, form);
    input.focus();
  }

  aimAt(key) {
    const { pane, table } = this;
    if (pane.window.hidden) this.choose(table.rows.findIndex((row) => row.copy !== null), this.grid.column);
    this.aim = key;
    pane.page?.documentElement.classList.add("pointing");
    fill(this.picker, h("div.pick.line", null,
      h("p.wide", null, prose(`Click the value that \`${key}\` should have, or go to it with the arrow keys and press Enter.`)),
      button("Cancel", () => this.stopPicking(true))));
    pane.window.focus();
  }

  stopPicking(takesFocus) {
    this.aim = null;
    fill(this.picker);
    this.pane.page?.documentElement.classList.remove("pointing");
    if (takesFocus) this.pane.window.focus({ preventScroll: true });
  }

  correct(kind, column, value, confirms) {
    this.corrections.add({ table: this.table.name, kind, column, value, confirms });
  }

  // What had the focus may be drawn anew, so its place takes it.
  showCorrections() {
    const holder = [this.about, this.more].find((each) => each.contains(document.activeElement));
    const place = holder && [...holder.querySelectorAll("button")].indexOf(document.activeElement);
    this.grid.showCorrections(this.corrections);
    this.describe();
    this.drawMore();
    if (holder) (holder.querySelectorAll("button")[place] ?? holder.querySelector(".actions button, button"))?.focus({ preventScroll: true });
  }

  drawMore() {
    const { table } = this;
    fill(this.more,
      table.missed.length && h("section.card.padded.missed", null, h("h2", null, "Not in the table"), table.missed.map(([doubt, copy]) =>
        h("div.choice", null,
          h("div", null, h("p", null, quoted(doubt.text)), h("p.soft", null, `${sentence(doubt.reason)} ${doubt.url}`)),
          copy !== null && doubt.cause === "unread" && button("Show", () => this.showUnread(table.copies[copy]))))),
      otherLists(this),
      leftOut(this),
      h("section.card.padded.stack", null, h("h2", null, "How it is read"), h("p", null, prose(table.method)), commandLine(table.query)));
  }

  showUnread(copy) {
    fill(this.pane.caption, copy.url);
    this.pane.show(copy, () => this.pane.reveal(this.pane.page.querySelector("[data-unread]")));
    this.pane.window.focus();
  }
}
