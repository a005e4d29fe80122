"""Judges Pinnace's recording of a sequence against one or more of Kubernetes' recordings."""

from dataclasses import dataclass, field
from enum import Enum

from cases import Case, Rule
from operations import Operation, Sequence
from recording import Recording
from rules import RULES, next_look
from states import Difference, Outcomes, State, differences


class Result(Enum):
    SAME = "agreed at every step"
    DIVERGED = "agreed until a listed difference set the clusters on separate ways"
    RACY = "agreed until a step whose outcome varies on Kubernetes itself"
    UNSETTLED = "agreed until a step that never settled on Kubernetes"
    DIFFERENT = "showed a difference that the manual does not list"


@dataclass
class Verdict:
    result: Result
    steps: int  # How many steps agreed.
    rules: set[Rule] = field(default_factory=set)
    differences: list[Difference] = field(default_factory=list)  # In the first step that differed.


def apply_rules(
    operations: list[Operation], theirs: State, ours: State, rules: list[Rule]
) -> tuple[list[Difference], set[Rule]]:
    """The differences that none of `rules` explains, and the rules that explain the others."""
    unexplained, used = [], set()
    for difference in differences(theirs, ours):
        case = Case(difference, operations, theirs, ours)
        if rule := next((each for each in rules if each.explains(case)), None):
            used.add(rule)
        else:
            unexplained.append(difference)
    return unexplained, used


def compare_step(
    sequence: Sequence, step: int, kubernetes: Outcomes, pinnace: Outcomes
) -> tuple[list[Difference], set[Rule]]:
    operations = sequence.operations[: step + 1]
    looked = kubernetes.state(step, "looked")
    unexplained, used = apply_rules(operations, looked, pinnace.state(step, "looked"), RULES)
    if unexplained or any(rule.diverges for rule in used):
        return unexplained, used

    # Before the second look, Pinnace may be ahead of Kubernetes, but never behind it.
    ours = pinnace.state(step, "settled")
    rules = [rule for rule in RULES if not rule.diverges]
    unexplained, also_used = apply_rules(operations, kubernetes.state(step, "settled"), ours, rules)
    if unexplained:
        unexplained, also_used = apply_rules(operations, looked, ours, rules)
        also_used.add(next_look)
    return unexplained, used | also_used


def judge_one(sequence: Sequence, kubernetes: Outcomes, pinnace: Outcomes) -> Verdict:
    used: set[Rule] = set()
    for step in range(len(sequence.operations)):
        if step == len(kubernetes.recording.steps):
            return Verdict(Result.UNSETTLED, step, used)
        if step == len(pinnace.recording.steps):
            unsettled = Difference("the namespace", "", "settled", "never settled")
            return Verdict(Result.DIFFERENT, step, used, [unsettled])
        unexplained, rules = compare_step(sequence, step, kubernetes, pinnace)
        if any(rule.diverges for rule in rules):
            return Verdict(Result.DIVERGED, step, used | rules)
        if unexplained:
            return Verdict(Result.DIFFERENT, step, used, unexplained)
        used |= rules
    return Verdict(Result.SAME, len(sequence.operations), used)


def judge(sequence: Sequence, kubernetes: list[Recording], pinnace: Recording) -> Verdict:
    """The verdict against the recording that agrees longest.

    A step is racy if each field that differs is one on which Kubernetes' own recordings disagree,
    though they agreed until then.
    """
    ours = Outcomes(pinnace)
    verdicts = [(judge_one(sequence, theirs, ours), theirs) for theirs in map(Outcomes, kubernetes)]
    best, closest = max(verdicts, key=lambda pair: (pair[0].steps, -len(pair[0].differences)))
    if best.result != Result.DIFFERENT:
        return best
    varying = {
        (each.subject, each.path)
        for verdict, theirs in verdicts
        if verdict.steps == best.steps and verdict.result == Result.DIFFERENT
        for each in differences(
            closest.state(best.steps, "looked"), theirs.state(best.steps, "looked")
        )
    }
    if all((each.subject, each.path) in varying for each in best.differences):
        best.result = Result.RACY
    return best
