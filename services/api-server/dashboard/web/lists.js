// The two lists beside the nodes: workloads, and events.

import * as api from "./api.js";
import { arrange, byId, inOrder, make, paint } from "./dom.js";
import { isOutermost, keyOf, matches } from "./model.js";

const MAX_WORKLOADS = 100;
const MAX_EVENTS = 50;

function progressOf({ kind, spec, status = {} }) {
  if (kind === "DaemonSet") return [status.numberReady ?? 0, status.desiredNumberScheduled ?? 0, "ready"];
  if (kind === "Job") return [status.succeeded ?? 0, spec.completions ?? 1, "done"];
  return [status.readyReplicas ?? 0, spec.replicas, "ready"];
}

function isShort(workload) {
  const [have, want] = progressOf(workload);
  return have < want;
}

export class WorkloadsView {
  #rows = new Map();

  // `attempt` runs an action, and tells the user how it went.
  constructor(attempt) {
    this.attempt = attempt;
  }

  draw(model, filter) {
    const all = [...model.workloads.values()].filter((w) => isOutermost(w) && matches(w.metadata, filter));
    // If there are too many workloads to show, those that fall short of their count come first.
    const shown = all.sort((a, b) => isShort(b) - isShort(a)).slice(0, MAX_WORKLOADS);
    shown.sort((a, b) => inOrder(a.metadata.name, b.metadata.name));
    this.#rows = new Map(shown.map((each) => [keyOf(each), this.#drawRow(each, model)]));
    arrange(byId("workloads"), [...this.#rows.values()].map((row) => row.element));
    const hidden = all.length - shown.length;
    let footnote = "";
    if (hidden > 0) footnote = `and ${hidden} more; use the filter`;
    if (all.length === 0) footnote = "None.";
    byId("more-workloads").textContent = footnote;
  }

  #drawRow(workload, model) {
    const row = this.#rows.get(keyOf(workload)) ?? this.#newRow(workload);
    const [have, want, word] = progressOf(workload);
    row.workload = workload;
    row.count.textContent = `${have}/${want} ${word}`;
    row.count.className = have < want ? "count short" : "count";
    paint(row.element, model.hueOf(workload));
    return row;
  }

  #newRow({ kind, metadata: { name, namespace }, spec }) {
    const row = { count: make("span") };
    // Quick clicks take turns, each from where the last left the count.
    let turn = Promise.resolve();
    const scaleBy = (step) => {
      turn = turn.then(() => this.attempt(`Scaled ${name}.`, () => api.scaleBy(row.workload, step)));
    };
    const button = (sign, way, step) =>
      make("button", { ariaLabel: `Scale ${name} ${way}`, onclick: () => scaleBy(step) }, sign);
    row.element = make(
      "li",
      {},
      make("i", { className: "pod ready" }),
      make("span", { className: "name" }, make("b", {}, name), make("small", {}, `${kind} in ${namespace}`)),
      row.count,
      spec.replicas === undefined ? [] : [button("−", "down", -1), button("+", "up", 1)],
    );
    return row;
  }
}

export function eventItem({ type, reason, message, count, involvedObject: about }) {
  const heading = [make("b", {}, reason ?? ""), ` ${about.kind?.toLowerCase()}/${about.name}`, count > 1 && ` ×${count}`];
  return make("li", { className: type === "Warning" ? "warning" : "" }, heading, make("small", {}, message ?? ""));
}

export function drawEvents(model, filter) {
  const events = model.latestEvents().filter((event) => matches(event.involvedObject, filter));
  byId("events").replaceChildren(...events.slice(0, MAX_EVENTS).map(eventItem));
}
