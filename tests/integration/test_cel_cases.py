"""Pinnace gives the verdicts of Kubernetes on the rules and schemas in tests/data/cel."""

import pytest
from cel_cases import Server, differences, observe, read_cases
from harness import ROOT

FILES = sorted((ROOT / "tests/data/cel").glob("*.jsonl"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_verdicts_are_those_of_kubernetes(path, new_cluster):
    cluster = new_cluster("--https-port", "0")
    cases = read_cases(path)
    assert cases

    observed = observe(Server(cluster.kubeconfig), cases)

    problems = [
        f"{case['name']}: {difference}"
        for case, seen in zip(cases, observed, strict=True)
        for difference in differences(case, seen)
    ]
    assert not problems, "\n".join(problems)
