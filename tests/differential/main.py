"""Plays random sequences of users' operations on Kubernetes and on Pinnace, and compares them.

Exits with 1 if they differ in a way that docs/compatibility.md does not list.
"""

import argparse
import re
import signal
import sys

import recording
import report
import stage
from clusters import ROOT
from generator import generate
from operations import Sequence
from rules import MANUAL, unlisted_rules
from verdict import Result, judge

RESULTS_TO_RETRY = (Result.DIFFERENT, Result.RACY)


def seed_range(text: str) -> range:
    found = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    seeds = range(int(found[1]), int(found[2] or found[1]) + 1) if found else None
    if not seeds:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a seed nor a range such as 1-50")
    return seeds


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "seeds", nargs="*", type=seed_range, help="such as 7 or 1-50; default 1-500"
    )
    parser.add_argument("--pinnace", default=str(ROOT / "build/bin/pinnace"))
    parser.add_argument("--parallel", type=int, default=250, help="sequences played at once")
    parser.add_argument(
        "--tries", type=int, default=6, help="times that Kubernetes plays a sequence that differs"
    )
    parser.add_argument("--afresh", action="store_true", help="drop Kubernetes' cached recordings")
    arguments = parser.parse_args()
    if arguments.parallel < 1 or arguments.tries < 1:
        parser.error("--parallel and --tries must be at least 1")
    return arguments


def record_kubernetes(sequences: list[Sequence], times: int, parallel: int) -> None:
    """Plays once more each sequence that has fewer recordings than `times`."""
    lacking = [each for each in sequences if len(recording.files_of(each)) < times]
    for sequence, played in stage.play(None, lacking, parallel):
        recording.save(sequence, played)


def main() -> int:
    arguments = parse_arguments()
    for rule in unlisted_rules():
        sys.exit(f'The rule "{rule.name}" quotes "{rule.quotation}", which is not in {MANUAL}.')
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the cluster is stopped.
    seeds = sorted({seed for each in arguments.seeds or [range(1, 501)] for seed in each})
    sequences = [generate(seed) for seed in seeds]
    if arguments.afresh:
        for sequence in sequences:
            recording.forget(sequence)

    played = stage.play(arguments.pinnace, sequences, arguments.parallel)
    pinnace = {sequence.seed: each for sequence, each in played}
    verdicts = {}
    to_retry = sequences
    for times in range(1, arguments.tries + 1):
        record_kubernetes(to_retry, times, arguments.parallel)
        for each in to_retry:
            verdicts[each.seed] = judge(each, recording.load(each), pinnace[each.seed])
        to_retry = [each for each in to_retry if verdicts[each.seed].result in RESULTS_TO_RETRY]

    failed = [each for each in sequences if verdicts[each.seed].result == Result.DIFFERENT]
    for sequence in failed:
        report.print_difference(sequence, verdicts[sequence.seed])
    report.print_summary(sequences, verdicts)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
