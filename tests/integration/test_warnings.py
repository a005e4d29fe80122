"""A manifest that is valid, but will not do what its author meant."""

import json

import pytest
from harness import replica_set


@pytest.mark.parametrize("client", ["pinnace", "kubectl"])
def test_apply_warns_of_a_misspelt_topology_key(cluster, client):
    def warnings_of(manifest, *flags):
        done = cluster.execute(client, "apply", "-f", "-", *flags, stdin=json.dumps(manifest))
        assert done.returncode == 0, done.stderr
        return done.stderr

    assert warnings_of(replica_set("plain", 1)) == ""

    web = replica_set("web", 1)
    term = {"labelSelector": web["spec"]["selector"], "topologyKey": "kubernetes.io/hostnme"}
    web["spec"]["template"]["spec"]["affinity"] = {
        "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}
    }
    for flags in ["--dry-run=server"], []:
        (warning,) = warnings_of(web, *flags).splitlines()
        assert "topologyKey: no node has the label" in warning
        assert warning.endswith('did you mean "kubernetes.io/hostname"?')
