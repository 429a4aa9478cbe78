// Says in words what the chosen value and its column are, where they come from, and how sure we are.

const LONG_VALUE = 120;
const [SURE, LIKELY] = [0.8, 0.5];
const TAUGHT_BY_EXAMPLE = ["markup", "label", "format"];

const fact = (name, ...told) => told.flat().some(Boolean) && [h("dt", null, name), h("dd", null, told)];
const remark = (state, ...told) => h(`div.remark.stack.${state}`, null, told);
const quoted = (text) => h("bdi", null, `“${text}”`);

function aboutCell(view, row, column, cell) {
  const { value } = cell;
  const style = `value.${valueText(value).length > LONG_VALUE ? "long" : ""}`;
  const whole = Array.isArray(value)
    ? h(`ol.${style}`, null, value.map((item) => h("li", null, item ?? "NULL")))
    : h(`p.${style}.${value == null ? "soft" : ""}`, null, value ?? "NULL");
  const place = view.table.is_list ? `record ${row.position} of page ${row.page + 1}` : `page ${row.page + 1}`;
  return h("section.of-cell.stack", null,
    h("div", null, h("h3", null, `${column.name} in row ${view.grid.row + 1}, ${place}`), whole),
    cell.doubt && aboutDoubt(view, column, cell),
    cell.unparsed && remark("attention", h("p", null, "The page has ", quoted(cell.unparsed),
      prose(`, which can't be read as ${column.kind.replace("list of ", "")}. It is null, and \`_unparsed\` keeps the text.`)),
      column.key && !view.refusal && h("div", null, button("Keep the column as text", () => view.correct("text", column.key)))),
    cell.differs && remark("attention", h("p", null,
      "The page's copy gives ", cell.text ? quoted(cell.text) : "no value",
      prose(". Either `transform` changed the value, or the saved page has changed since the run."))),
    !isFlawed(cell) && !cell.differs && h("p.soft", null, cellOrigin(row, column, cell)));
}

function cellOrigin(row, column, cell) {
  if (!column.kind) return prose(column.origin);
  if (cell.is_default) return "The record shows no value, so this is the spec's default.";
  if (cell.value == null) return column.lost ? prose(column.origin) : "The wrapper found no value for it in this record.";
  const read = cell.text ? ["The page has ", quoted(cell.text), ". "] : [];
  const unmarked = row.copy !== null && !cell.mark && "The page doesn't show it as text, so it has no outline. ";
  const lookalike = cell.lookalike && "The outline is on the same text, where the page shows it. ";
  return [prose(column.origin), " ", read, unmarked, lookalike, "The run raised no doubt about it."];
}

function aboutDoubt(view, column, { doubt, value }) {
  const correct = (kind, given) => () => view.correct(kind, column.key, given, true);
  const canCorrect = column.key && !view.refusal;
  return remark("attention",
    h("p", null, h("b", null, value == null ? "In doubt, so null. " : "In doubt. "), "The page has ", quoted(doubt.text), ", but ", `${doubt.reason}.`),
    h("p", null, prose(sentence(doubt.remedy))),
    canCorrect && TAUGHT_BY_EXAMPLE.includes(doubt.cause) && h("div", null, button("It is right: use it as an example", correct("example", doubt.text))),
    canCorrect && doubt.cause === "second" && h("div", null, button("Keep all its values", correct("many"))));
}

function aboutColumn(view, column) {
  const { table, site } = view;
  const counts = [
    `${number(column.filled)} of ${counted(table.count, "row")}${table.count ? ` (${percent(column.filled / table.count)})` : ""}`,
    column.filled > 1 && (column.distinct === 1 ? "all with the same value" : `${number(column.distinct)} different`),
    column.doubts && `${number(column.doubts)} in doubt`,
    column.unparsed && `${number(column.unparsed)} unparsed`,
  ];
  const isOutlined = table.rows.some((row) => row.cells[table.columns.indexOf(column)].mark);
  return h("section.of-column.stack", null,
    h("div.line", null, h("h2", null, column.name), h("span.soft", null, column.kind), h("code.soft", null, column.type)),
    columnActions(view, column),
    h("dl", null,
      fact("Filled", counts.filter(Boolean).join(", "), fillHistory(site.fills[`${table.name}.${column.name}`])),
      fact("Where it comes from",
        h("p.origin", null, prose(column.origin), !isOutlined && column.kind && !column.lost && ` ${whyNoOutline(table, column)}`),
        column.place && h("code.soft", null, column.place)),
      fact("How sure we are", certainty(column)),
      fact(column.lost ? "It might be" : "It might instead be", runnersUp(view, column)),
      fact("Why it has this name", column.named_by?.length ? sentence(column.named_by.join("; ")) : whyNoName(view, column))));
}

function whyNoName({ keys }, { key }) {
  if (!key) return null;
  const isGiven = Object.hasOwn(keys.given?.fields ?? {}, key) || Object.values(keys.given?.rename ?? {}).includes(key);
  return isGiven ? "The spec names it." : "Nothing on the pages names it.";
}

function whyNoOutline(table, column) {
  if (!column.filled) return "No row has a value, so nothing is outlined.";
  const at = table.columns.indexOf(column);
  const row = table.rows.find((each) => each.cells[at].value != null);
  return row?.note || "The page doesn't show it as text, so it has no outline.";
}

function certainty(column) {
  if (!column.key || column.lost) return null;
  const { binding, confidence } = column;
  const doubts = column.doubts ? `${counted(column.doubts, "value")} raised a doubt.` : "No value raised a doubt.";
  return [
    confidence != null && h("p", null, badge(confidence >= SURE ? "sure" : confidence >= LIKELY ? "likely" : "weak", chance(confidence)), " likely to be what its name says."),
    binding?.strength && h("p", null, badge(binding.strength, binding.strength), ` that the repair found the same column. ${binding.text}`),
    binding && !binding.strength && h("p", null, sentence(binding.text)),
    h("p", null, doubts),
  ];
}

function fillHistory(shares) {
  const known = (shares ?? []).filter((share) => share !== null);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  if (known.length < 2) return null;
  const told = `${least === most ? `${least}%` : `From ${least}% to ${most}%`} in ${counted(known.length, "run")}`;
  const items = shares.map((share) => ({ share: share === null ? null : share / 100 }));
  return [least < most && bars("spark", told, items, 20), h("p.soft", null, told)];
}

function columnActions(view, column) {
  const { table, corrections } = view;
  if (!column.key) return null;
  if (view.refusal) return h("p.soft", null, prose(`It can't be corrected here. ${view.refusal}`));
  const dropped = corrections.find(table.name, "drop", column.key);
  const actions = h("div.actions");
  const drop = () => (dropped ? corrections.remove(dropped) : view.correct("drop", column.key));
  const offer = () => fill(actions, h("div.line", null,
    !dropped && button("Rename", () => fill(actions, renameForm(view, column, back)).querySelector("input").select()),
    (dropped || corrections.names(table).size > 1) && button(dropped ? "Keep it after all" : "Drop", drop),
    !dropped && table.copies.length && button("Point at the right value", () => view.aimAt(column.key))));
  const back = () => offer().querySelector("button").focus();
  return offer();
}

function renameForm(view, column, back) {
  const names = view.corrections.names(view.table);
  const input = h("input", { autocapitalize: "off", autocomplete: "off" });
  const mistake = h("p.mistake", { role: "alert" });
  input.value = names.get(column.key);
  const submit = (event) => {
    event.preventDefault();
    const name = columnName(input.value);
    const others = view.table.columns.filter((each) => !each.key).map((each) => each.name);
    const isTaken = [...[...names].filter(([key]) => key !== column.key).map(([, own]) => own), ...others].includes(name);
    const earlier = view.corrections.find(view.table.name, "rename", column.key);
    if (!name) mistake.textContent = "A name needs a letter or a digit.";
    else if (isTaken) mistake.textContent = `Another column is called ${name}. Rename or drop that one first.`;
    else if (name !== column.key) view.correct("rename", column.key, name);
    else if (earlier) view.corrections.remove(earlier);
    else back();
  };
  return h("form.stack", { onsubmit: submit, onkeydown: (event) => event.key === "Escape" && back() },
    h("label", null, "New name", input), mistake,
    h("div.line", null, h("button.main", null, "Rename"), button("Cancel", back)));
}
