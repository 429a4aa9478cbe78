// Opens what the address names: #/ is the overview, and #/SITE/TAB/COLUMN is a site.

const FINDINGS_SHOWN = 3;
const opened = new Map(); // by name: each site with its corrections, which last until the report is closed

const addressOf = (...parts) => `#/${parts.filter(Boolean).map(encodeURIComponent).join("/")}`;

async function unpacked(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function findingView(site, { level, text, remedy, commands = [], tab, column }) {
  const onclick = ({ currentTarget }) => currentTarget.hash === location.hash && route();
  const link = tab && h("a", { href: addressOf(site.name, tab, column), onclick }, "Show");
  return h(`li.finding.${level}`, null,
    h("p", null, h(level === "note" ? "span" : "b", null, prose(text)), " ", remedy && prose(remedy), " ", link),
    commands.map(commandLine));
}

function siteView(site, tab, column, corrections) {
  const tabs = [
    ...site.tables.map((table) => [table.name, table.name, counted(table.count, "row")]),
    site.runs.length && ["_runs", "Runs", number(site.run_count)],
    site.revisions.length && ["_changes", "Wrapper changes", number(site.revisions.length)],
  ].filter(Boolean);
  const [current] = tabs.find(([name]) => name === tab) ?? tabs[0] ?? [];
  const table = site.tables.find(({ name }) => name === current);
  const view = table && new TableView(site, table, corrections);
  const findings = site.findings.map((finding) => findingView(site, finding));
  const others = findings.splice(FINDINGS_SHOWN);
  const main = fill(document.getElementById("site"),
    h("div.heading", null,
      h("h1", { tabindex: -1 }, site.name),
      document.querySelector(`.sites [data-site="${site.name}"] .badge`).cloneNode(true),
      h("p.soft.standing", null, prose(site.standing)),
      document.querySelector(".sites li + li") && h("a.back", { href: "#/" }, "All sites")),
    h("ul.findings", null, findings),
    others.length && h("details", null, h("summary", null, `${others.length} more`), h("ul.findings", null, others)),
    tabs.length && h("nav.tabs", { "aria-label": "Parts of the site" }, tabs.map(([name, label, count]) =>
      h("a", { href: addressOf(site.name, name), "aria-current": name === current && "page" }, label, h("small", null, count)))),
    view?.element ?? (current && (current === "_runs" ? runsView(site) : changesView(site))),
    corrections.dock);
  corrections.onChange = () => view?.showCorrections();
  // A link within a site leaves the focus on the tabs, and a link to it puts the focus on its name.
  const wasHere = main.dataset.site === site.name;
  main.dataset.site = site.name;
  if (!wasHere) scrollTo(0, 0);
  ((wasHere && main.querySelector("[aria-current]")) || main.querySelector("h1")).focus({ preventScroll: true });
  view?.open(column);
}

async function route() {
  const address = location.hash, overview = document.getElementById("overview"), main = document.getElementById("site");
  const listed = [...overview.querySelectorAll("[data-site]")].map((item) => item.dataset.site);
  const [name, tab, column] = !address && listed.length === 1 ? listed : address.split("/").slice(1).map(decodeURIComponent);
  const isSite = listed.includes(name);
  if (isSite && !opened.has(name)) {
    const site = await unpacked(document.getElementById(`data-${name}`).textContent);
    if (!opened.has(name)) opened.set(name, new Corrections(site));
    if (address !== location.hash) return;
  }
  [overview.hidden, main.hidden] = [isSite, !isSite];
  document.title = isSite ? `${name}: untemplate report` : "untemplate report";
  if (isSite) return siteView(opened.get(name).site, tab, column, opened.get(name));
  overview.querySelector(`[data-site="${main.dataset.site}"] a`)?.focus();
  delete fill(main).dataset.site;
}

addEventListener("hashchange", route);
route();
