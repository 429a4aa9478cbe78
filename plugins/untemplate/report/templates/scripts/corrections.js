// The corrections that the user has pointed out for a site, and the lines of the spec that make them.
// One is {table, kind, column, value}, where `column` is the name that the stored column has under `fields`.

const MAX_NAME = 63;

// A name that a spec takes as it stands.
function columnName(words) {
  const name = words.normalize("NFKC").toLowerCase().split(/[^\p{L}\p{M}\p{N}]+/u).filter(Boolean).join("_");
  return [...(/^\p{N}/u.test(name) ? `n_${name}` : name)].slice(0, MAX_NAME).join("").replace(/_$/, "");
}

const TOLD = {
  rename: ({ column, value }) => `Rename \`${column}\` to \`${value}\``,
  drop: ({ column }) => `Drop \`${column}\``,
  example: ({ column, value }) => [prose(`Find \`${column}\` by the example `), `“${clipped(value, 80)}”`],
  text: ({ column }) => `Keep \`${column}\` as text`,
  take: ({ column, value }) => `Take the values of \`${value}\` for \`${column}\``,
  keep: ({ column }) => `Add \`${column}\`, which was left out`,
  records: ({ value }) => (value === "page" ? "Take each page as one record" : ["Take other records: ", h("code", null, yamlFlow(value))]),
  many: ({ column }) => `Keep all the values of \`${column}\``,
};

class Corrections {
  constructor(site) {
    this.site = site;
    this.made = [];
    this.onChange = () => {};
    this.dock = h("details.dock", { open: true, hidden: true });
    // So that what takes the focus is never scrolled to behind the dock.
    new ResizeObserver(() => document.documentElement.style.setProperty("--dock", `${this.dock.offsetHeight}px`)).observe(this.dock);
  }

  find(table, kind, column) {
    return this.made.find((each) => each.table === table && each.kind === kind && each.column === column);
  }

  of(table, ...kinds) {
    return this.made.filter((each) => each.table === table.name && (!kinds.length || kinds.includes(each.kind)));
  }

  // A field may have several examples. Any other correction takes the place of those that it contradicts.
  add(correction) {
    const { table, kind, column, value } = correction;
    const clashes = (kinds) => kinds.includes("drop") || (kinds.includes("take") && kinds.includes("example"));
    const gives = (each) => each.table === table && (kind === "records" || (each.column === column &&
      (each.kind === kind ? kind !== "example" || each.value === value : clashes([kind, each.kind]))));
    this.made = [...this.made.filter((each) => !gives(each)), correction];
    this.changed(`Noted. The lines for the spec are at the end of the page.`);
  }

  remove(correction) {
    this.made = this.made.filter((each) => each !== correction);
    this.changed("Undone.");
  }

  // The names that a table's columns have once the corrections are made, by the names that they have now.
  names(table) {
    const added = this.of(table, "example", "keep"), moved = this.of(table, "take").map((each) => each.value);
    const keys = [...table.columns.map((column) => column.key), ...added.map((each) => each.column)];
    const kept = keys.filter((key) => key && !this.find(table.name, "drop", key) && !moved.includes(key));
    return new Map(kept.map((key) => [key, this.find(table.name, "rename", key)?.value ?? key]));
  }

  changed(news) {
    this.draw();
    this.onChange();
    say(news);
  }

  lines() {
    const spec = new Map(Object.entries(this.site.opening));
    for (const table of this.site.tables) {
      const keys = correctedKeys(this, table);
      let level = spec;
      for (const key of keys.size ? this.site.keys[table.name].under ?? [] : []) {
        level = level.get(key) ?? level.set(key, new Map()).get(key);
      }
      keys.forEach((value, key) => level.set(key, value));
    }
    return yamlLines(spec);
  }

  draw() {
    const { site, dock, made } = this;
    dock.hidden = !made.length;
    const code = h("pre", null, this.lines());
    const undo = (correction) => () => {
      this.remove(correction);
      (dock.hidden ? document.querySelector(".grid [tabindex='0'], #site h1") : dock.querySelector("summary")).focus();
    };
    const item = (each) => {
      const told = TOLD[each.kind](each);
      const where = site.tables.length > 1 && h("span.soft", null, ` in ${each.table}`);
      return h("li", null, h("span", null, typeof told === "string" ? prose(told) : told, where), button("Undo", undo(each), "plain"));
    };
    const where = site.opening.name
      ? `The site has no spec yet. Save these lines as \`${site.name}.yaml\`.`
      : `Put these lines in \`${site.spec_file ?? `${site.name}.yaml`}\`, in place of any keys of the same names.`;
    fill(dock,
      h("summary", null, `${counted(made.length, "correction")} for the spec`),
      h("div.more", null,
        h("div.stack", null,
          h("ul", null, made.map(item)),
          site.tables.map((table) => sideEffects(this, table)),
          h("p.soft", null, "The report writes nothing, and forgets these when it is closed.")),
        h("div.stack", null,
          h("div.line", null, h("p.wide", null, prose(where)), copyButton(code, "Copy the lines", "main")),
          site.apply.map(commandLine),
          code)));
  }
}
