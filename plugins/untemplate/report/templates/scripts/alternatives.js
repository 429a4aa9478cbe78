// What learning weighed and didn't take: a field's runners-up, the columns left out, and the other lists.

const LEFT_OUT_AT_ONCE = 5;

const samplesOf = ({ samples = [] }) => h("p.soft", null, samples.map((text, at) => [at > 0 && ", ", quoted(text)]));

// A button that makes a correction, or undoes it.
function toggle(view, label, what, correction) {
  const { kind, column, value } = correction, { corrections } = view;
  const made = corrections.find(view.table.name, kind, column);
  const isMade = made && JSON.stringify(made.value) === JSON.stringify(value);
  const act = () => (isMade ? corrections.remove(made) : corrections.add({ table: view.table.name, ...correction }));
  const element = (isMade || !view.refusal || (kind === "records" && !view.keys.refusal)) && button(isMade ? "Undo" : label, act);
  if (element) element.setAttribute("aria-label", `${element.textContent}: ${what}`);
  return element;
}

function runnersUp(view, column) {
  return (column.runners_up ?? []).map((other) => h("div.choice", null,
    h("div", null, h("p", null, h("code", null, other.name), ` ${chance(other.probability)} likely`), samplesOf(other)),
    toggle(view, "Take it", other.name, { kind: "take", column: column.key, value: other.name })));
}

function leftOut(view) {
  const taken = new Set(view.table.columns.map((column) => column.key));
  const entries = view.table.left_out.filter(({ name }) => !taken.has(name)).map((other) => h("div.choice", null,
    h("div", null, h("p", null, h("code", null, other.name), other.left_out && `: ${other.left_out}`), samplesOf(other)),
    toggle(view, "Add it", other.name, { kind: "keep", column: other.name })));
  const rest = entries.splice(LEFT_OUT_AT_ONCE);
  const ontoggle = ({ target }) => (view.showsAllLeftOut = target.open);
  return entries.length && h("section.card.padded.left-out", null,
    h("h2", null, "Also on the pages, and left out"), entries,
    rest.length && h("details", { open: view.showsAllLeftOut, ontoggle }, h("summary", null, `${rest.length} more`), rest));
}

function otherLists(view) {
  const [taken, ...others] = view.table.lists;
  if (!taken) return null;
  const entry = (list) => {
    const isTaken = list === taken, rows = list.samples.map((row) => row.join(" · "));
    const what = list.pick === "page" ? "Each page as one record" : "A list";
    const correction = { kind: "records", value: list.pick, confirms: isTaken };
    return h("div.choice", null,
      h("div", null,
        h("p", null, h("b", null, isTaken ? "Taken: " : ""), `${what}, ${counted(list.rows, "row")} when it was learned, ${chance(list.probability)} likely`),
        rows.slice(0, 2).map((row) => h("p.soft", null, h("bdi", null, row)))),
      (!isTaken || view.table.is_doubtful) && toggle(view, isTaken ? "It is right" : "Take these", rows[0] ?? what, correction));
  };
  return h("section.card.padded.lists", null, h("h2", null, "Are these the right records?"), [taken, ...others].map(entry));
}
