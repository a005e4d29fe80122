"""Clients that read and write through every api-server, and a check that what they saw is right."""

import contextlib
import dataclasses
import http.client
import itertools
import json
import math
import random
import threading
import time

from harness import TIMEOUT_SECONDS, name_of, wait_for

MAPS = "/api/v1/namespaces/history/configmaps"
REGISTERS = ["a", "b"]


@dataclasses.dataclass
class Operation:
    register: str
    writes: bool
    value: str
    began: float
    ended: float  # Infinite for a write whose outcome is unknown.


def violations(operations):
    """Why the history of one register is not linearizable, given that no two writes are alike.

    This is Gibbons and Korach's test, and trusts nothing that the server says of revisions. A value
    must be the register's from the earliest end to the latest start among its operations. No two
    such spans may overlap, and every other value must fit somewhere outside them.
    """
    groups = {}
    for each in operations:
        groups.setdefault(each.value, []).append(each)
    spans, moments = [], []
    for value, group in groups.items():
        earliest_end, latest_start = min(o.ended for o in group), max(o.began for o in group)
        if not any(o.writes and o.began <= earliest_end for o in group):
            yield f"{value} was read before it was written"
        if earliest_end < latest_start:
            spans.append((earliest_end, latest_start, value))
        else:
            moments.append((latest_start, earliest_end, value))
    spans.sort()
    for before, after in itertools.pairwise(spans):
        if after[0] < before[1]:
            yield f"{before[2]} and {after[2]} were both current"
    for (start, end, value), span in itertools.product(moments, spans):
        if span[0] < start and end < span[1]:
            yield f"{span[2]} was read after {value} had replaced it"


def config_map(name, value):
    return {"metadata": {"name": name}, "data": {"value": value}}


class History:
    """Runs the clients for the length of a `with` block. Each client uses one address."""

    def __init__(self, cluster, addresses):
        self.cluster, self.addresses = cluster, addresses
        self.tls, self.headers = cluster.tls(), {"Authorization": f"Bearer {cluster.token()}"}
        self.operations, self.created, self.watched, self.errors = [], [], [], []
        self.stopping = threading.Event()

    def __enter__(self):
        namespace = {"metadata": {"name": "history"}}
        created = self.cluster.request("POST", "/api/v1/namespaces", namespace).json()
        self.revision = created["metadata"]["resourceVersion"]
        for register in REGISTERS:
            assert self.cluster.request("POST", MAPS, config_map(register, "0")).code == 201
            self.operations.append(Operation(register, True, "0", 0, time.monotonic()))
        clients = enumerate(self.addresses * 2)
        self.threads = [threading.Thread(target=self.work, args=each) for each in clients]
        self.threads.append(threading.Thread(target=self.watch))
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        for thread in self.threads:
            thread.join(TIMEOUT_SECONDS)

    def connect(self, address, timeout):
        return http.client.HTTPSConnection(address, context=self.tls, timeout=timeout)

    def call(self, connection, method, path, body=None):
        """The reply, or None after any failure."""
        try:
            headers = self.headers | {"Content-Type": "application/json"}
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            reply = json.loads(response.read())
            return reply if response.status < 300 else None
        except (OSError, http.client.HTTPException):
            connection.close()
            return None

    def work(self, number, address):
        chance = random.Random(number)
        with contextlib.closing(self.connect(address, 1)) as connection:
            for turn in itertools.count():
                if self.stopping.wait(chance.uniform(0, 0.05)):
                    return
                register, value = chance.choice(REGISTERS), f"{number}-{turn}"
                path, began = f"{MAPS}/{register}", time.monotonic()
                # Each address's second client only reads, so a stale server is always being read.
                if number >= len(self.addresses) or turn % 3 == 0:
                    if reply := self.call(connection, "GET", path):
                        read = reply["data"]["value"]
                        self.record(register, False, read, began, time.monotonic())
                elif turn % 3 == 1:
                    reply = self.call(connection, "PUT", path, config_map(register, value))
                    ended = time.monotonic() if reply else math.inf
                    self.record(register, True, value, began, ended)
                elif self.call(connection, "POST", MAPS, config_map(f"made-{value}", value)):
                    self.created.append(f"made-{value}")

    def record(self, *fields):
        self.operations.append(Operation(*fields))

    def watch(self):
        """One watch, which resumes at the next address whenever it breaks."""
        for address in itertools.cycle(self.addresses):
            if self.stopping.wait(0.05):
                return
            failures = contextlib.suppress(OSError, http.client.HTTPException, ValueError)
            with failures, contextlib.closing(self.connect(address, 2)) as connection:
                path = f"{MAPS}?watch=true&resourceVersion={self.revision}"
                connection.request("GET", path, headers=self.headers)
                response = connection.getresponse()
                for event in map(json.loads, response if response.status == 200 else []):
                    if event["type"] == "ERROR" or self.stopping.is_set():
                        if event["object"].get("code") == 410:
                            self.errors.append(event)
                        break
                    self.revision = event["object"]["metadata"]["resourceVersion"]
                    self.watched.append(
                        (name_of(event["object"]), event["object"]["data"]["value"])
                    )

    def acknowledged(self):
        return [o for o in self.operations if o.writes and o.ended < math.inf]

    def await_write(self):
        """Waits until a write that begins after now has been acknowledged."""
        now = time.monotonic()
        wait_for(
            lambda: self.stopping.wait(0.05) or any(o.began > now for o in self.acknowledged())
        )

    def longest_pause(self, since):
        """The longest gap between acknowledged writes after `since`, in seconds."""
        ends = sorted(o.ended for o in self.acknowledged() if o.ended > since)
        return max(after - before for before, after in itertools.pairwise([since, *ends]))

    def check(self):
        """Stops the clients and checks their history. Call it in the block, with faults healed."""
        written = {(o.register, o.value) for o in self.acknowledged()}
        created = set(self.created)
        written |= {(name, name.removeprefix("made-")) for name in created}
        wait_for(
            lambda: self.stopping.wait(0.05) or bool(self.errors) or written <= set(self.watched)
        )
        self.__exit__()
        assert not self.errors, "the watch could not resume"
        assert len(self.watched) == len(set(self.watched)), "the watch repeated itself"
        assert created <= set(map(name_of, self.cluster.get("configmaps", "-n", "history")))
        for register in REGISTERS:
            assert not list(violations([o for o in self.operations if o.register == register]))
