"""Every sample output in the manual is what its command prints. samples.py has the rules."""

import re
import time

import pytest
from harness import ROOT, TIMEOUT_SECONDS, Cluster
from samples import INPUT_LANGUAGES, PAGES, Sample, blocks_of, samples_of

# This page's blocks are diagrams, so they are not checked.
ARCHITECTURE = ROOT / "docs/architecture.md"


def name_of(page):
    return str(page.relative_to(ROOT))


def check(cluster, sample):
    """Where the page tells its reader to sleep, this repeats the command until it matches."""
    command, sleeps = re.subn(r"^sleep \d+; ", "", sample.command)
    deadline = time.monotonic() + (TIMEOUT_SECONDS if sleeps else 0)
    while True:
        printed = cluster.execute("bash", "-c", f"exec 2>&1; {command}").stdout
        if sample.matches(printed):
            return
        assert time.monotonic() < deadline, f"`{command}` now prints:\n{printed}"


@pytest.mark.parametrize("page", [page for page in PAGES if samples_of(page)], ids=name_of)
def test_the_samples_are_what_their_commands_print(page, new_cluster, tmp_path):
    samples = samples_of(page)
    is_offline = all(sample.is_offline() for sample in samples)
    cluster = Cluster(tmp_path / "never-started") if is_offline else new_cluster()
    for sample in samples:
        check(cluster, sample)


def test_no_page_has_a_block_that_could_be_unchecked_output():
    unchecked = [
        f"{name_of(page)}: {block.splitlines()[0]}"
        for page in PAGES
        for language, block in blocks_of(page)
        if page != ARCHITECTURE
        if language != "console" and (language not in INPUT_LANGUAGES or block.startswith("$ "))
    ]
    assert not unchecked, "mark input with its language, and put output in a `console` block"


@pytest.mark.parametrize(
    ("command", "output", "printed", "is_match"),
    [
        ("pinnace drill a.yaml", "ok after 5s\n", "ok after 5s\n", True),
        ("pinnace drill a.yaml", "ok after 5s\n", "ok after 6s\n", False),
        ("pinnace drill a.yaml", "a\n", "a\nb\n", False),
        ("pinnace drill a.yaml", "a\n  ...\nd\n", "a\nb\nc\nd\n", True),
        ("pinnace drill a.yaml", "a\n  ...\nd\n", "a\nb\nc\n", False),
        ("pinnace get pods", "db-9q45n  Running  1s\n", "db-kr6qb   Running   12s\n", True),
        ("pinnace get pods", "db-9q45n  Running  1s\n", "db-9q45n  Pending  1s\n", False),
    ],
)
def test_only_what_the_rules_allow_may_differ(command, output, printed, is_match):
    assert Sample(command, output).matches(printed) == is_match
