// The dialog that shows one pod or one node, and acts on it.

import * as api from "./api.js";
import { byId, counted, make, paint } from "./dom.js";
import { explanation, section } from "./explanation.js";
import { eventItem } from "./lists.js";
import { controllerOf, keyOf, stateOf } from "./model.js";
import { troubleOf } from "./nodes.js";

const MAX_PODS = 500;
const DRAIN_ROUNDS = 60;

function pairs(map = {}) {
  const rows = Object.entries(map).flatMap(([key, value]) => [make("dt", {}, key), make("dd", {}, value)]);
  return rows.length > 0 && make("dl", {}, rows);
}

export class Details {
  constructor(getModel, attempt) {
    this.getModel = getModel;
    this.attempt = attempt;
  }

  async showPod(key) {
    const pod = this.getModel().pods.get(key);
    if (!pod) return;
    const { name, namespace } = pod.metadata;
    const why = make("div", {}, "Asking the scheduler…");
    this.#show(`Pod ${namespace}/${name}`, [
      make("p", { className: "actions" }, `${pod.status.phase}, ${stateOf(pod)}`, this.#action("Delete pod", `Deleted ${name}.`, () => api.remove(pod))),
      why,
      this.#about(pod),
    ]);
    try {
      why.replaceChildren(make("div", {}, explanation(await api.explain(pod))));
    } catch (error) {
      why.replaceChildren(make("p", { className: "problem" }, error.message));
    }
  }

  showNode(name) {
    const model = this.getModel();
    const node = model.nodes.get(name);
    const links = model.podsOn(name).slice(0, MAX_PODS).map((pod) => {
      const square = paint(make("i", { className: `pod ${stateOf(pod)}` }), model.hueOf(pod));
      return make("button", { onclick: () => this.showPod(keyOf(pod)) }, square, ` ${pod.metadata.name}`);
    });
    const pods = section("Pods", links.length > 0 && make("p", { className: "links" }, links));
    if (!node) return this.#show("Waiting for a node", [pods]);
    const cordoned = Boolean(node.spec?.unschedulable);
    const verb = cordoned ? "Uncordon" : "Cordon";
    this.#show(`Node ${name}`, [
      make(
        "p",
        { className: "actions" },
        troubleOf(node) || "ready",
        this.#action(verb, `${verb}ed ${name}.`, () => api.cordon(node, !cordoned)),
        this.#action("Drain", `Drained ${name}.`, () => this.#drain(node)),
      ),
      pods,
      this.#about(node),
    ]);
  }

  #show(title, parts) {
    byId("details-title").textContent = title;
    byId("details-body").replaceChildren(make("div", {}, parts.flat()));
    byId("details").close(); // Opening it again puts the focus in it.
    byId("details").showModal();
  }

  #action(label, success, action) {
    const onclick = () => {
      byId("details").close();
      this.attempt(success, action);
    };
    return make("button", { onclick }, label);
  }

  #about({ kind, metadata }) {
    const concerns = ({ involvedObject: about }) =>
      about.kind === kind && about.name === metadata.name && (kind === "Node" || about.namespace === metadata.namespace);
    const events = this.getModel().latestEvents().filter(concerns).map(eventItem);
    return [
      section("Labels", pairs(metadata.labels)),
      section("Annotations", pairs(metadata.annotations)),
      section("Events", events.length > 0 && make("ul", { className: "events" }, events)),
    ];
  }

  // As `kubectl drain --ignore-daemonsets`: nothing would bring a bare pod back, so it is refused.
  async #drain(node) {
    const movable = (pod) => controllerOf(pod)?.kind !== "DaemonSet" && !pod.metadata.deletionTimestamp;
    await api.cordon(node, true);
    let pods = this.getModel().podsOn(node.metadata.name).filter(movable);
    const bare = pods.find((pod) => !controllerOf(pod) && !["Succeeded", "Failed"].includes(pod.status.phase));
    if (bare) throw new Error(`Cordoned only: ${bare.metadata.name} has no controller. Delete it, and drain again.`);
    for (let round = 0; round < DRAIN_ROUNDS; round++) {
      const held = [];
      for (const pod of pods) {
        await api.evict(pod).catch((error) => {
          if (error.code === 429) held.push(pod);
          else if (error.code !== 404 && error.code !== 409) throw error;
        });
      }
      pods = held;
      if (pods.length === 0) return;
      byId("notice").textContent = `Draining ${node.metadata.name}: ${counted(pods.length, "pod")} must wait…`;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    throw new Error(`Gave up after a minute: ${pods[0].metadata.name} may not be evicted yet.`);
  }
}
