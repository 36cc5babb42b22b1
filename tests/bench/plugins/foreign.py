#!/usr/bin/env python3
"""Installs each plugin of some repositories, in any agent's format, for each agent in a project of its own. It
finds the parts by their files alone, and exits with 1 if one did not arrive and the plan did not name it."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# Where each agent looks in a project.
PLACES = {
    "claude-code": [".claude", ".mcp.json"],
    "codex": [".agents/skills", ".codex", "AGENTS.md"],
    "cursor": [".agents/skills", ".cursor"],
    "gemini-cli": [".agents/skills", ".gemini", "GEMINI.md"],
    "github-copilot": [".agents/skills", ".github", ".claude/rules", ".mcp.json"],
    "opencode": [".agents/skills", ".opencode", "opencode.json", "AGENTS.md"],
}
MANIFESTS = ["plugin.json", "gemini-extension.json", "apm.yml"]
FOLDERS = {"commands": "command", "prompts": "command", "agents": "subagent", "rules": "rule", "instructions": "rule"}


class Part(NamedTuple):
    kind: str
    name: str
    sign: str  # Words that any copy of it holds.
    file: Path


def words_of(text: str) -> str:
    return " ".join(re.findall("[A-Za-z]+", re.sub(r"\\[nrt]", " ", text)))


def sign_of(file: Path) -> str:
    """The longest plain phrase of the body, which no conversion has a reason to change."""
    body = re.sub(r"(?s)\A---.*?\n---", "", file.read_text(errors="replace"))
    return words_of(max(re.findall("(?<= )[A-Za-z ]+(?= )", body), key=len, default=""))


def plugins_in(repository: Path) -> list[Path]:
    folders = {file.parent for name in MANIFESTS for file in repository.rglob(name)}
    roots = {folder.parent if re.fullmatch(r"\..*plugin", folder.name) else folder for folder in folders}
    return sorted(root for root in roots if not {"tests", "test", "templates"} & set(root.relative_to(repository).parts))


def parts_of(root: Path) -> Iterator[Part]:
    for base in root, root / ".apm", root / "com.github.copilot":
        for file in [*base.glob("SKILL.md"), *base.glob("skills/*/SKILL.md")]:
            yield Part("skill", file.parent.name, sign_of(file), file)
        for folder, kind in FOLDERS.items():
            for file in (base / folder).rglob("*"):
                if file.suffix not in (".md", ".mdc", ".toml") or file.name == "README.md":
                    continue
                # A guide in a folder among the subagents is none itself.
                if kind != "subagent" or file.parent.name == folder or file.read_bytes().startswith(b"---"):
                    yield Part(kind, file.name.split(".")[0], sign_of(file), file)
    if (root / "gemini-extension.json").exists() and (root / "GEMINI.md").exists():
        yield Part("rule", "GEMINI", sign_of(root / "GEMINI.md"), root / "GEMINI.md")
    for file in [*root.glob("mcp.json"), *root.glob(".mcp.json")]:
        for name in json.loads(file.read_text()).get("mcpServers", {}):
            yield Part("server", name, words_of(name), file)
    for file in [*root.glob("hooks.json"), *root.glob("hooks/hooks.json")]:
        for event in json.loads(file.read_text()).get("hooks", {}):
            yield Part("hook", event, event, file)


def judge(root: Path, parts: list[Part], agent: str, program: Path) -> Iterator[tuple[Part, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "project"
        (project / ".git").mkdir(parents=True)
        add = [str(program), "add", str(root), "-y", "--verbose", "--layout", "plugin", "--hooks", "-a", agent]
        add += [word for part in parts if part.kind == "server" for word in ("--mcp", part.name)]
        result = subprocess.run(
            ["unshare", "--map-root-user", "--net", *add],
            cwd=project,
            env={"PATH": os.environ["PATH"], "HOME": scratch},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        files = [file for place in PLACES[agent] for file in [project / place, *(project / place).rglob("*")]]
        texts = [words_of(file.read_text(errors="replace")) for file in files if file.is_file()]
    plan = re.sub(r"\n {4}(?=\S)", " ", result.stdout)
    losses = " ".join(re.findall("(?:not get|not used|left out|more skills).*", plan))
    for part in parts:
        if result.returncode != 0:
            yield part, "refused"
        elif any(part.sign in text and (part.kind != "hook" or "skills run" in text) for text in texts):
            yield part, "arrived"
        else:
            folders = [f"not used: {folder}/" for folder in part.file.relative_to(root).parents]
            is_named = part.name in losses or any(line.strip() in folders for line in plan.splitlines())
            yield part, "named" if is_named else "lost"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, help="clones")
    parser.add_argument("--skills", type=Path, default=Path("build/bin/skills"), help="the program to measure")
    arguments = parser.parse_args()
    print("| Repository | Plugins | Parts | Arrived | Named in the plan | Refused with an error | Lost without a word |")
    print("|---|" + "---:|" * 6)
    lost = 0
    for repository in arguments.repositories:
        plugins = {root: parts for root in plugins_in(repository.resolve()) if (parts := list(parts_of(root)))}
        counts: Counter[str] = Counter()
        for root, parts in plugins.items():
            for agent in PLACES:
                for part, result in judge(root, parts, agent, arguments.skills.resolve()):
                    counts[result] += 1
                    if result in ("lost", "refused"):
                        print(f"{result}: the {part.kind} {part.name} of {root.name}, for {agent}", file=sys.stderr)
        figures = [len(plugins), sum(map(len, plugins.values()))]
        figures += [counts[key] for key in ("arrived", "named", "refused", "lost")]
        print(f"| {repository.name} | {' | '.join(map(str, figures))} |")
        lost += counts["lost"]
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main())
