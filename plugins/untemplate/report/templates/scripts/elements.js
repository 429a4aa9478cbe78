// Makes elements. A string always becomes a text node, so nothing from a page or a name can become markup.

function h(tagAndClasses, attributes, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const isDrawn = tag === "svg" || tag === "rect";
  const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child && child !== true));
  return element;
}

// What stands between backticks is a name.
const prose = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", null, part) : part));
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const squeezed = (text) => text.replace(/\s+/g, " ").trim();
const clipped = (text, length) => (text.length > length ? `${[...text].slice(0, length - 1).join("")}…` : text);
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const button = (label, onclick, style = "") => h(`button.${style}`, { type: "button", onclick }, label);
const badge = (state, text) => h(`span.badge.${state}`, null, text);

// Never rounded to all or to nothing.
const percent = (share) => `${Math.round(100 * (share > 0 && share < 1 ? Math.min(Math.max(share, 0.01), 0.99) : share))}%`;
// A model is never certain.
const chance = (probability) => percent(Math.min(Math.max(probability, 0.01), 0.99));

function say(text) {
  document.getElementById("said").textContent = text;
}

function copyButton(source, label, style) {
  const made = button(label, async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      made.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      made.textContent = "Selected: copy it";
    }
    say(made.textContent);
    setTimeout(() => (made.textContent = label), 2000);
  }, style);
  return made;
}

function commandLine({ purpose, line }) {
  const code = h("code", null, line);
  const copy = copyButton(code, "Copy", "plain");
  copy.setAttribute("aria-label", `Copy the command: ${purpose}`);
  return h("div.command", null, h("span", null, `${purpose}:`), code, copy);
}

// Bars of equal width. Each is {share, state}, and may have a `band` behind it.
function bars(style, label, items, least = 0) {
  const width = Math.max(items.length, least), inset = items.length > 120 ? 0 : 0.12;
  const drawn = items.map(({ share, state = "", band }, at) => [
    band === "failed" && h("rect.band.failed", { x: at, y: 0, width: 1, height: 100 }),
    band === "changed" && h("rect.band.changed", { x: at + inset, y: 0, width: 1 - 2 * inset, height: 5 }),
    share != null && h(`rect.${state}`, { x: at + inset, y: 100 - 90 * share, width: 1 - 2 * inset, height: 90 * share }),
  ]);
  return h(`svg.${style}`, { viewBox: `0 0 ${width} 100`, preserveAspectRatio: "none", role: "img", "aria-label": label }, drawn);
}
