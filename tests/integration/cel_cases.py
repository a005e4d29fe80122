#!/usr/bin/env python3
"""Puts rules and schemas to an api-server, and compares its verdicts with those recorded.

tests/data/cel/README.md describes the cases, and how to record them with this program.
"""

import argparse
import base64
import copy
import http.client
import json
import re
import secrets
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]
Verdict = str | list[Json]  # "accepted", or the causes of a 422. Other text describes a mishap.

KUBECTL = Path(__file__).resolve().parents[2] / ".cache/tools/bin/kubectl"
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
RULES = "x-kubernetes-validations"
ACCEPTED = "accepted"
BATCH, TIMEOUT = 30, 60
# A version that validates nothing. An object stored through it can break the schema of v1.
LAX_VERSION = {
    "name": "lax",
    "served": True,
    "storage": False,
    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
}


class Server:
    """The api-server of a kubeconfig's current context, reached with its bearer token."""

    def __init__(self, kubeconfig: Path) -> None:
        view = [KUBECTL, "config", "view", "--minify", "--flatten", "-o", "json"]
        config = json.loads(subprocess.check_output([*view, "--kubeconfig", kubeconfig]))
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
        self._address = urlsplit(cluster["server"]).netloc
        self._tls = ssl.create_default_context(cadata=authority)
        self._headers = {
            "Authorization": f"Bearer {user['token']}",
            "Content-Type": "application/json",
        }
        self._thread = threading.local()

    def send(self, method: str, path: str, body: Json | None = None) -> tuple[int, Json]:
        """The answer's code and body. The code is 0 if there was no answer in JSON."""
        if not hasattr(self._thread, "connection"):
            self._thread.connection = http.client.HTTPSConnection(
                self._address, context=self._tls, timeout=TIMEOUT
            )
        connection = self._thread.connection
        try:
            connection.request(method, path, body and json.dumps(body).encode(), self._headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        except (OSError, ValueError, http.client.HTTPException) as error:
            connection.close()
            return 0, {"message": repr(error)}


def verdict(answer: tuple[int, Json], prefix: str) -> Verdict:
    """Keeps the causes at or below `prefix`, which is left off, and only a rule's own words."""
    code, body = answer
    if code in (200, 201):
        return ACCEPTED
    causes = []
    for cause in body.get("details", {}).get("causes", []) if code == 422 else []:
        field = cause.get("field", "").replace("<nil>", "")
        if not field.startswith(prefix):
            continue
        kept = {"field": field.removeprefix(prefix).lstrip("."), "reason": cause.get("reason")}
        _, note, words = cause.get("message", "").rpartition("note: ")
        if note and RULES not in field:
            kept["message"] = note + words
        if kept not in causes:
            causes.append(kept)
    return sorted(causes, key=json.dumps) or f"{code}: {body.get('message')}"


class Batch:
    """One definition for several cases, each under a field of its own, or for one `root` case."""

    def __init__(self, server: Server, cases: list[Json]) -> None:
        self.server, self.cases = server, cases
        self.group = f"cel-{secrets.token_hex(4)}.example.com"
        self.name, self.url = f"probes.{self.group}", f"/apis/{self.group}/v1/probes"
        self.root = cases[0].get("root", False)

    def field(self, case: Json) -> str:
        return "" if self.root else f"case{self.cases.index(case)}"

    def define(self, dry_run: bool = False) -> Verdict:
        schemas = {
            self.field(case): case["schema"] | ({RULES: [case["rule"]]} if "rule" in case else {})
            for case in self.cases
        }
        schema = {"openAPIV3Schema": schemas.get("") or {"type": "object", "properties": schemas}}
        versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        # A second schema would change the paths of the causes that a dry run is to record.
        if not dry_run and any(case.get("ratchet") for case in self.cases):
            versions.append(LAX_VERSION)
        definition = {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": self.name},
            "spec": {
                "group": self.group,
                "scope": "Cluster",
                "names": {"kind": "Probe", "plural": "probes"},
                "versions": versions,
            },
        }
        prefix = "spec.validation.openAPIV3Schema" + ("" if self.root else ".properties[case0]")
        query = "?dryRun=All" if dry_run else ""
        return verdict(self.server.send("POST", DEFINITIONS + query, definition), prefix)

    def wait_served(self) -> None:
        deadline = time.monotonic() + TIMEOUT
        while self.server.send("GET", self.url)[0] != 200 and time.monotonic() < deadline:
            time.sleep(0.05)

    def judge(self, case: Json, trial: Json) -> Verdict:
        """Creates the trial's `object` in a dry run, or so updates its stored `old` one."""
        field, name = self.field(case), f"probe-{secrets.token_hex(4)}"

        def probe(value: Any, version: str = "v1", **metadata: str) -> Json:
            kind = {"apiVersion": f"{self.group}/{version}", "kind": "Probe"}
            content = {field: value} if field else value
            return kind | {"metadata": {"name": name} | metadata} | content

        if "old" not in trial:
            answer = self.server.send("POST", f"{self.url}?dryRun=All", probe(trial["object"]))
            return verdict(answer, field)
        version = "lax" if case.get("ratchet") else "v1"
        url = f"/apis/{self.group}/{version}/probes"
        code, old = self.server.send("POST", url, probe(trial["old"], version))
        if code != 201:
            return f"{code} for the old object: {old.get('message')}"
        new = probe(trial["object"], resourceVersion=old["metadata"]["resourceVersion"])
        return verdict(self.server.send("PUT", f"{self.url}/{name}?dryRun=All", new), field)


def observe(server: Server, cases: list[Json]) -> list[Json]:
    """The cases again, but with this server's verdicts."""
    seen = copy.deepcopy(cases)
    batches: list[Batch] = []

    def compile_alone(case: Json) -> None:
        case["definition"] = Batch(server, [case]).define(dry_run=True)
        for trial in case.get("trials", []):
            trial["verdict"] = None

    def install(members: list[Json]) -> None:
        """Rules that are affordable one by one may not be so together."""
        batches.append(batch := Batch(server, members))
        if (outcome := batch.define()) == ACCEPTED:
            return batch.wait_served()
        batches.remove(batch)
        if len(members) == 1:
            members[0]["definition"] = outcome
        else:
            install(members[::2])
            install(members[1::2])

    def judge(work: tuple[Batch, Json, Json]) -> None:
        batch, case, trial = work
        trial["verdict"] = batch.judge(case, trial)

    pool = ThreadPoolExecutor(8)
    try:
        list(pool.map(compile_alone, seen))
        usable = [case for case in seen if case["definition"] == ACCEPTED and case.get("trials")]
        nested = [case for case in usable if not case.get("root")]
        groups = [nested[start : start + BATCH] for start in range(0, len(nested), BATCH)]
        list(pool.map(install, groups + [[case] for case in usable if case.get("root")]))
        list(pool.map(judge, [(b, c, t) for b in batches for c in b.cases for t in c["trials"]]))
    finally:
        pool.shutdown(cancel_futures=True)
        for batch in batches:
            server.send("DELETE", f"{DEFINITIONS}/{batch.name}")
    return seen


def read_cases(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def differences(expected: Json, seen: Json) -> list[str]:
    if seen["definition"] != expected.get("definition"):
        return [f"definition: expected {expected.get('definition')}, got {seen['definition']}"]
    return [
        f"{json.dumps({key: want[key] for key in ('old', 'object') if key in want})}: "
        f"expected {want.get('verdict')}, got {got['verdict']}"
        for want, got in zip(expected.get("trials", []), seen.get("trials", []), strict=True)
        if want.get("verdict") != got["verdict"]
    ]


def mishaps(seen: Json) -> list[str]:
    """Answers that are no verdict, and so must not be recorded."""
    definition, trials = seen["definition"], seen.get("trials", [])
    if definition != ACCEPTED and trials:
        return [f"it has trials, but its definition got {definition}"]
    answers = [definition, *(trial["verdict"] for trial in trials)]
    return [answer for answer in answers if isinstance(answer, str) and answer != ACCEPTED]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kubeconfig", type=Path, required=True)
    parser.add_argument("--cases", type=Path, required=True)
    parser.add_argument("--only", default="", metavar="REGEX", help="of the cases' names")
    parser.add_argument("--record", action="store_true", help="write the verdicts into the file")
    arguments = parser.parse_args()

    everything = read_cases(arguments.cases)
    cases = [case for case in everything if re.search(arguments.only, case["name"])]
    if not cases:
        parser.error("no cases selected")
    failed = 0
    for case, seen in zip(cases, observe(Server(arguments.kubeconfig), cases), strict=True):
        if problems := mishaps(seen) if arguments.record else differences(case, seen):
            failed += 1
            print(f"FAIL {case['name']}: {case.get('rule', case['schema'])}", *problems, sep="\n  ")
        elif arguments.record:
            case.update(seen)
    if arguments.record:
        arguments.cases.write_text("".join(json.dumps(case) + "\n" for case in everything))
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
