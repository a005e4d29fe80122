"""What the tester prints."""

import collections

from operations import Sequence
from rules import RULES
from verdict import Result, Verdict

MAX_LINES = 25


def print_difference(sequence: Sequence, verdict: Verdict) -> None:
    print(f"\nSeed {sequence.seed} differs after step {verdict.steps + 1}.")
    for number, operation in enumerate(sequence.operations[: verdict.steps + 1], 1):
        print(f"  {number:2}. {operation}")
    for difference in verdict.differences[:MAX_LINES]:
        print(f"  ! {difference}")
    if len(verdict.differences) > MAX_LINES:
        print(f"  ! and {len(verdict.differences) - MAX_LINES} more fields")
    print(f"  Replay it with: make differential ARGS={sequence.seed}")


def print_summary(sequences: list[Sequence], verdicts: dict[int, Verdict]) -> None:
    steps = sum(len(each.operations) for each in sequences)
    agreed = sum(verdict.steps for verdict in verdicts.values())
    print(f"\n{agreed} of {steps} steps agreed. Of {len(sequences)} sequences:")
    for result in Result:
        seeds = sorted(seed for seed, verdict in verdicts.items() if verdict.result == result)
        listed = f": {' '.join(map(str, seeds))}" if seeds and result != Result.SAME else ""
        print(f"{len(seeds):6} {result.value}{listed}")
    uses = collections.Counter(rule for verdict in verdicts.values() for rule in verdict.rules)
    print("Sequences in which each listed difference was tolerated:")
    for rule in RULES:
        print(f'{uses[rule]:6} {rule.name} ("{rule.quotation}")')
