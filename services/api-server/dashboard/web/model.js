// The cluster as the watch has reported it.

const KEPT_EVENTS = 2000;
const HUES = [260, 45, 145, 305, 95, 195, 355, 230, 70, 120, 330, 170];
const NO_NODE = "";

export const keyOf = ({ kind, metadata }) => `${kind}/${metadata.namespace ?? ""}/${metadata.name}`;
export const matches = ({ namespace, name }, filter) => `${namespace ?? ""}/${name}`.includes(filter);
export const controllerOf = (object) => object.metadata.ownerReferences?.find((o) => o.controller);
// The groups of the built-in workloads have no dot, and those of custom kinds must have one.
const isCustom = ({ apiVersion }) => apiVersion.includes(".");
// Whether a workload is not part of another that the page shows. The page shows no custom objects.
export const isOutermost = (workload) => !controllerOf(workload) || isCustom(controllerOf(workload));
export const holds = (object, type) =>
  object.status?.conditions?.some((c) => c.type === type && c.status === "True") ?? false;

export function stateOf(pod) {
  if (pod.metadata.deletionTimestamp) return "terminating";
  if (pod.status.phase === "Succeeded") return "done";
  if (holds(pod, "Ready")) return "ready";
  const troubled = ({ state }) =>
    state.terminated?.exitCode || /BackOff|Err|Invalid/.test(state.waiting?.reason ?? "");
  const containers = [pod.status.initContainerStatuses, pod.status.containerStatuses].flatMap((each) => each ?? []);
  return pod.status.phase === "Failed" || containers.some(troubled) ? "failing" : "starting";
}

// The hue of each workload. Hues outlast a model, so that a reconnection changes no colour.
const hues = new Map();

export class Model {
  nodes = new Map(); // By name.
  pods = new Map(); // By keyOf().
  workloads = new Map(); // By keyOf().
  #podsByNode = new Map();
  #events = new Map();
  changedNodes = new Set(); // The nodes to draw again. NodesView clears this set.

  apply({ type, object }) {
    const gone = type === "DELETED";
    const update = (map, key) => (gone ? map.delete(key) : map.set(key, object));
    delete object.metadata.managedFields;
    if (object.kind === "Node") {
      update(this.nodes, object.metadata.name);
      this.changedNodes.add(object.metadata.name);
    } else if (object.kind === "Pod") {
      const key = keyOf(object);
      if (this.pods.has(key)) this.#podsOnNodeOf(this.pods.get(key)).delete(key);
      update(this.pods, key);
      update(this.#podsOnNodeOf(object), key);
    } else if (object.kind === "Event") {
      update(this.#events, keyOf(object));
      if (this.#events.size > 2 * KEPT_EVENTS) {
        this.#events = new Map(this.latestEvents().slice(0, KEPT_EVENTS).map((e) => [keyOf(e), e]));
      }
    } else {
      update(this.workloads, keyOf(object));
    }
  }

  // Returns the pods on the node of `pod`, and marks that node as changed.
  #podsOnNodeOf(pod) {
    const name = pod.spec.nodeName ?? NO_NODE;
    this.changedNodes.add(name);
    if (!this.#podsByNode.has(name)) this.#podsByNode.set(name, new Map());
    return this.#podsByNode.get(name);
  }

  podsOn(node) {
    return [...(this.#podsByNode.get(node)?.values() ?? [])];
  }

  // Returns the events, newest first.
  latestEvents() {
    const revision = (event) => Number(event.metadata.resourceVersion);
    return [...this.#events.values()].sort((a, b) => revision(b) - revision(a));
  }

  // Returns the key of the outermost controller: for a Deployment's pod, the Deployment's.
  workloadOf(object) {
    let key = keyOf(object);
    for (let depth = 0; depth < 2 && object; depth++) {
      const owner = controllerOf(object);
      if (!owner || (object.kind !== "Pod" && isOutermost(object))) break;
      const kind = isCustom(owner) ? `${owner.apiVersion}/${owner.kind}` : owner.kind;
      key = `${kind}/${object.metadata.namespace}/${owner.name}`;
      object = this.workloads.get(key);
    }
    return key;
  }

  hueOf(object) {
    const key = object.kind === "Pod" && !controllerOf(object) ? "bare" : this.workloadOf(object);
    if (!hues.has(key)) hues.set(key, HUES[hues.size % HUES.length]);
    return hues.get(key);
  }
}
