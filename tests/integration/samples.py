"""The sample output in the manual, and how it is compared with what the commands really print.

A sample is a command in a `console` block, after "$ ", with the lines below it as its output. The
output must match exactly, except that a line of only "..." stands for any number of lines.
Samples of a running cluster cannot match exactly, so they are compared through `masked`.
"""

import dataclasses
import re

from harness import ROOT

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("examples/**/*.md")),
]
# Blocks in these languages hold what the reader types or writes. Output belongs in `console`.
INPUT_LANGUAGES = {"sh", "yaml", "cpp", "python", "proto", "cmake", "dockerfile", "mermaid"}


@dataclasses.dataclass
class Sample:
    command: str
    output: str

    def is_offline(self):
        """Whether the command needs no cluster, and so prints the same bytes every time."""
        return bool(re.match(r"pinnace (drill|plan --dump|explain -f) ", self.command))

    def matches(self, printed):
        """Whether `printed` is this sample's output."""
        output = self.output
        if not self.is_offline():
            output, printed = masked(output), masked(printed)
        pattern = "".join(
            r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + r"\n"
            for line in output.splitlines()
        )
        return bool(re.fullmatch(pattern, printed))


def blocks_of(page):
    """The language and the text of each fenced block."""
    return re.findall(r"(?ms)^ *```(\w*)\n(.*?)^ *```$", page.read_text())


def samples_of(page):
    samples = []
    for language, block in blocks_of(page):
        if language == "console":
            before_first_command, *parts = re.split(r"(?m)^\$ ", block)
            assert not before_first_command, f"{page}: this output has no command:\n{block}"
            samples += [Sample(*part.split("\n", 1)) for part in parts]
    return samples


def masked(text):
    """Hides what differs between runs: ages, the random ends of pods' names, and the widths of
    columns. Rows of pods are sorted, because their order follows from the random names.
    """
    text = re.sub(r"\b\d+s\b", "AGE", text)
    text = re.sub(r"\bdb-[a-z0-9]{5}\b", "db-RANDOM", text)
    text = re.sub(r"(?<=\S) +", " ", text)
    return re.sub(r"(?m)(^db-RANDOM .*\n)+", lambda rows: sorted_lines(rows[0]), text)


def sorted_lines(text):
    return "".join(sorted(text.splitlines(keepends=True)))
