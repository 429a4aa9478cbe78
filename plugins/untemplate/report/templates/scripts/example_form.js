// The form in which a text of the page becomes a field's example.

const ITEM_MARK = " | ";

// A list's example is all of a record's items: what stands in the same place in the nearest repeated element around it.
function itemsLike(element) {
  const path = [], isLike = (one, other) => one.tagName === other.tagName && one.dataset.kind === other.dataset.kind;
  const hasDigits = (each) => /\d/.test(each.textContent);
  for (let at = element; at.parentElement && !at.matches("[data-record], td, th, body"); at = at.parentElement) {
    const siblings = [...at.parentElement.children];
    const found = siblings.filter((each) => isLike(each, at)).map((each) => path.reduce((inner, step) => inner?.children[step], each));
    const items = found.filter((each) => each && isLike(each, element) && hasDigits(each) === hasDigits(element));
    if (items.length > 1 && at.tagName !== "U-T") return items;
    path.unshift(siblings.indexOf(at));
  }
  return [element];
}

function exampleForm({ pane, element, text, field, isList, names, onDone, onList }) {
  const textOf = (each) => squeezed(each.innerText ?? "") || each.dataset.address || "";
  const example = h("input", { required: true });
  const name = h("input", { required: true, list: "field-names", autocapitalize: "off", autocomplete: "off" });
  const mistake = h("p.mistake", { role: "alert" });
  const address = element.closest("[data-address]")?.dataset.address;
  [example.value, name.value] = [text || (isList ? itemsLike(element) : [element]).map(textOf).join(ITEM_MARK), field ?? ""];
  pane.point(element);
  const widen = () => {
    let wider = pane.pointed ?? element;
    while (wider.parentElement !== pane.page.documentElement && textOf(wider) === textOf(pane.pointed ?? element)) {
      wider = wider.parentElement;
    }
    pane.point(wider);
    example.value = textOf(wider);
  };
  const submit = (event) => {
    event.preventDefault();
    if (!example.value.trim()) mistake.textContent = "An example is a text of the page.";
    else if (!columnName(name.value)) mistake.textContent = "A name needs a letter or a digit.";
    else onDone(columnName(name.value), example.value.trim());
  };
  const form = h("form.pick", { onsubmit: submit, onkeydown: (event) => event.key === "Escape" && onDone() },
    h("div.line", null,
      h("label.wide", null, isList ? "This text, with | between a record's values," : "This text", example),
      h("label.wide", null, "is an example of the field (or a new one)", name),
      h("button.main", null, "Use it"),
      button("Take more", widen),
      address && address !== example.value && button("Take its address", () => (example.value = address)),
      onList && /[\p{L}\p{N}]/u.test(example.value) && button("Take its list as the records", () => onList(example.value.trim())),
      button("Cancel", () => onDone())),
    h("datalist", { id: "field-names" }, names.map((value) => h("option", { value }))),
    mistake);
  return [form, name];
}
