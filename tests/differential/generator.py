"""Turns a seed into a sequence of operations. The sequence depends on no cluster."""

from collections.abc import Callable
from random import Random

import edits
import manifests
from api import APPLY, JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH
from clusters import Json
from manifests import maybe
from objects import BROKEN_IMAGE, EXIT_CODES, HOLD, POOL, SLOTS, UNREADY, WORKLOADS, merged
from operations import Operation, Pick, Sequence

SHARED_POOL = "shared"
WORKLOAD_WEIGHTS = (25, 24, 15, 24, 7, 5)  # In the order of WORKLOADS.
SUCCESSORS = {"ReplicationController": "ReplicaSet", "ReplicaSet": "Deployment"}
CHILDREN = {
    "Deployment": ["ReplicaSet"],
    "StatefulSet": ["ControllerRevision", "PersistentVolumeClaim"],
    "DaemonSet": ["ControllerRevision"],
    "Service": ["EndpointSlice"],
}
DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"


def in_metadata(**fields: object) -> Json:
    return {"metadata": fields}


class SequenceGenerator:
    """Simulates a user who keeps manifests, and records each of the user's requests."""

    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        self.kind = random.choices(WORKLOADS, WORKLOAD_WEIGHTS)[0]
        own_nodes = random.random() < (0.55 if self.kind == "DaemonSet" else 0.1)
        self.sequence = Sequence(seed, f"pool-{seed}" if own_nodes else SHARED_POOL, [])
        self.files: dict[tuple[str, str], Json] = {}  # By kind and name.
        self.applies = random.random() < 0.35  # Whether the user prefers server-side apply.
        self.repairs: list[Operation] = []  # Each undoes an earlier operation.

    def write(self) -> Sequence:
        random, operations = self.random, self.sequence.operations
        length = random.randint(8, 15)
        if random.random() < 0.08:
            self.add_pod()
        self.create(manifests.workload(random, self.kind, "web", self.sequence.pool))
        if random.random() < 0.25:
            self.add_budget()
        if random.random() < 0.2:
            self.add_service()
        while len(operations) < length:
            moves = self.moves(is_late=len(operations) >= length - 3)
            random.choices(list(moves), list(moves.values()))[0]()
        return self.sequence

    def moves(self, is_late: bool) -> dict[Callable[[], None], float]:
        """What the user may do next, with its weight."""
        kinds = {kind for kind, _ in self.files}
        return {
            self.edit: 18 if self.kind == "Job" else 34,
            self.scale: 0 if self.kind in ("Job", "DaemonSet") else 8,
            self.undo: 5 if self.kind in ("Deployment", "StatefulSet", "DaemonSet") else 0,
            self.miss_deadline: 2 if self.kind in ("Deployment", "Job") else 0,
            self.make_mistake: 5,
            self.delete: 8,
            self.hold: 2,
            self.touch_child: 5 if kinds & set(CHILDREN) else 0,
            self.add_dependent: 2,
            self.add_workload: 1.5,
            self.add_service: 0 if "Service" in kinds else 2,
            self.add_budget: 2,
            self.add_pod: 2,
            self.delete_pod: 6,
            self.evict_pod: 12 if "PodDisruptionBudget" in kinds else 2,
            self.edit_pod: 12,
            self.end_pod: 22 if self.kind == "Job" else 3,
            self.edit_node: 0 if self.sequence.pool == SHARED_POOL else 25,
            self.repair: 9 * len(self.repairs),
            self.delete_namespace: 4 if is_late else 0,
        }

    def do(self, operation: Operation) -> None:
        self.sequence.operations.append(operation)

    def some_file(self, *kinds: str) -> tuple[str, str]:
        """The kind and name of a manifest, which is most often the first workload's."""
        keys = [key for key in self.files if not kinds or key[0] in kinds]
        return self.random.choices(keys, [4 if key[0] == self.kind else 1 for key in keys])[0]

    def some_pod(self, having: str = "") -> Pick:
        return Pick("", self.random.randrange(12), having)

    def apply(self, item: Json) -> None:
        query = "?fieldManager=applier" + self.random.choice(["", "&force=true", "&force=true"])
        name = item["metadata"]["name"]
        self.do(Operation("apply", "PATCH", item["kind"], name, item, APPLY, query))

    def create(self, item: Json) -> None:
        kind, name = item["kind"], item["metadata"]["name"]
        self.files[kind, name] = item
        if self.applies:
            self.apply(item)
        else:
            self.do(Operation("create", "POST", kind, name, item))

    def add_workload(self) -> None:
        if all(name != "db" for _, name in self.files):
            kind = self.random.choices(WORKLOADS, WORKLOAD_WEIGHTS)[0]
            self.create(manifests.workload(self.random, kind, "db", self.sequence.pool))

    def add_service(self) -> None:
        self.create(manifests.service(self.random, "web"))

    def add_budget(self) -> None:
        name = "second" if ("PodDisruptionBudget", "first") in self.files else "first"
        self.create(manifests.budget(self.random, name, "web"))

    def add_pod(self) -> None:
        name = self.random.choice(["solo", "web-0", "web-1", "web-5"])
        pod = manifests.bare_pod(self.random, name, "web", self.sequence.pool)
        self.do(Operation("create", "POST", "Pod", name, pod))

    def add_dependent(self) -> None:
        kind, name = self.some_file()
        settings = manifests.manifest("ConfigMap", "settings")
        owner = {"kind": kind, "name": name, "blockOwnerDeletion": self.random.random() < 0.5}
        self.do(Operation("create", "POST", "ConfigMap", "settings", settings))
        self.do(Operation("own", "PATCH", "ConfigMap", "settings", owner, STRATEGIC_PATCH))

    def edit(self) -> None:
        kind, name = self.some_file()
        patch = edits.edit(self.random, self.files[kind, name])
        item = self.files[kind, name] = merged(self.files[kind, name], patch)
        chance = self.random.random()
        if chance < (0.7 if self.applies else 0.05):
            self.apply(item)
        elif chance > 0.92:
            self.do(Operation("replace", "PUT", kind, name, item))
        else:
            patch_type = self.random.choice([MERGE_PATCH, STRATEGIC_PATCH])
            self.do(Operation("patch", "PATCH", kind, name, patch, patch_type))

    def scale(self) -> None:
        kind, name = self.some_file(*set(WORKLOADS) - {"Job", "DaemonSet"})
        patch = {"spec": {"replicas": self.random.randint(0, 4)}}
        self.do(Operation("scale", "PATCH", kind, name, patch, MERGE_PATCH, "/scale"))

    def undo(self) -> None:
        if self.random.random() < 0.6:
            image = self.random.choice(["app:5", BROKEN_IMAGE])
            patch = {"spec": edits.in_pod_spec(containers=manifests.containers(image))}
            self.do(Operation("patch", "PATCH", self.kind, "web", patch, STRATEGIC_PATCH))
        patch_type = JSON_PATCH if self.kind == "Deployment" else STRATEGIC_PATCH
        self.do(Operation("undo", "PATCH", self.kind, "web", None, patch_type))

    def miss_deadline(self) -> None:
        """A short deadline is lifted in the next step, as later steps would race with it."""
        field = "activeDeadlineSeconds" if self.kind == "Job" else "progressDeadlineSeconds"
        for seconds in (1, manifests.NO_DEADLINE):
            patch = {"spec": {field: seconds}}
            self.do(Operation("patch", "PATCH", self.kind, "web", patch, MERGE_PATCH))

    def make_mistake(self) -> None:
        kind, name = self.some_file()
        patch = {"spec": self.random.choice(edits.MISTAKES[kind])}
        if self.random.random() < 0.3:
            self.do(Operation("create", "POST", kind, name, merged(self.files[kind, name], patch)))
        else:
            self.do(Operation("patch", "PATCH", kind, name, patch, MERGE_PATCH))

    def delete(self) -> None:
        random = self.random
        kind, name = self.some_file()
        policy = random.choice([None, "Background", "Foreground", "Foreground", "Orphan", "Orphan"])
        self.do(
            Operation("delete", "DELETE", kind, name, merged({}, {"propagationPolicy": policy}))
        )
        if random.random() < 0.25:
            random.choice([self.edit_pod, self.delete_pod, self.repair])()
        item = self.files[kind, name]
        if kind in SUCCESSORS and random.random() < 0.35:
            del self.files[kind, name]
            item = manifests.workload(random, SUCCESSORS[kind], name, self.sequence.pool)
            self.kind = item["kind"] if name == "web" else self.kind
        elif random.random() < 0.4:
            item = merged(item, edits.edit(random, item))
        self.create(item)

    def add_finalizer(self, kind: str, name: str | Pick, **annotations: str) -> None:
        patch = in_metadata(
            finalizers=[HOLD], **({"annotations": annotations} if annotations else {})
        )
        self.do(Operation("hold", "PATCH", kind, name, patch, STRATEGIC_PATCH))
        release = in_metadata(**{"$deleteFromPrimitiveList/finalizers": [HOLD]})
        held = Pick("", 0, HOLD)
        self.repairs.append(Operation("release", "PATCH", kind, held, release, STRATEGIC_PATCH))

    def hold(self) -> None:
        self.add_finalizer(*self.some_file())

    def touch_child(self) -> None:
        kind = self.random.choice(CHILDREN[self.some_file(*CHILDREN)[0]])
        child = Pick("", self.random.randrange(12))
        chance = self.random.random()
        if chance < 0.15 and kind != "EndpointSlice":
            self.add_finalizer(kind, child)
        elif chance < 0.45 and kind == "ReplicaSet":
            patch = {"spec": {"replicas": self.random.randint(0, 4)}}
            self.do(Operation("scale", "PATCH", kind, child, patch, MERGE_PATCH, "/scale"))
        else:
            self.do(Operation("delete", "DELETE", kind, child))

    def delete_pod(self) -> None:
        options = maybe(self.random, 0.3, {"gracePeriodSeconds": 0})
        self.do(Operation("delete", "DELETE", "Pod", self.some_pod(), options))

    def evict_pod(self) -> None:
        self.do(Operation("evict", "POST", "Pod", self.some_pod(), suffix="/eviction"))

    def patch_pod(self, verb: str, patch: Json, having: str = "") -> Operation:
        return Operation(verb, "PATCH", "Pod", self.some_pod(having), patch, STRATEGIC_PATCH)

    def edit_pod(self) -> None:
        # An edited pod gets a deletion cost, or chance would decide whether it is scaled away.
        cost = {DELETION_COST: str(self.random.choice([-1, 1]) * len(self.sequence.operations))}
        match self.random.choice(
            ["relabel", "relabel", "unready", "unready", "hold", "hold", "image", "disown"]
        ):
            case "relabel":
                self.do(
                    self.patch_pod(
                        "relabel", in_metadata(labels={"app": "stray"}, annotations=cost)
                    )
                )
                back = in_metadata(labels={"app": "web"})
                self.repairs.append(self.patch_pod("relabel", back, "stray"))
            case "unready":
                self.do(self.patch_pod("annotate", in_metadata(annotations={UNREADY: "yes"})))
                back = in_metadata(annotations={UNREADY: None})
                self.repairs.append(self.patch_pod("annotate", back, UNREADY))
            case "hold":
                self.add_finalizer("Pod", self.some_pod(), **cost)
                if self.random.random() < 0.5:
                    self.do(Operation("delete", "DELETE", "Pod", self.some_pod(HOLD)))
            case "image":
                spec = {"containers": [{"name": "app", "image": "app:hotfix"}]}
                self.do(self.patch_pod("patch", in_metadata(annotations=cost) | {"spec": spec}))
            case "disown":
                self.do(self.patch_pod("disown", in_metadata(ownerReferences=None)))

    def end_pod(self) -> None:
        code = self.random.choice([0, 0, 0, 1, 1, manifests.IGNORED_EXIT_CODE])
        patch = in_metadata(annotations={EXIT_CODES: str(code)})
        self.do(self.patch_pod("end", patch, "job-tracking" if self.kind == "Job" else ""))

    def edit_node(self) -> None:
        pool = self.sequence.pool
        node = f"{pool}-{self.random.choice(SLOTS)}"
        effect = self.random.choice(["NoSchedule", "NoExecute"])
        taint = {"key": edits.TAINT, "effect": effect}
        change, back = self.random.choice(
            [
                ({"spec": {"unschedulable": True}}, {"spec": {"unschedulable": None}}),
                ({"spec": {"taints": [taint]}}, {"spec": {"taints": None}}),
                ({"spec": {"taints": [taint]}}, {"spec": {"taints": None}}),
                (in_metadata(labels={POOL: None}), in_metadata(labels={POOL: pool})),
            ]
        )
        self.do(Operation("patch", "PATCH", "Node", node, change, MERGE_PATCH))
        self.repairs.append(Operation("patch", "PATCH", "Node", node, back, MERGE_PATCH))

    def repair(self) -> None:
        if self.repairs:
            self.do(self.repairs.pop(self.random.randrange(len(self.repairs))))

    def delete_namespace(self) -> None:
        self.do(Operation("delete", "DELETE", "Namespace", self.sequence.namespace))
        self.repair()


def generate(seed: int) -> Sequence:
    return SequenceGenerator(seed).write()
