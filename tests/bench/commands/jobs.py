"""The jobs on which skills is compared with its peers and with the floor."""

from dataclasses import dataclass, field
from pathlib import Path

import workloads
from machine import AGENTS, DESTINATIONS, Command


@dataclass
class Side:
    """One tool's part in a job: `setup` is not timed, and the times of `commands` are added up."""

    tool: str
    commands: list[Command]
    setup: list[Command] = field(default_factory=list)
    target: str = ""


@dataclass
class Job:
    name: str
    skills: int  # How many are installed afterwards.
    fresh: bool  # Each run starts from an empty home and project.
    arguments: Command
    installed_from: str | None = None
    peers: list[Side] = field(default_factory=list)
    floors: list[Side] = field(default_factory=list)
    target: str = ""
    once: bool = False  # Too slow to repeat, and measured for its memory.

    def side(self, tool: str, program: Command, target: str = "") -> Side:
        setup = [[*program, *add(self.installed_from)]] if self.installed_from else []
        return Side(tool, [[*program, *self.arguments]], setup, target)


def add(source: str) -> Command:
    return ["add", source, *AGENTS, "--copy", "-y"]


def gh_install(source: Path) -> Side:
    """gh takes one agent at a time."""
    install = ["gh", "skill", "install", str(source), "--from-local", "--all", "--agent"]
    return Side("`gh skill install`", [[*install, agent] for agent in AGENTS[1:]])


def copy_floor(source: Path, remote: str | None = None) -> Side:
    """Copies only the skills' folders: from `source`, or from a clone of `remote`, which has the same layout."""
    origin = Path("../tmp/clone") if remote else source
    folders = [str(origin / file.parent.relative_to(source)) for file in sorted(source.rglob("SKILL.md"))]
    clone = [["git", "clone", "--quiet", "--depth=1", remote, str(origin)]] if remote else []
    copies = [["cp", "-r", *folders, destination] for destination in DESTINATIONS]
    tool = "clone, `cp -r`, `sync -f`" if remote else "`cp -r`, `sync -f`"
    return Side(tool, [*clone, *copies, ["sync", "-f", "."]], [["mkdir", "-p", *DESTINATIONS]], "1.25×")


def status_floor(install: Command) -> Side:
    # git only trusts its index for files that are older than it, so the files age before the commit.
    commit = [["sleep", "1"], ["git", "add", "--all"], ["git", *workloads.IDENTITY, "commit", "-qm", "."]]
    return Side("`git status`", [["git", "status", "--short"]], [install, *commit], "3×")


def define(program: str, npm_peer: Command, collection: Path, work: Path) -> list[Job]:
    small = workloads.write_small_plugin(work / "small")
    large = workloads.write_large_plugin(work / "large", 200)
    remote = workloads.publish_remote(collection, work / "remote.git")
    count = len(list(collection.rglob("SKILL.md")))
    install = [program, *add(remote)]

    def with_npm_peer(job: Job, target: str) -> Job:
        job.peers.insert(0, job.side("`npx skills`", npm_peer, target))
        return job

    def from_folder(source: Path, skills: int) -> Job:
        name = f"Add {skills} skills from a folder"
        return Job(name, skills, True, add(str(source)), peers=[gh_install(source)], floors=[copy_floor(source)])

    def installed(name: str, arguments: Command, *floors: Side) -> Job:
        return Job(name, count, False, arguments, installed_from=remote, floors=list(floors))

    clone = copy_floor(collection, remote)
    from_git = Job(f"Add {count} skills from a git remote", count, True, add(remote), floors=[clone])
    ls_remote = Side("`git ls-remote`", [["git", "ls-remote", remote]], [install], "2×")
    return [
        with_npm_peer(from_folder(small, 4), "10×"),
        with_npm_peer(from_folder(collection, count), "10×"),
        with_npm_peer(from_git, "5×"),
        with_npm_peer(installed("`list --json`", ["list", "--json"]), "40×"),
        with_npm_peer(installed("`update`, nothing new", ["update", "-y"], ls_remote), "20×"),
        installed("`install --frozen`", ["install", "--frozen"], status_floor(install)),
        installed("`verify`", ["verify"], status_floor(install)),
        Job("Add a 200 MB plugin", 1, True, add(str(large)), target="40 MB", once=True),
    ]
