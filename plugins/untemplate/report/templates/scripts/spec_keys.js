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
    // A bare name is a question for the model. Under `rename`, it means the learned column of that very name.
    for (const { column } of of("keep")) if (fields.has(column) && !rename.has(column)) rename.set(column, column);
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

const isListColumn = (table, key) => table.columns.some((each) => each.key === key && each.type.endsWith("[]"));

function correctedField(corrections, table, key, given) {
  const field = { ...given }, has = (kind) => corrections.find(table.name, kind, key);
  const pointed = corrections.of(table, "example").filter((each) => each.column === key);
  if (pointed.length || has("take")) for (const name of ["css", "xpath", "examples", "description"]) delete field[name];
  const isList = isListColumn(table, key);
  if (pointed.length) {
    // A value that was in doubt is one more example, beside one of those that were read as usual.
    const usual = pointed.some((each) => each.confirms) ? soundTexts(table, key).slice(0, 1) : [];
    field.examples = [...new Set([...usual, ...pointed.map(({ value }) => (isList ? value.split(/\s*\|\s*/).filter(Boolean) : value))])];
  }
  if (has("many") || (pointed.length && isList)) field.many = true;
  if (has("text")) for (const name of ["type", "format", "min", "max"]) delete field[name];
  return field;
}

// A column's values as the pages have them, where they are whole and in no doubt.
function soundTexts(table, key) {
  const at = table.columns.findIndex((column) => column.key === key);
  const cells = table.rows.map((row) => row.cells[at]).filter((cell) => cell?.value != null && !isFlawed(cell) && !cell.differs);
  const text = (cell) => (Array.isArray(cell.value) ? cell.text?.split(ITEM_MARK) ?? cell.value.filter(Boolean) : cell.text ?? cell.value);
  return cells.filter((cell) => !cell.text?.endsWith("…")).map(text).filter((each) => each.length);
}

// What the lines change beyond what was asked.
function sideEffects(corrections, table) {
  const { given = {}, used = {} } = corrections.site.keys[table.name];
  const columnsOf = (key) => table.columns.filter((column) => column.key === key);
  const both = (key) => `${columnsOf(key).map(({ name }) => `\`${name}\``).join(" and ")} have one name in a spec`;
  const shared = [...corrections.names(table).keys()].filter((key) => columnsOf(key).length > 1);
  const told = [];
  if (correctedKeys(corrections, table).has("fields") && !given.fields) {
    told.push("With `fields`, the table has just the columns listed, and gains none when the site adds one.");
    told.push(...shared.map((key) => `${both(key)}, so only the last is kept.`));
  }
  for (const { column } of corrections.of(table, "rename", "drop")) {
    if (columnsOf(column).length > 1) told.push(`${both(column)}, so both change.`);
    for (const key of Object.hasOwn(used, column) ? used[column] : []) told.push(`The spec's \`${key}\` names \`${column}\`: change it there too.`);
  }
  for (const { column } of corrections.of(table, "example")) {
    for (const { name, group } of columnsOf(column)) if (group) told.push(`\`${name}\` becomes a list of its own, \`${column}\`.`);
  }
  return [...new Set(told)].map((text) => h("p", null, prose(text)));
}
