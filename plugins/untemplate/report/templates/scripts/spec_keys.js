// From a table's corrections to the keys of the spec that make them. Each key is whole, since a spec gives it once.

function correctedKeys(corrections, table) {
  const { given = {}, beside = {} } = corrections.site.keys[table.name];
  const of = (...kinds) => corrections.of(table, ...kinds);
  if (!of().length) return new Map();
  const keys = new Map(Object.entries(beside));
  const empty = (...names) => names.forEach((name) => given[name] && keys.set(name, Array.isArray(given[name]) ? [] : {}));
  if (of("records").length) {
    const [{ value, confirms }] = of("records");
    keys.set("records", value);
    if (!confirms) empty("rename", "drop", "keep", "columns"); // they name the columns of the old list
    return keys;
  }
  const names = corrections.names(table), before = Object.entries(given.rename ?? {});
  const learned = (key) => corrections.find(table.name, "take", key)?.value ?? before.find(([, name]) => name === key)?.[0] ?? key;
  const rename = new Map([...names].map(([key, name]) => [learned(key), name]).filter(([old, name]) => old !== name));
  const drop = [...(given.drop ?? []), ...of("drop").map((each) => learned(each.column))];
  const needsFields = of("example", "many", "take").length || given.fields || drop.some((name) => [...names.values()].includes(name));
  if (needsFields) {
    const fields = new Map();
    for (const [key, name] of names) {
      const field = correctedField(corrections, table, key, given.fields?.[key]);
      // Beside `fields`, `rename` can't take a name that it also gives, so such a column is found by its values.
      const isChained = rename.has(learned(key)) && [...rename.values()].includes(learned(key));
      if (isChained && !field.css && !field.xpath) field.examples ??= soundTexts(table, key).slice(0, 2);
      if (isChained) rename.delete(learned(key));
      fields.set(isChained ? name : learned(key), field);
    }
    keys.set("fields", fields);
    empty("drop", "keep");
  } else {
    if (of("drop").length) keys.set("drop", drop);
    if (of("keep").length) keys.set("keep", [...(given.keep ?? []), ...of("keep").map((each) => each.column)]);
  }
  const typed = new Map(Object.entries(given.columns ?? {}));
  const isRetyped = of("text").length || [...typed.keys()].some((key) => names.has(key) ? names.get(key) !== key : corrections.find(table.name, "drop", key));
  for (const { column } of of("text")) typed.set(column, { ...typed.get(column), type: "text", format: undefined });
  const kept = [...typed].filter(([key]) => !corrections.find(table.name, "drop", key));
  if (isRetyped) keys.set("columns", new Map(kept.map(([key, typing]) => [names.get(key) ?? key, typing])));
  const isSame = rename.size === before.length && before.every(([old, name]) => rename.get(old) === name);
  return isSame ? keys : keys.set("rename", rename);
}

function correctedField(corrections, table, key, given) {
  const field = { ...given }, has = (kind) => corrections.find(table.name, kind, key);
  const pointed = corrections.of(table, "example").filter((each) => each.column === key);
  if (pointed.length || has("take")) for (const name of ["css", "xpath", "examples", "description"]) delete field[name];
  if (pointed.length) {
    // A value that was in doubt is one more example, beside one of those that were read as usual.
    const usual = pointed.some((each) => each.confirms) ? soundTexts(table, key).slice(0, 1) : [];
    field.examples = [...new Set([...usual, ...pointed.map((each) => each.value)])];
  }
  const isList = table.columns.some((each) => each.key === key && each.type.endsWith("[]"));
  if (has("many") || (pointed.length && isList)) field.many = true;
  if (has("text")) for (const name of ["type", "format", "min", "max"]) delete field[name];
  return field;
}

// A column's values as the pages have them, where they are whole and in no doubt.
function soundTexts(table, key) {
  const at = table.columns.findIndex((column) => column.key === key);
  const cells = table.rows.map((row) => row.cells[at]).filter((cell) => cell?.value != null && !isFlawed(cell) && !cell.differs);
  const text = (cell) => (Array.isArray(cell.value) ? cell.text?.split(" | ") ?? cell.value.filter(Boolean) : cell.text ?? cell.value);
  return cells.filter((cell) => !cell.text?.endsWith("…")).map(text).filter((each) => each.length);
}

// What the lines change beyond what was asked.
function sideEffect(corrections, table) {
  const groups = new Set(table.columns.map((column) => column.group).filter(Boolean));
  const listsFields = correctedKeys(corrections, table).has("fields") && !corrections.site.keys[table.name].given?.fields;
  const parted = [...groups].map((group) => ` The members of \`${group}\` become lists of their own.`).join("");
  const used = new Map(Object.entries(corrections.site.keys[table.name].used ?? {}));
  const stale = corrections.of(table, "rename", "drop").flatMap(({ column }) =>
    (used.get(column) ?? []).map((key) => `The spec's \`${key}\` names \`${column}\`: change it there too.`));
  const closed = listsFields && `With \`fields\`, the table has just the columns listed, and gains none when the site adds one.${parted}`;
  return [closed, ...stale].filter(Boolean).map((text) => h("p", null, prose(text)));
}
