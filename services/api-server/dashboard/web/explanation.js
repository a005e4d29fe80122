// The scheduler's ExplainResponse, as elements.

import { counted, make, paint } from "./dom.js";

const MAX_BARS = 30;
const MAX_NAMES = 6;

export function explanation({ nodes = [], placement, preemption, remedies = [], notes = [] }) {
  const feasible = nodes.filter((node) => node.feasible).sort((a, b) => b.total - a.total);
  const then = placement?.ranking ?? [];
  const plugins = [...new Set([...then, ...feasible].flatMap((node) => Object.keys(node.scores ?? {})))].sort();
  const hueOf = (plugin) => (255 + (360 * plugins.indexOf(plugin)) / plugins.length) % 360;
  const fit = `It fits ${feasible.length} of ${counted(nodes.length, "node")} now.`;
  const home = placement && `It is on ${placement.node}, whose rules ${placement.stillFits ? "still" : "no longer"} hold. `;
  return [
    make("p", {}, home, fit),
    make("p", { className: "legend" }, plugins.map((plugin) => make("span", {}, paint(make("i", { className: "pod ready" }), hueOf(plugin)), ` ${plugin}`))),
    section("Scores when it was placed", then.length > 0 && bars(then, hueOf)),
    section("Scores now", feasible.length > 0 && bars(feasible, hueOf)),
    section("Rejected", list(objections(nodes))),
    section("Preemption", preemption && make("p", {}, `On ${preemption.node}: ${preemption.victims.join(", ")}`)),
    section("It would fit if you", list(remedies.map((remedy) => remedy.changes.join(", and ")))),
    section("Notes", list(notes)),
  ];
}

export const section = (title, body) => body && make("section", {}, make("h3", {}, title), body);

const list = (items) => items.length > 0 && make("ul", { className: "points" }, items.map((item) => make("li", {}, item)));

function bars(nodes, hueOf) {
  const best = Math.max(1, ...nodes.map((node) => node.total));
  const rows = nodes.slice(0, MAX_BARS).map(({ name, total, scores = {} }) => {
    const parts = Object.entries(scores).sort();
    const segments = parts.map(([plugin, score]) => {
      const segment = paint(make("span", { title: `${plugin}: ${score}` }, String(score)), hueOf(plugin));
      segment.style.width = `${(100 * score) / best}%`;
      return segment;
    });
    const bar = make("div", { className: "bar", role: "img", ariaLabel: parts.join("; ") }, segments);
    return make("tr", {}, make("th", { scope: "row" }, name), make("td", {}, bar), make("td", {}, String(total)));
  });
  const rest = nodes.length - rows.length;
  const caption = rest > 0 && make("caption", {}, `and ${counted(rest, "node")} with no higher score`);
  return make("table", { className: "scores" }, caption, rows);
}

// One item for each objection, with the nodes that it is made against.
function objections(nodes) {
  const groups = new Map();
  for (const { name, objections = [] } of nodes) {
    for (const { rule, summary, detail } of objections) {
      const key = `${rule}: ${summary}`;
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(detail ? `${name} (${detail})` : name);
    }
  }
  return [...groups].map(([objection, names]) => {
    const rest = names.length > MAX_NAMES ? `, and ${names.length - MAX_NAMES} more` : "";
    return [objection, make("small", {}, names.slice(0, MAX_NAMES).join(", ") + rest)];
  });
}
