// Writes a spec's lines. Every text but a plain name is quoted, so that it reads back as the same text.

const YAML_WORDS = /^(?:true|false|null|yes|no|on|off|y|n)$/;

function yamlText(text) {
  if (/^[a-z][a-z0-9_]*$/.test(text) && !YAML_WORDS.test(text)) return text;
  const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\x7f-\xa0\u200b-\u200f\u2028-\u202f\u2066-\u2069\ufeff\ufffe\uffff]/g, escaped);
}

function yamlFlow(value) {
  if (typeof value === "string") return yamlText(value);
  if (Array.isArray(value)) return `[${value.map(yamlFlow).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  return `{${entriesOf(value).map(([key, inner]) => `${yamlText(key)}: ${yamlFlow(inner)}`).join(", ")}}`;
}

const entriesOf = (mapping) => (mapping instanceof Map ? [...mapping] : Object.entries(mapping)).filter(([, value]) => value !== undefined);

// A Map that has entries takes a line for each. Anything else stays on one line.
function yamlLines(mapping, indent = "") {
  const line = ([key, value]) =>
    value instanceof Map && value.size
      ? `${indent}${yamlText(key)}:\n${yamlLines(value, `${indent}  `)}`
      : `${indent}${yamlText(key)}: ${yamlFlow(value)}\n`;
  return entriesOf(mapping).map(line).join("");
}
