// A site's runs, and the versions of its wrapper.

const RUNS_AT_ONCE = 20;
const RUN_STATES = { ok: ["healthy", "published"], flawed: ["attention", "with flaws"], failed: ["failing", "failed"] };
const PAGE_OUTCOMES = { empty: "no results", gone: "gone", blocked: "blocked", error: "error", mismatch: "mismatch" };

const rowCount = (run) => Object.values(run.rows).reduce((sum, count) => sum + count, 0);

function runsView(site) {
  const { runs } = site;
  const most = Math.max(...runs.map(rowCount)), failed = runs.filter((run) => run.state === "failed").length;
  const items = runs.map((run) => ({
    share: run.state === "failed" ? 0.04 : Math.max(0.02, rowCount(run) / (most || 1)),
    state: run.state,
    band: run.state === "failed" ? "failed" : run.change && run.change !== "learned" ? "changed" : null,
  }));
  const span = runs.length < site.run_count ? `The last ${number(runs.length)} of ${counted(site.run_count, "run")}` : counted(runs.length, "run");
  const summary = `${span}, of which ${number(failed)} failed. The highest bar is ${counted(most, "row")}.`;
  const keys = { healthy: "published", flawed: "with rejected pages, doubts or lost values", failed: "failed", changed: "the wrapper changed" };
  return h("div.stack", null,
    h("section.card.padded.stack", null,
      h("div", null, h("h2", null, "Rows in each run"), h("p.soft.span", null, summary)),
      h("div", null, bars("chart", summary, items, 20), h("p.axis", null, h("span", null, runs[0].at), runs.length >= 20 && h("span", null, runs.at(-1).at))),
      h("p.line.soft", null, Object.entries(keys).map(([state, told]) => h("span", null, h(`i.key.${state}`), told)))),
    site.troubles.length && troublesView(site),
    runList(runs));
}

function runList(runs) {
  const list = h("ul.entries.runs");
  const notable = runs.filter((run) => run.state !== "ok" || run.change);
  let source = runs, shown = RUNS_AT_ONCE;
  const draw = () => {
    fill(list, source.slice(-shown).reverse().map(runEntry));
    more.hidden = shown >= source.length;
  };
  const more = button("Show earlier runs", () => {
    const first = shown;
    shown *= 5;
    draw();
    list.children[first].focus();
  });
  const only = button("Only those with trouble or a change", () => {
    source = source === runs ? notable : runs;
    only.textContent = source === runs ? "Only those with trouble or a change" : "All runs";
    draw();
  }, "plain");
  draw();
  return h("section.card.padded.stack", null,
    h("div.line", null, h("h2.wide", null, "Runs"), runs.length > RUNS_AT_ONCE && only), list, h("div", null, more));
}

function runEntry(run) {
  const tables = Object.entries(run.rows);
  const each = tables.length > 1 ? ` (${tables.map(([name, count]) => `${number(count)} in ${name}`).join(", ")})` : "";
  const facts = [
    run.state !== "failed" && `${counted(rowCount(run), "row")}${each}.`,
    run.pages && `Pages: ${run.pages}.`,
    run.doubts && `${counted(run.doubts, "doubt")}.`,
    run.replay && "A replay.",
  ];
  return h("li", { tabindex: -1 },
    h("div", null, h("p", null, run.at), h("code.soft", null, run.id)),
    badge(...RUN_STATES[run.state]),
    h("div", null,
      run.reason && h("p", null, h("b", null, run.reason)),
      h("p", null, facts.filter(Boolean).join(" "), " ", run.change && badge("changed", `wrapper ${run.change}`)),
      run.warnings && h("details", null, h("summary", null, counted(run.warnings.length, "warning")),
        h("ul", null, run.warnings.map((warning) => h("li", null, prose(warning)))))));
}

function troublesView(site) {
  const entry = ({ run, outcome, reason, count, urls, command }) => h("li", null,
    h("div", null, h("p", null, site.runs.find((each) => each.id === run).at), h("code.soft", null, run)),
    badge(["empty", "gone"].includes(outcome) ? "idle" : "attention", PAGE_OUTCOMES[outcome]),
    h("div", null,
      h("p", null, h("b", null, `${counted(count, "page")}: `), reason),
      urls.map((url) => h("p.soft", null, h("code", null, url))),
      count > urls.length && h("p.soft", null, `and ${number(count - urls.length)} more`),
      commandLine(command)));
  return h("section.card.padded.stack", null,
    h("h2", null, "Pages of recent runs that gave no rows"), h("ul.entries.troubles", null, site.troubles.map(entry)));
}

const REVISIONS = {
  repaired: "a repair, after the site changed",
  widened: "new columns, for what the site added",
  edited: "learned again, after the spec was edited",
  learned: "learned afresh",
};

const changesView = (site) => h("div.stack", null, site.revisions.map(revisionView));

function revisionView(revision) {
  const { changes, before, after } = revision;
  const sides = [["Before", before], ["After", after]].filter(([, picture]) => picture?.html);
  const panes = sides.map(() => new PagePane());
  const buttons = new Map();
  const show = (column) => {
    buttons.forEach((each, name) => each.setAttribute("aria-pressed", name === column));
    sides.forEach(([side, picture], at) => {
      const pane = panes[at], cells = Object.hasOwn(picture.marks, column) ? picture.marks[column] : [];
      fill(pane.caption, h("b", null, `${side}: `), picture.url);
      pane.show(picture, () => {
        const chosen = cells.find((cell) => pane.marked([cell]).length);
        pane.reveal(pane.outline({ column: cells, chosen, tag: column }) ?? pane.page.querySelector("[data-cells]"));
      });
    });
  };
  const side = (name, place, picture, change) => h("div", null,
    h("h3", null, name),
    change.table === revision.table && place && picture && Object.hasOwn(picture.values, change.column) && h("p", null, quoted(picture.values[change.column])),
    place ? h("code.soft", null, place) : h("p.soft", null, "nowhere"));
  const entry = (change) => {
    const name = change.table === "records" ? change.column : `${change.table}.${change.column}`;
    if (panes.length && change.table === revision.table) buttons.set(change.column, button(name, () => show(change.column), "plain"));
    const [what, ...rest] = change.change.split(/,? /), { evidence } = change;
    return h("li", null,
      (change.table === revision.table && buttons.get(change.column)) || h("b", null, name),
      badge(what === "lost" ? "failing" : "idle", what),
      side("Before", change.before, before, change),
      side("After", change.after, after, change),
      h("p", null, rest.length && `${sentence(change.change)} `, evidence?.strength && badge(evidence.strength, evidence.strength), " ", evidence?.text));
  };
  const list = h("ul.entries.changes", null, changes.map(entry));
  if (panes.length) show(changes[0].column);
  const made = revision.run ? ["Made on ", revision.at, " by the run ", h("code", null, revision.run), "."] : "No listed run made it.";
  return h("section.card.padded.stack.revision", null,
    h("div", null,
      h("div.line", null,
        h("h2", null, `Version ${revision.version}: ${REVISIONS[revision.reason] ?? revision.reason}`),
        revision.waiting && badge("attention", "waits for your approval")),
      h("p.soft.made", null, made),
      revision.commands.map(commandLine)),
    panes.length && h("div.beside", null, panes.map((pane) => pane.element)),
    changes.some((change) => change.evidence?.strength) && h("p.soft", null,
      badge("sure", "sure"), " is very probably the same column. ", badge("likely", "likely"),
      " is enough for a repair as a whole. ", badge("weak", "weak"), " passed only beside surer columns: check it."),
    changes.length ? list : h("p.soft", null, "No column changed its place, name or type."));
}
