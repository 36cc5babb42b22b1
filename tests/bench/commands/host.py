"""A git host behind a mock `ssh`, which counts contacts and can delay each."""

import json
import shlex
import shutil
from pathlib import Path

import workloads
from machine import Machine
from settings import Settings

MANIFEST = ".claude-plugin/marketplace.json"
SSH = """#!/bin/sh
echo >>{contacts}
[ -z "$BENCH_DELAY" ] || sleep "$BENCH_DELAY"
for command; do :; done
cd {folder} && eval "exec $command"
"""


class Host:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.programs = folder / "bin"
        self.programs.mkdir(parents=True)
        self.log = folder / "contacts"
        self.log.touch()
        ssh = self.programs / "ssh"
        ssh.write_text(SSH.format(contacts=shlex.quote(str(self.log)), folder=shlex.quote(str(folder))))
        ssh.chmod(0o755)

    def contacts(self) -> int:
        return self.log.stat().st_size

    def visitor(self, settings: Settings, delay: float = 0) -> Machine:
        """An empty machine, each of whose contacts takes `delay` seconds more."""
        machine = Machine(settings.work, settings.limit)
        machine.environment["PATH"] = f"{self.programs}:{Path(settings.program).parent}:{machine.environment['PATH']}"
        machine.environment["BENCH_DELAY"] = str(delay or "")
        return machine


class Marketplace:
    """A checkout, served by the host."""

    def __init__(self, checkout: Path, host: Host) -> None:
        manifest = json.loads((checkout / MANIFEST).read_text())
        self.title: str = manifest["name"]
        # Claude Code takes some names only from their owners' addresses.
        self.name = f"market-{len(list(host.folder.glob('*.git')))}"
        self.url = f"git@host.invalid:{self.name}.git"
        copy = shutil.copytree(checkout, host.folder / self.name, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        (copy / MANIFEST).write_text(json.dumps(manifest | {"name": self.name}, indent=2))
        self.remote = host.folder / f"{self.name}.git"
        workloads.publish_remote(copy, self.remote)
        workloads.git(self.remote, "update-ref", "refs/releases/1", "main")
        workloads.git(self.remote, "--git-dir=.", f"--work-tree={copy}", "commit", "--allow-empty", "--message=Move on")
        workloads.git(self.remote, "update-ref", "refs/releases/2", "main")
        # The others lie on hosts that a run cannot reach.
        local = [entry for entry in manifest["plugins"] if isinstance(entry["source"], str)]
        self.files: dict[str, int] = {
            entry["name"]: sum(file.is_file() for file in (checkout / entry["source"]).rglob("*")) for entry in local
        }
        self.plugins = sorted(self.files, key=self.files.__getitem__)

    def serve(self, release: int) -> None:
        """The second release is a commit that changes no file."""
        workloads.serve(self.remote, release)

    def id_of(self, plugin: str) -> str:
        return f"{plugin}@{self.name}"
