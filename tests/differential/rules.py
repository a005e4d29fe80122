"""The differences that are tolerated, each with the words in which the manual lists it."""

from collections.abc import Callable
from itertools import pairwise

from cases import Case, Rule, is_owned_by, is_terminating
from clusters import ROOT
from objects import at
from operations import Operation
from states import ABSENT, Fields

MANUAL = ROOT / "docs/compatibility.md"
RULES: list[Rule] = []


def listed(quotation: str, diverges: bool = False) -> Callable[[Callable[[Case], bool]], Rule]:
    def add(explains: Callable[[Case], bool]) -> Rule:
        RULES.append(Rule(explains.__name__, quotation, explains, diverges))
        return RULES[-1]

    return add


def unlisted_rules() -> list[Rule]:
    manual = " ".join(MANUAL.read_text().split())
    return [rule for rule in RULES if rule.quotation not in manual]


@listed("waits until something else makes it look")
def next_look(_: Case) -> bool:
    """Explains no single field: verdict.py applies this rule to a step as a whole."""
    return False


@listed("a claim is a folder")
def claim_binding(case: Case) -> bool:
    """Pinnace binds a claim to its pod's node, and this Kubernetes has no provisioner."""
    binding = r"status\.(phase|capacity|accessModes)|spec\.volumeName|.*pinnace\.dev/node$"
    return case.is_about("PersistentVolumeClaim", binding)


@listed("`last-change-trigger-time`")
def trigger_time(case: Case) -> bool:
    is_absent = case.difference.pinnace == ABSENT
    return is_absent and case.is_about("EndpointSlice", ".*/last-change-trigger-time$")


def drops_selector(operation: Operation) -> bool:
    spec = at(operation.body, "spec") or {}
    is_whole = "kind" in operation.body if spec else False
    lacks_selector = spec.get("selector", None if is_whole else "unchanged") is None
    return operation.kind == "Service" and (lacks_selector or spec.get("type") == "ExternalName")


@listed("loses its selector, or becomes an `ExternalName`")
def stale_slices(case: Case) -> bool:
    finds_no_slice = case.is_about("reply") and case.operations[-1].kind == "EndpointSlice"
    if not (finds_no_slice or case.is_about("EndpointSlice", "$")):
        return False
    return any(map(drops_selector, case.operations)) and all(
        "spec.selector.app" not in service or service["spec.type"] == "ExternalName"
        for service in case.all_of("Service")
    )


@listed("A watch of an `ExternalName` Service")
def watched_traffic_policy(case: Case) -> bool:
    is_external = case.subject().get("spec.type") == "ExternalName"
    return is_external and case.is_about("Service", r"spec\.internalTrafficPolicy")


@listed("A namespace that is waiting for its pods to go")
def waiting_namespace(case: Case) -> bool:
    conditions = "ContentRemaining|FinalizersRemaining|DeletionContentFailure"
    is_condition = case.is_about("Namespace", rf"status\.conditions\.Namespace({conditions})")
    return is_condition and bool(case.all_of("Pod"))


@listed("already being deleted when a `NoExecute` taint")
def taint_on_deleted_pod(case: Case) -> bool:
    """Only the taint manager gives this condition a generation, and an eviction keeps it."""
    return case.is_about("Pod", r"status\.conditions\.DisruptionTarget") and any(
        is_terminating(pod) and "status.conditions.DisruptionTarget.observedGeneration" in pod
        for pod in case.kubernetes[case.difference.subject]
    )


@listed("may show its new `observedGeneration` at once")
def edited_pending_pod(case: Case) -> bool:
    path = "status.conditions.PodScheduled.observedGeneration"
    return case.is_about("Pod", path) and any(
        pod.get(path) == pod["metadata.generation"] == case.difference.pinnace
        and "spec.nodeName" not in pod
        for pod in case.pinnace[case.difference.subject]
    )


@listed("keeps the `observedGeneration` of its last success")
def failed_budget_generation(case: Case) -> bool:
    has_failed = case.subject().get("status.conditions.DisruptionAllowed.reason") == "SyncFailed"
    return has_failed and case.is_about("PodDisruptionBudget", r"status\..*observedGeneration$")


@listed("a scale to the present size takes `replicas` from an updater", diverges=True)
def scale_to_present_size(case: Case) -> bool:
    is_conflict = case.pinnace["reply"][0].get("fields") == ".spec.replicas"
    writes = [
        (each.verb, at(each.body, "spec", "replicas"))
        for each in case.operations
        if each.kind == case.operations[-1].kind and each.verb != "delete"
    ]
    sizes = [(verb, size) for verb, size in writes if size is not None]
    was_idle = any(
        verb == "scale" and size == before for (_, before), (verb, size) in pairwise(sizes)
    )
    return case.is_about("reply") and is_conflict and was_idle


@listed("may reach the same sizes in other steps")
def steps_of_a_rollout(case: Case) -> bool:
    if not case.is_about("ReplicaSet", r"metadata\.generation|status\.observedGeneration"):
        return False
    ours = case.pinnace[case.difference.subject][0]
    is_observed = ours["metadata.generation"] == ours.get("status.observedGeneration")
    return is_observed and "metadata.labels.pod-template-hash" in ours


@listed("may keep `NewReplicaSetCreated` or `FoundNewReplicaSet`")
def reason_of_progress(case: Case) -> bool:
    return (
        case.is_about("Deployment", r"status\.conditions\.Progressing\.reason")
        and case.difference.kubernetes in ("NewReplicaSetCreated", "FoundNewReplicaSet")
        and case.difference.pinnace == "ReplicaSetUpdated"
    )


@listed("changes to Recreate and is scaled, in one write", diverges=True)
def stuck_recreate(case: Case) -> bool:
    deployment = case.workload("Deployment")
    if deployment.get("spec.strategy.type") != "Recreate":
        return False
    desired = "metadata.annotations.deployment.kubernetes.io/desired-replicas"
    active = [each for each in case.all_of("ReplicaSet", deployment) if each["spec.replicas"]]
    return len(active) > 1 and active[0].get(desired) != str(deployment["spec.replicas"])


def is_unusable(pod: Fields, stateful_set: Fields) -> bool:
    """Whether a pod holds a name of the set's without being its own, or lacks the set's claim."""
    is_member = pod["metadata.name"].removeprefix(f"{stateful_set['metadata.name']}-").isdigit()
    has_claims = "spec.volumeClaimTemplates[0].metadata.name" in stateful_set
    lacks_claim = has_claims and "spec.volumes[0].name" not in pod
    return is_member and (lacks_claim or not is_owned_by(pod, stateful_set))


@listed("retention policy or ordinals change while it waits", diverges=True)
def early_retention(case: Case) -> bool:
    stateful_set = case.workload("StatefulSet")
    if not stateful_set or not case.is_about("PersistentVolumeClaim", r"metadata\.ownerRef"):
        return False
    pods = case.all_of("Pod", stateful_set)
    wanted = max(stateful_set["spec.replicas"], len(pods))
    return stateful_set["status.availableReplicas"] < wanted or any(
        is_terminating(pod) or is_unusable(pod, stateful_set) for pod in case.all_of("Pod")
    )


@listed("the ControllerRevision of a StatefulSet that is being deleted", diverges=True)
def revision_of_deleted_set(case: Case) -> bool:
    stateful_set = case.workload("StatefulSet")
    if not is_terminating(stateful_set):
        return False
    if case.is_about("ControllerRevision", "$"):
        return bool(case.difference.pinnace == "has 0")
    is_frozen = not case.all_of("ControllerRevision", stateful_set)
    is_frozen |= any(map(is_terminating, case.all_of("Namespace")))
    return case.is_about("StatefulSet", r"status\." if is_frozen else r"status\.\w+Revision")


@listed("A DaemonSet adopts pods of another template", diverges=True)
def adopted_daemon_pods(case: Case) -> bool:
    daemon_set = case.workload("DaemonSet")
    revisions = case.all_of("ControllerRevision", daemon_set)
    if not daemon_set or not revisions:
        return False
    label = "metadata.labels.controller-revision-hash"
    newest = max(revisions, key=lambda each: each["revision"])[label]
    generation = daemon_set["metadata.annotations.deprecated.daemonset.template.generation"]
    return any(
        pod.get("metadata.labels.pod-template-generation") == generation and pod[label] != newest
        for pod in case.all_of("Pod", daemon_set)
    )


@listed("A DaemonSet's update can take any of several nodes", diverges=True)
def choice_of_node(case: Case) -> bool:
    """An update has stalled on another node, or only one side has reached a misscheduled pod."""
    theirs = case.workload("DaemonSet")
    if not theirs or not case.is_about("Pod"):
        return False
    ours = case.pinnace.get(f"DaemonSet/{theirs['metadata.name']}", [{}])[0]
    if theirs["status.numberMisscheduled"] != ours.get("status.numberMisscheduled"):
        is_updating = theirs["metadata.generation"] > 1
        return is_updating and all("status.numberUnavailable" in each for each in (theirs, ours))
    return theirs == ours and case.is_about("Pod", r"spec\.(nodeName|affinity)")


@listed("an owner which is already being deleted in the foreground", diverges=True)
def late_dependent(case: Case) -> bool:
    if case.operations[-1].verb != "own" or case.difference.pinnace != "has 0":
        return False
    return any(
        is_terminating(owner)
        and "foregroundDeletion" in owner.get("metadata.finalizers", [])
        and is_owned_by(case.subject(), owner)
        for owners in case.kubernetes.values()
        for owner in owners
    )
