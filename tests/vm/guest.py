"""A QEMU guest with no network device, driven through its guest agent."""

import base64
import contextlib
import json
import re
import shlex
import socket
import subprocess
import tarfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
IMAGES = ROOT / ".cache/guest"
TIMEOUT_SECONDS = 600  # An emulated machine is slow.
KERNEL_FLAGS = "root=/dev/vda rw console=ttyS0 quiet panic=-1 cgroup_no_v1=all mitigations=off"


def wait_for(probe, expected=True):
    """Calls `probe` until it returns `expected`, leaving the guest some CPU in between."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while (value := probe()) != expected:
        assert time.monotonic() < deadline, f"still {value!r}, not {expected!r}"
        time.sleep(2)


def commands_in(page, heading):
    """The first block of shell commands under that heading of the manual."""
    section = (ROOT / "docs" / page).read_text().partition(f"# {heading}\n")[2]
    return re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]


class Guest:
    def __init__(self, agent_socket):
        self.connection = socket.socket(socket.AF_UNIX)
        self.connection.settimeout(TIMEOUT_SECONDS)
        wait_for(lambda: self.connection.connect_ex(str(agent_socket)), 0)
        self.replies = self.connection.makefile()

    def call(self, command, arguments):
        request = {"execute": command, "arguments": arguments}
        self.connection.sendall(json.dumps(request).encode() + b"\n")
        reply = json.loads(self.replies.readline())
        assert "return" in reply, reply
        return reply["return"]

    def attempt(self, script):
        """The exit status and the output of a shell script, which stops at its first failure."""
        prelude = "exec 2>&1; set -e; cd /root; export HOME=/root PINNACE_DIR=/root/admin\n"
        words = ["120", "bash", "-c", prelude + script]
        pid = self.call("guest-exec", {"path": "timeout", "arg": words, "capture-output": True})
        while not (result := self.call("guest-exec-status", pid))["exited"]:
            time.sleep(0.5)
        return result.get("exitcode"), base64.b64decode(result.get("out-data", "")).decode().strip()

    def run(self, script):
        status, output = self.attempt(script)
        assert status == 0, f"{script}\n{output}"
        return output

    def output(self, script):
        """What a script prints, whether or not it succeeds."""
        return self.attempt(script)[1]

    def write(self, path, text):
        self.run(f"mkdir -p $(dirname {path}); printf %s {shlex.quote(text)} >{path}")


@contextlib.contextmanager
def booted(work, files):
    """A fresh guest, with `files` in /root. Its console is in console.log under `work`."""
    with tarfile.open(work / "files.tar", "w") as archive:
        for file in files:
            archive.add(file, file.name)
    command = [
        *("qemu-system-x86_64", "-accel", "tcg", "-m", "2G"),
        # The guest's clock counts its instructions, so a busy host makes no deadline pass in it.
        *("-icount", "shift=0"),
        *("-nodefaults", "-display", "none", "-nic", "none", "-no-reboot"),
        *("-kernel", IMAGES / "vmlinuz", "-initrd", IMAGES / "initrd.img"),
        *("-append", KERNEL_FLAGS),
        *("-drive", f"file={IMAGES}/root.img,format=raw,if=virtio,snapshot=on"),
        *("-drive", f"file={work}/files.tar,format=raw,if=virtio,readonly=on"),
        *("-serial", f"file:{work}/console.log"),
        *("-device", "virtio-rng", "-device", "virtio-serial"),
        *("-chardev", f"socket,id=agent,path={work}/agent.sock,server=on,wait=off"),
        *("-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0"),
    ]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as qemu:
        try:
            guest = Guest(work / "agent.sock")
            guest.run("tar -xf /dev/vdb")
            yield guest
        finally:
            qemu.kill()
