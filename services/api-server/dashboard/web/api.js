// The api-server, as any client sees it. The token lasts as long as the tab.

export const session = {
  token: () => sessionStorage.getItem("token"),
  begin: (token) => sessionStorage.setItem("token", token),
  end: () => sessionStorage.removeItem("token"),
};

async function send(method, path, body) {
  const headers = { Authorization: `Bearer ${session.token()}` };
  if (body) headers["Content-Type"] = `application/${method === "PATCH" ? "merge-patch+" : ""}json`;
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).message), { code: response.status });
}

function pathOf({ apiVersion, kind, metadata }) {
  const group = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : "";
  return `${group}${scope}/${kind.toLowerCase()}s/${encodeURIComponent(metadata.name)}`;
}

export async function scaleBy(workload, step) {
  const path = `${pathOf(workload)}/scale`;
  const { spec } = await (await send("GET", path)).json();
  await send("PATCH", path, { spec: { replicas: Math.max(0, (spec?.replicas ?? 0) + step) } });
}

export const cordon = (node, unschedulable) =>
  send("PATCH", pathOf(node), { spec: { unschedulable } });

// remove() and evict() name the pod's uid, so that they spare a newer pod of the same name.
export const remove = (pod) =>
  send("DELETE", pathOf(pod), { preconditions: { uid: pod.metadata.uid } });

export function evict(pod) {
  const { name, namespace, uid } = pod.metadata;
  return send("POST", `${pathOf(pod)}/eviction`, {
    apiVersion: "policy/v1",
    kind: "Eviction",
    metadata: { name, namespace },
    deleteOptions: { preconditions: { uid } },
  });
}

export async function explain({ metadata }) {
  const query = new URLSearchParams({ namespace: metadata.namespace, pod: metadata.name });
  return (await send("GET", `/ui/explain?${query}`)).json();
}

// Calls `onEvent` with every object, then a BOOKMARK, then each change, until the connection ends.
export async function watch(onEvent) {
  const response = await send("GET", "/ui/watch");
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let partial = ""; ; ) {
      const { value, done } = await reader.read();
      if (done) return;
      const lines = (partial + value).split("\n");
      partial = lines.pop();
      for (const line of lines) onEvent(JSON.parse(line));
    }
  } finally {
    reader.cancel().catch(() => {}); // It fails if the connection has already broken.
  }
}
