"""Runs and times commands in a scratch home and project."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

Command = list[str]
AGENTS = ["-a", "claude-code", "codex"]
DESTINATIONS = [".claude/skills", ".agents/skills"]


class Failure(Exception):
    """A command did not do its job. The text is short enough for a table's cell."""

    def __init__(self, text: str, details: str = "") -> None:
        super().__init__(text)
        self.details = details


class OutOfTime(Failure):
    """A command was stopped at the time limit."""


class Cost(NamedTuple):
    milliseconds: float
    megabytes: float  # The peak of the largest process, git included.


def stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


class Machine:
    """An empty home and an empty git repository."""

    def __init__(self, parent: Path, limit: float) -> None:
        self.limit = limit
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
            "GH_NO_UPDATE_NOTIFIER": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        self.run(["git", "init", "--quiet"])

    def run(self, command: Command, codes: tuple[int, ...] = (0,)) -> float:
        """Milliseconds from start to exit."""
        with open(self.root / "output", "w") as output:
            start = time.perf_counter()
            process = subprocess.Popen(
                command,
                cwd=self.project,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            # wait(timeout) polls, which would round the times up.
            timer = threading.Timer(self.limit, stop, [process])
            timer.start()
            try:
                code = process.wait()
                elapsed = time.perf_counter() - start
            finally:
                timer.cancel()
                if process.returncode is None:
                    stop(process)
        if code not in codes:
            details = f"{' '.join(command)[:300]}\n{self.output()[-2000:]}"
            if elapsed >= self.limit:
                raise OutOfTime(f"over {self.limit:g} s", details)
            raise Failure(f"exit {code}", details)
        return elapsed * 1000

    def cost(self, command: Command, codes: tuple[int, ...] = (0,)) -> Cost:
        """GNU time adds about a millisecond, but a direct child would inherit Python's peak memory."""
        report = self.root / "peak"
        milliseconds = self.run(["time", "--quiet", "--format=%M", f"--output={report}", *command], codes)
        return Cost(milliseconds, int(report.read_text()) * 1024 / 1e6)

    def output(self) -> str:
        """Of the last command."""
        return (self.root / "output").read_text(errors="replace")

    def require_installed(self, count: int) -> None:
        for destination in DESTINATIONS:
            found = len(list((self.project / destination).glob("*/SKILL.md")))
            if found != count:
                raise Failure("wrong result", f"{destination} holds {found} skills, not {count}")
