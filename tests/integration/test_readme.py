import re
import subprocess

import readme
from harness import ROOT
from samples import blocks_of


def test_the_tour_works_as_written(cluster):
    script = readme.script_of("A tour", "Break it on purpose", "With kubectl")
    done = subprocess.run(
        ["bash", "-c", script], cwd=ROOT, env=cluster.environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    readme.check_tour(done.stdout)


def test_every_link_of_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}

    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page}: {path}"
            assert not anchor or anchor in anchors(target), f"{page}: {path}#{anchor}"


def test_the_walk_throughs_commands_work_where_they_need_no_containers(cluster):
    blocks = blocks_of(ROOT / "docs/your-application.md")
    lines = [line for language, block in blocks if language == "sh" for line in block.splitlines()]
    commands = [line for line in lines if re.match(r"kubectl (?!logs)|pinnace node ", line)]
    assert commands
    done = cluster.execute("bash", "-e", "-c", "\n".join(commands))
    assert done.returncode == 0, done.stdout + done.stderr
