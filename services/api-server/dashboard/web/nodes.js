// The nodes by zone, each with a square for each pod. Only nodes that changed are drawn again.

import { arrange, byId, counted, inOrder, make, paint } from "./dom.js";
import { holds, keyOf, matches, stateOf } from "./model.js";

const ZONE_LABEL = "topology.kubernetes.io/zone";
const MAX_SQUARES = 500;
const WAITING = "Waiting for a node";

export function troubleOf(node) {
  const troubles = [!holds(node, "Ready") && "not ready", node.spec?.unschedulable && "cordoned"];
  return troubles.filter(Boolean).join(", ");
}

export class NodesView {
  #cards = new Map();
  #zones = new Map();
  #filter = "";

  constructor(details) {
    this.details = details;
    byId("zones").addEventListener("keydown", moveFocus);
  }

  draw(model, filter) {
    if (filter !== this.#filter || model !== this.model) {
      for (const name of this.#cards.keys()) model.changedNodes.add(name);
    }
    this.model = model;
    this.#filter = filter;
    if (model.changedNodes.size === 0) return;
    for (const name of model.changedNodes) this.#drawCard(name);
    model.changedNodes.clear();

    const shown = [...this.#cards.values()].filter((card) => card.shown);
    shown.sort((a, b) => inOrder(a.name, b.name));
    const byZone = new Map();
    for (const { zone, element } of shown) {
      if (!byZone.has(zone)) byZone.set(zone, []);
      byZone.get(zone).push(element);
    }
    const zones = [...byZone.keys()].sort((a, b) => (b === WAITING) - (a === WAITING) || inOrder(a, b));
    arrange(byId("zones"), zones.map((zone) => this.#drawZone(zone, byZone.get(zone))));
  }

  #drawZone(name, cards) {
    if (!this.#zones.has(name)) {
      const className = name === WAITING ? "zone waiting" : "zone";
      this.#zones.set(name, make("section", { className }, make("h3"), make("div")));
    }
    const zone = this.#zones.get(name);
    zone.firstChild.textContent = name === WAITING ? name : `${name} · ${counted(cards.length, "node")}`;
    arrange(zone.lastChild, cards);
    return zone;
  }

  #drawCard(name) {
    const node = this.model.nodes.get(name);
    const pods = this.model.podsOn(name);
    if (!node && pods.length === 0) return this.#cards.delete(name);
    if (!this.#cards.has(name)) this.#cards.set(name, this.#newCard(name));
    const card = this.#cards.get(name);
    card.zone = node ? (node.metadata.labels?.[ZONE_LABEL] ?? "No zone") : WAITING;

    const whole = name.includes(this.#filter) || card.zone.includes(this.#filter);
    const matching = whole ? pods : pods.filter((pod) => matches(pod.metadata, this.#filter));
    card.shown = whole || matching.length > 0;
    card.element.classList.toggle("down", Boolean(node) && !holds(node, "Ready"));
    card.note.textContent = (node && troubleOf(node)) || counted(pods.length, "pod");

    const drawn = matching.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)).slice(0, MAX_SQUARES);
    card.squares = new Map(drawn.map((pod) => [keyOf(pod), this.#drawPod(pod, card.squares)]));
    arrange(card.element.lastChild, [...card.squares.values()]);
  }

  #newCard(name) {
    const note = make("span", { className: "faint" });
    const onclick = () => this.details.showNode(name);
    const title = make("button", { className: "title", onclick }, make("b", {}, name || "Pending"), note);
    const element = make("div", { className: "node" }, title, make("div", { className: "pods" }));
    element.dataset.node = name;
    return { name, element, note, squares: new Map() };
  }

  #drawPod(pod, squares) {
    const key = keyOf(pod);
    const square = squares.get(key) ?? make("button", { tabIndex: -1, onclick: () => this.details.showPod(key) });
    const state = stateOf(pod);
    square.className = `pod ${state}`;
    square.title = `${pod.metadata.namespace}/${pod.metadata.name}: ${state}`;
    return paint(square, this.model.hueOf(pod));
  }
}

// Up and down go from node to node, and left and right through a node's pods.
function moveFocus(event) {
  const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[event.key];
  const card = event.target.closest(".node");
  if (!step || !card) return;
  event.preventDefault();
  const across = event.key === "ArrowUp" || event.key === "ArrowDown";
  const stops = [...(across ? byId("zones").querySelectorAll(".title") : card.querySelectorAll("button"))];
  stops[stops.indexOf(across ? card.firstChild : event.target) + step]?.focus();
}
