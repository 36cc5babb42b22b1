"""Times skills and `npx skills` in turns on the same jobs, and prints the medians as a Markdown table."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import workloads

Command = list[str]
DESTINATIONS = [".claude/skills", ".agents/skills"]


@dataclass
class Side:
    """One tool's part in a job: `setup` runs once and untimed, and then `command` is timed."""

    command: Command
    setup: list[Command]


@dataclass
class Job:
    name: str
    ours: Side
    theirs: Side | None
    target: str
    skills: int
    fresh: bool  # Each run starts from an empty home and project.


class Machine:
    """An empty home and an empty git repository."""

    def __init__(self, parent: Path, setup: list[Command]) -> None:
        self.root = Path(tempfile.mkdtemp(dir=parent))
        self.project = self.root / "project"
        for name in ("project", "home", "tmp"):
            (self.root / name).mkdir()
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.root / "home"),
            "TMPDIR": str(self.root / "tmp"),
            "DO_NOT_TRACK": "1",
            "DISABLE_TELEMETRY": "1",
        }
        for command in [["git", "init", "--quiet"], *setup]:
            self.run(command)

    def run(self, command: Command) -> float:
        """Milliseconds from start to exit."""
        with open(self.root / "output", "w+") as output:
            start = time.perf_counter()
            code = subprocess.call(
                command, cwd=self.project, env=self.environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            elapsed = time.perf_counter() - start
            if code != 0:
                output.seek(0)
                raise SystemExit(f"{command} exited {code}:\n{output.read()[-2000:]}")
        return elapsed * 1000

    def require_installed(self, count: int) -> None:
        for destination in DESTINATIONS:
            found = len(list((self.project / destination).glob("*/SKILL.md")))
            if found != count:
                raise SystemExit(f"{destination} holds {found} skills, not {count}")


def peak_megabytes(machine: Machine, command: Command) -> float:
    """Of the largest process, git included."""
    report = machine.root / "peak"
    machine.run(["time", "--format=%M", f"--output={report}", *command])
    return int(report.read_text()) * 1024 / 1e6


def measure(job: Job, work: Path, runs: int) -> str:
    sides = [job.ours] + ([job.theirs] if job.theirs else [])
    machines = [Machine(work, side.setup) for side in sides]
    peak = peak_megabytes(machines[0], job.ours.command)
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(runs):
        for index, side in enumerate(sides):
            if job.fresh:
                machines[index] = Machine(work, side.setup)
            # Otherwise our sync would also wait for what the other tool left unwritten.
            os.sync()
            times[index].append(machines[index].run(side.command))
            machines[index].require_installed(job.skills)
    ours = statistics.median(times[0])
    comparison = "| | "
    if job.theirs:
        theirs = statistics.median(times[1])
        comparison = f"| {theirs:.1f} ms | {theirs / ours:.2f}× "
    return f"| {job.name} | {ours:.1f} ms {comparison}| {job.target} | {peak:.0f} MB |"


def define_jobs(ours: Command, peer: Command, collection: Path, work: Path) -> list[Job]:
    small = str(workloads.write_small_family(work / "small"))
    large = str(workloads.write_large_plugin(work / "large", 200))
    remote = workloads.publish_remote(collection, work / "remote.git")
    count = len(list(collection.rglob("SKILL.md")))

    def add(tool: Command, source: str) -> Command:
        return [*tool, "add", source, "-a", "claude-code", "codex", "--copy", "-y"]

    def adding(name: str, source: str, target: str, skills: int) -> Job:
        return Job(name, Side(add(ours, source), []), Side(add(peer, source), []), target, skills, fresh=True)

    def installed(tool: Command, *arguments: str) -> Side:
        return Side([*tool, *arguments], [add(tool, remote)])

    # git only trusts its index for files that are older than it, so the files age before the commit.
    commit = [["sleep", "1"], ["git", "add", "--all"], ["git", "-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-qm", "."]]
    status = Side(["git", "status", "--short"], [add(ours, remote), *commit])
    return [
        adding("Add 4 skills from a folder", small, "10×", 4),
        adding(f"Add {count} skills from a folder", str(collection), "10×", count),
        adding(f"Add {count} skills from a git remote", remote, "5×", count),
        Job("`list --json`", installed(ours, "list", "--json"), installed(peer, "list", "--json"), "20×", count, False),
        Job("`update`, nothing new", installed(ours, "update", "-y"), installed(peer, "update", "-y"), "20×", count, False),
        Job("`install --frozen` against `git status`", installed(ours, "install", "--frozen"), status, "0.33×", count, False),
        Job("`verify` against `git status`", installed(ours, "verify"), status, "0.33×", count, False),
        Job("Add a 200 MB plugin", Side(add(ours, large), []), None, "40 MB", 1, fresh=True),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", required=True, help="our program")
    parser.add_argument("--peer", required=True, nargs=2, metavar=("NODE", "SCRIPT"))
    parser.add_argument("--collection", required=True, type=Path, help="a folder or a tar.gz of many skills")
    parser.add_argument("--work", required=True, type=Path, help="a folder on the disk to measure")
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--only", default="", help="run the jobs whose name holds this text")
    options = parser.parse_args()

    work = Path(tempfile.mkdtemp(dir=options.work))
    try:
        collection: Path = options.collection.resolve()
        if collection.is_file():
            collection = workloads.unpack_collection(collection, work / "collection")
        print("| Job | skills | Compared with | Speed-up | Target | Peak memory |\n|---|---|---|---|---|---|")
        for job in define_jobs([options.skills], options.peer, collection, work):
            if options.only in job.name:
                print(measure(job, work, options.runs if job.theirs else 1), flush=True)
    finally:
        shutil.rmtree(work)


if __name__ == "__main__":
    main()
