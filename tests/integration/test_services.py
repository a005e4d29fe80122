"""Services, Secrets and ServiceAccounts in a running cluster."""

import json

from harness import ROOT, name_of, wait_for

SERVICES = "/api/v1/namespaces/default/services"


def masked(value, sent, key=None):
    """`value`, with each address and node port that the server chose as "<allocated>"."""
    if isinstance(value, dict):
        return {name: masked(member, sent, name) for name, member in value.items()}
    if isinstance(value, list):
        return [masked(item, sent, key) for item in value]
    allocated = key in ("clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort")
    return "<allocated>" if allocated and str(value) not in sent else value


def test_services_get_the_verdicts_of_kubernetes(cluster):
    lines = (ROOT / "tests/data/verdicts.jsonl").read_text().splitlines()
    cases = [case for case in map(json.loads, lines) if case["kind"] == "Service"]
    assert len(cases) > 40
    got, want = {}, {}
    for case in cases:
        sent, verdict = json.dumps(case["object"]), case["verdict"]
        reply = cluster.request("POST", f"{SERVICES}?dryRun=All", sent)
        if reply.code == 201:
            detail = masked(reply.json()["spec"], sent)
        else:
            detail = sorted({cause["field"] for cause in reply.json()["details"]["causes"]})
        got[case["name"]] = (reply.code, "Warning" in reply.headers, detail)
        wanted = verdict.get("fields") or verdict["defaulted"]["spec"]
        want[case["name"]] = (verdict["code"], verdict["warned"], wanted)
    assert got == want


def test_the_usual_service_and_accounts_exist(cluster):
    assert cluster.get("service", "kubernetes")["spec"]["clusterIP"] == "10.96.0.1"
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}})
    wait_for(lambda: [name_of(each) for each in cluster.get("sa", "-n", "shop")], ["default"])
    cluster.run("delete", "namespace", "shop")
    wait_for(lambda: "shop" in map(name_of, cluster.get("namespaces")), False)


def owned_secret(name, owner):
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": name, "ownerReferences": [reference]},
        "stringData": {"word": "sesame"},
    }


def test_a_secret_is_collected_or_orphaned_whole_and_never_described(cluster):
    for name in "kept", "collected":
        cluster.kubectl("create", "configmap", name)
        secret = owned_secret(name, cluster.get("configmap", name))
        cluster.kubectl("apply", "-f", "-", stdin=json.dumps(secret))

    description = cluster.run("describe", "secret", "kept")
    assert "word" in description
    assert "last-applied" not in description
    assert "sesame" not in description and "c2VzYW1l" not in description

    cluster.kubectl("delete", "configmap", "kept", "--cascade=orphan")
    cluster.kubectl("delete", "configmap", "collected")
    wait_for(lambda: [name_of(each) for each in cluster.get("secrets")], ["kept"])
    kept = cluster.get("secret", "kept")
    assert kept["data"] == {"word": "c2VzYW1l"}
    assert "ownerReferences" not in kept["metadata"]
