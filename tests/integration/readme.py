"""The commands of the README, as scripts."""

import re

from harness import ROOT


def script_of(*headings):
    """A script of the commands under `headings`. In a console block, commands follow "$ "."""
    readme = (ROOT / "README.md").read_text()
    lines = ["set -euo pipefail"]
    for heading in headings:
        section = readme.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
        blocks = re.findall(r"```(sh|console)\n(.*?)```", section, re.DOTALL)
        assert blocks, heading
        for language, block in blocks:
            lines += block.splitlines() if language == "sh" else re.findall(r"(?m)^\$ (.*)", block)
    return "\n".join(lines)


def check_tour(output):
    """Checks the output of the sections "A tour" and "Break it on purpose"."""
    assert "fits 0 of 3 nodes" in output
    assert "anti-affinity forbids a pod with app=db on the node" in output
    assert re.search(r"Terminating .* node-1 ", output)
    assert re.search(r"Running .* node-5 ", output)
    assert "zone-loss passed in 100 of 100 runs" in output
    assert "crash-in-rollout passed" in output
