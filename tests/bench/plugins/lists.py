#!/usr/bin/env python3
"""Installs published skills, and compares what `skills list -a` says with the requests of real agents. Then it
trims the list of 150, and looks whether Claude Code describes all that was kept. Exits with 1 on a difference."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from meaning import MODEL, VARIABLES, parse_on_loopback

CODEX_CONFIG = f"""model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "{MODEL}"
"""


class Case(NamedTuple):
    agent: str
    model: str
    command: list[str]
    setting: str = ""  # For Codex.


CASES = [
    Case("claude-code", "claude-opus-5-6", ["claude", "-p", "hi", "--model", "claude-opus-5-6"]),
    Case("claude-code", "claude-sonnet-4-5", ["claude", "-p", "hi", "--model", "claude-sonnet-4-5"]),
    Case("codex", "gpt-5.5", ["codex", "exec", "-m", "gpt-5.5", "hi"]),
    Case("codex", "gpt-6.2-sol", ["codex", "exec", "-m", "gpt-6.2-sol", "hi"], "[features]\nomit_skill_descriptions = false\n"),
    Case("github-copilot", "", ["copilot", "-p", "hi"]),
]


def texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts(each)


def listed_in(agent: str, request: str) -> dict[str, bool]:
    """Whether each name in the request's list has a description."""
    if agent == "github-copilot":
        named = re.search(r"\(invoke by name\): (.*?)(\.\.\. and \d+ more)?\n", request)
        described = dict.fromkeys(re.findall(r"<skill>\n  <name>(.*)</name>", request), True)
        return described | dict.fromkeys(named[1].split(", ") if named else [], False)
    block = re.search(r"(?:with the Skill tool:\n\n|### Available skills\n)(.*?)(?:\n\n|\n</|\n###|$)", request, re.S)
    lines = re.findall(r"^- (\S+?)(?: \(\S+\))?(?:: (.*))?$", block[1] if block else "", re.M)
    return {name: bool(text) and not text.startswith("(file: ") for name, text in lines}


class Home:
    def __init__(self, work: Path, name: str, path: str) -> None:
        self.requests = work / "requests"
        self.home = work / name
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        (self.home / ".codex").mkdir()
        self.environment = VARIABLES | {"HOME": str(self.home), "PATH": path}
        self.run(["git", "init", "-q"])
        trusted = {"hasCompletedOnboarding": True, "projects": {str(self.project): {"hasTrustDialogAccepted": True}}}
        (self.home / ".claude.json").write_text(json.dumps(trusted))

    def run(self, command: list[str], codes: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            command, cwd=self.project, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if done.returncode not in codes:
            raise SystemExit(f"{' '.join(command[:4])} failed: {done.stderr[-2000:]}")
        return done.stdout

    def compare(self, title: str, case: Case) -> tuple[bool, bool]:
        """Prints a row. Returns whether the two agree, and whether the agent describes all that it is given."""
        (self.home / ".codex/config.toml").write_text(CODEX_CONFIG + case.setting)
        model = ["--model", case.model] if case.model else []
        rows = json.loads(self.run(["skills", "list", "-a", case.agent, "--json", *model]))
        ours = {row["name"]: row["listing"] != "named" for row in rows if row["listing"] not in ("dropped", "unlisted")}
        for file in self.requests.glob("0*.json"):
            file.unlink()
        self.run(case.command)
        request = max(("\n".join(texts(json.loads(file.read_text()))) for file in self.requests.glob("0*.json")), key=len)
        names = {row["name"] for row in rows}
        real = {name: described for name, described in listed_in(case.agent, request).items() if name in names}
        wrong = sorted(name for name in names if ours.get(name) != real.get(name))
        agent = f"{case.agent} {case.model}{', with descriptions' if case.setting else ''}".strip()
        counts = [sum(real.values()), len(real) - sum(real.values()), sum(row["status"] == "loaded" for row in rows) - len(real)]
        print(f"| {title} | {agent} | {' | '.join(map(str, counts))} | {len(wrong)} {' '.join(wrong[:5])}".strip() + " |", flush=True)
        return not wrong, counts[1:] == [0, 0]


def gather(corpus: Path) -> list[tuple[str, bytes]]:
    """The SKILL.md files that are named as their folders, in a fixed random order."""
    skills: dict[str, bytes] = {}
    for archive in sorted(corpus.glob("*.tar.gz")):
        with tarfile.open(archive) as packed:
            for member in packed:
                file = packed.extractfile(member) if member.isfile() and member.name.endswith("/SKILL.md") else None
                text = file.read() if file else b""
                name = Path(member.name).parent.name
                if re.search(rb"^name: ['\"]?%s['\"]?\s*$" % re.escape(name.encode()), text, re.M):
                    skills.setdefault(name, text)
    return random.Random(1).sample(sorted(skills.items()), len(skills))


def measure(work: Path, path: str, skills: list[tuple[str, bytes]], agents: list[str]) -> bool:
    print("| Skills | Agent | Described | Only named | Dropped | Differences from `list -a` |\n" + "|---" * 6 + "|")
    results = []
    for count in (50, 150, 400):
        home = Home(work, str(count), path)
        for name, text in skills[:count]:
            (home.project / "source" / name).mkdir(parents=True)
            (home.project / "source" / name / "SKILL.md").write_bytes(text)
        home.run(["skills", "add", "./source", "-y", "--force", "-a", "claude-code", "codex"])
        results += [home.compare(str(count), case)[0] for case in CASES if case.agent in (agents or [case.agent])]
        if count == 150:
            home.run(["skills", "usage", "--trim", "-y", "-a", "claude-code"])
            results += home.compare("150, trimmed", CASES[0])
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="AGENTS_BIN must name a folder of the agents.")
    parser.add_argument("agents", nargs="*", help="only these, such as codex")
    parser.add_argument("--skills", type=Path, default=Path("build/bin/skills"), help="the program to measure")
    parser.add_argument("--model", type=Path, required=True, help="mock-model.py, the scripted model")
    parser.add_argument("--corpus", type=Path, required=True, help="a folder of repositories as .tar.gz")
    arguments = parse_on_loopback(parser)
    path = os.pathsep.join([str(arguments.skills.resolve().parent), os.environ["AGENTS_BIN"], os.defpath])
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "requests").mkdir()
        with subprocess.Popen([sys.executable, arguments.model, work / "requests"]) as model:
            try:
                time.sleep(1)
                return 0 if measure(work, path, gather(arguments.corpus), arguments.agents) else 1
            finally:
                model.terminate()


if __name__ == "__main__":
    sys.exit(main())
