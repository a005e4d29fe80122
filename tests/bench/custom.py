"""What custom resources cost: establishing definitions, adding one to many, and using objects.

CPU is that of all the cluster's processes, from the first request until the cluster is quiet again,
less what the idle cluster would have used in that time.
"""

import json
import time
from collections.abc import Callable

from clusters import Cluster, Json, running
from definitions import Definitions, sized_definition

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
FEW_DEFINITIONS, ADDED_DEFINITIONS = 5, 20
OBJECTS, LISTS, WATCHES = 300, 10, 10
QUIET_CORES, PATIENCE_SECONDS = 0.1, 600


class Session:
    """One connection to a cluster, and a meter of the cluster's CPU."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.connection = cluster, cluster.connect()
        self.idle_cores = 0.0
        self.measure_idle_cpu()

    def send(self, method: str, path: str, body: Json | None = None, **headers: str) -> bytes:
        text = None if body is None else json.dumps(body)
        self.connection.request(method, path, text, self.cluster.headers | headers)
        reply = self.connection.getresponse()
        answer = reply.read()
        if reply.status not in (200, 201):
            raise RuntimeError(f"{method} {path}: {reply.status} {answer[:500]!r}")
        return answer

    def ask(self, method: str, path: str, body: Json | None = None) -> Json:
        return json.loads(self.send(method, path, body))

    def cores_in_use(self, seconds: float) -> float:
        cpu, start = self.cluster.cpu_seconds(), time.monotonic()
        time.sleep(seconds)
        return (self.cluster.cpu_seconds() - cpu) / (time.monotonic() - start)

    def wait_until_quiet(self) -> None:
        wait_until(lambda: self.cores_in_use(1) < self.idle_cores + QUIET_CORES, "quiet")

    def measure_idle_cpu(self) -> None:
        self.wait_until_quiet()
        # The median leaves out the bursts of controllers that are still starting.
        self.idle_cores = sorted(self.cores_in_use(1) for _ in range(5))[2]

    def cpu_ms(self, work: Callable[[], object]) -> float:
        cpu, start = self.cluster.cpu_seconds(), time.monotonic()
        work()
        self.wait_until_quiet()
        idle = self.idle_cores * (time.monotonic() - start)
        return 1000 * max(self.cluster.cpu_seconds() - cpu - idle, 0)

    def create_definition(self, definition: Json) -> None:
        self.send("POST", DEFINITIONS, definition)

    def apply_definition(self, definition: Json) -> None:
        path = f"{DEFINITIONS}/{definition['metadata']['name']}?fieldManager=bench"
        self.send("PATCH", path, definition, **{"Content-Type": "application/apply-patch+yaml"})

    def serves(self, definition: Json) -> bool:
        """Whether the kind can be listed, which it can once its definition is established."""
        self.connection.request("GET", path_of(definition, None), headers=self.cluster.headers)
        reply = self.connection.getresponse()
        reply.read()
        return reply.status == 200

    def establish(self, definitions: list[Json], write: Callable[[Json], None]) -> None:
        for each in definitions:
            write(each)
        for each in definitions:
            wait_until(lambda each=each: self.serves(each), f"serving {each['metadata']['name']}")


def wait_until(probe: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not probe():
        if time.monotonic() > deadline:
            raise RuntimeError(f"the cluster is still not {what}")
        time.sleep(0.1)


def api_version_of(definition: Json) -> str:
    """The version that is stored, unless that is not served."""
    served = [each for each in definition["spec"]["versions"] if each["served"]]
    version = max(served, key=lambda each: each["storage"])
    return f"{definition['spec']['group']}/{version['name']}"


def path_of(definition: Json, namespace: str | None) -> str:
    scope = f"namespaces/{namespace}/" if namespace else ""
    return f"/apis/{api_version_of(definition)}/{scope}{definition['spec']['names']['plural']}"


def establishing(pinnace: str | None, definitions: list[Json], verb: str) -> dict[str, float]:
    with running(pinnace) as (cluster, _):
        session = Session(cluster)
        write = session.create_definition if verb == "create" else session.apply_definition
        memory = cluster.memory_mib()
        cpu = session.cpu_ms(lambda: session.establish(definitions, write))
        time.sleep(5)
        label = f"{verb} {len(definitions)} definitions"
        return {
            f"{label}: CPU, ms": cpu,
            f"{label}: added memory, MiB": cluster.memory_mib() - memory,
        }


def adding(pinnace: str | None, many: int) -> dict[str, float]:
    """The CPU of one more small definition. Each is served before the next is sent."""
    figures = {}
    with running(pinnace) as (cluster, _):
        session, present = Session(cluster), 0

        def add(count: int) -> None:
            nonlocal present
            new = [sized_definition(present + n, 1) for n in range(count)]
            session.establish(new, session.create_definition)
            present += count

        for wanted in FEW_DEFINITIONS, many:
            add(wanted - present)
            session.measure_idle_cpu()
            cpu = session.cpu_ms(lambda: [add(1) for _ in range(ADDED_DEFINITIONS)])
            figures[f"add a definition to {wanted}: CPU, ms"] = cpu / ADDED_DEFINITIONS
    return figures


def route(definition: Json, name: str, size: int) -> Json:
    """A route whose spec has about `size` times 600 bytes."""

    def rule(number: int) -> Json:
        path = {"type": "PathPrefix", "value": f"/shop/{name}/v{number}"}
        canary = [{"name": "X-Canary", "value": "always"}]
        modifier = {"set": [{"name": "X-Forwarded-Prefix", "value": path["value"]}]}
        return {
            "matches": [{"path": path, "method": "GET"}, {"path": path, "headers": canary}],
            "filters": [{"type": "RequestHeaderModifier", "requestHeaderModifier": modifier}],
            "backendRefs": [
                {"name": f"shop-{number}", "port": 8080, "weight": 90},
                {"name": f"shop-{number}-canary", "port": 8080, "weight": 10},
            ],
        }

    return {
        "apiVersion": api_version_of(definition),
        "kind": definition["spec"]["names"]["kind"],
        "metadata": {"name": name, "labels": {"app": "shop"}},
        "spec": {
            "parentRefs": [{"name": f"gateway-{n}", "sectionName": "https"} for n in range(size)],
            "hostnames": [f"shop-{n}.example.com" for n in range(size)],
            "rules": [rule(n) for n in range(size)],
        },
    }


def accepted(parent: Json) -> Json:
    common = {
        "status": "True",
        "message": "All is well",
        "lastTransitionTime": "2025-01-01T00:00:00Z",
    }
    conditions = [common | {"type": each, "reason": each} for each in ("Accepted", "ResolvedRefs")]
    return {"parentRef": parent, "controllerName": "example.com/gateway", "conditions": conditions}


class Routes:
    """OBJECTS routes of one size in a namespace of their own, and what is done with them."""

    def __init__(self, session: Session, definition: Json, size: int) -> None:
        namespace = f"size-{size}"
        session.send("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
        self.session, self.path = session, path_of(definition, namespace)
        self.items = [route(definition, f"route-{n}", size) for n in range(OBJECTS)]
        # The first write compiles the rules.
        session.send("POST", f"{self.path}?dryRun=All", self.items[0])
        self.start = session.ask("GET", self.path)["metadata"]["resourceVersion"]

    def path_of(self, item: Json) -> str:
        return f"{self.path}/{item['metadata']['name']}"

    def create(self) -> None:
        self.items = [self.session.ask("POST", self.path, each) for each in self.items]

    def update(self) -> None:
        for each in self.items:
            each["spec"]["rules"][0]["backendRefs"][0]["weight"] -= 1
        self.items = [self.session.ask("PUT", self.path_of(each), each) for each in self.items]

    def update_status(self) -> None:
        for each in self.items:
            each["status"] = {"parents": [accepted(p) for p in each["spec"]["parentRefs"]]}
            self.session.send("PUT", f"{self.path_of(each)}/status", each)

    def get(self) -> None:
        for each in self.items:
            self.session.send("GET", self.path_of(each))

    def list(self) -> None:
        for _ in range(LISTS):
            if len(self.session.ask("GET", self.path)["items"]) != OBJECTS:
                raise RuntimeError(f"{self.path} does not list {OBJECTS} objects")

    def watch(self) -> None:
        """Each watch starts before the creates, and reads their events."""
        for _ in range(WATCHES):
            query = f"?watch=true&resourceVersion={self.start}"
            with self.session.cluster.get(self.path + query) as events:
                for _ in range(OBJECTS):
                    if (event := json.loads(events.readline()))["type"] != "ADDED":
                        raise RuntimeError(f"watch of {self.path}: {event}")


def using(pinnace: str | None, definition: Json) -> dict[str, float]:
    figures = {}
    with running(pinnace) as (cluster, _):
        session = Session(cluster)
        session.establish([definition], session.create_definition)
        for size, label in (1, "route"), (10, "10x route"):
            routes = Routes(session, definition, size)
            steps = {
                "create": (routes.create, OBJECTS),
                "watch event": (routes.watch, OBJECTS * WATCHES),
                "get": (routes.get, OBJECTS),
                "list item": (routes.list, OBJECTS * LISTS),
                "update": (routes.update, OBJECTS),
                "status": (routes.update_status, OBJECTS),
            }
            for name, (work, count) in steps.items():
                figures[f"{label} {name}: CPU, µs"] = 1000 * session.cpu_ms(work) / count
    return figures


def custom(pinnace: str | None, definitions: Definitions, many: int) -> dict[str, float]:
    """`pinnace` is the path of the pinnace command, or None for Kubernetes."""
    return (
        establishing(pinnace, definitions.all, "create")
        | establishing(pinnace, definitions.all, "apply")
        | adding(pinnace, many)
        | using(pinnace, definitions.route)
    )
