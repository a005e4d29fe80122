from pinnace_client import Client


def test_replicas_leave_a_dead_node(pinnace: Client) -> None:
    pinnace.create_replica_set("web", 3)
    assert ["node-1", "node-2", "node-3"] in pinnace.homes("web")

    pinnace.stop_node("node-1")

    assert any(len(nodes) == 3 and "node-1" not in nodes for nodes in pinnace.homes("web"))
