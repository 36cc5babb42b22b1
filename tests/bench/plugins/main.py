#!/usr/bin/env python3
"""Installs every local plugin of some marketplaces into one scratch home, and asks six real agents what
arrived. Exits with 1 if a plugin is refused or not whole, or if an agent lacks a part that no plan named."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

KINDS = {"skill": "skill", "command": "command", "agent": "subagent"}


class Agent(NamedTuple):
    key: str
    program: str
    title: str
    lists_commands_as: str = "command"
    built_in: str = ""  # A skill that its lister always leaves out.


CLAUDE = Agent("claude-code", "claude", "Claude Code")
OTHERS = [
    Agent("codex", "codex", "Codex", "skill"),
    Agent("github-copilot", "copilot", "GitHub Copilot", "skill"),
    Agent("gemini-cli", "gemini", "Gemini CLI", built_in="skill-creator"),
    Agent("opencode", "opencode", "OpenCode"),
    Agent("cline", "cline", "Cline"),
]


class Row(NamedTuple):
    """One line of an agent's answer. A hook's name is its event and its plugin."""

    kind: str
    name: str


class Part(NamedTuple):
    kind: str
    row: Row  # As Claude Code lists it from the intact folder.
    names: list[str]  # Its file's or folder's, and the one that it gives itself.


@dataclass
class Plugin:
    entry: dict[str, Any]
    marketplace: str
    folder: Path
    parts: list[Part] = field(default_factory=list)
    plan: str = ""

    @property
    def manifest(self) -> Path:
        return self.folder / ".claude-plugin/plugin.json"

    @property
    def name(self) -> str:
        return str((json.loads(self.manifest.read_text()) if self.manifest.exists() else self.entry)["name"])

    def identify(self, row: Row) -> Part:
        """Claude Code lists a workflow as a command, and a command that the model may call as a skill."""
        name = row.name.removeprefix(self.name + ":")
        for file in sorted(self.folder.rglob("*.md"), key=lambda each: each.name != "SKILL.md"):
            top = file.relative_to(self.folder).parts[0]
            kind = "skill" if file.name == "SKILL.md" else {"commands": "command", "agents": "agent"}.get(top)
            declared = re.search(r"^name: *[\"']?(.*?)[\"']?$", file.read_text(errors="replace")[:2000], re.M)
            names = [file.parent.name if kind == "skill" else file.stem, *(declared.groups() if declared else ())]
            if kind and name in names and (kind == "agent") == (row.kind == "agent"):
                return Part(kind, row, names)
        return Part("agent" if row.kind == "agent" else "workflow", row, [name])


class Home:
    def __init__(self, root: Path, listers: Path) -> None:
        self.listers = listers
        self.folder = root / "home"
        self.project = root / "project"
        self.folder.mkdir(parents=True)
        self.project.mkdir()

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["unshare", "--map-root-user", "--net", *command],
            cwd=self.project,
            env={"PATH": os.environ["PATH"], "HOME": str(self.folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def ask(self, agent: Agent) -> Counter[Row]:
        script = self.listers / f"oracle-parts-{agent.program}.sh"
        answer = subprocess.check_output([script, self.project, self.folder], text=True)
        return Counter(Row(*line.split(" ", 1)) for line in answer.splitlines())


def read_marketplace(folder: Path) -> list[Plugin]:
    manifest = json.loads((folder / ".claude-plugin/marketplace.json").read_text())
    local = [entry for entry in manifest["plugins"] if isinstance(entry["source"], str)]
    return [Plugin(entry, manifest["name"], folder / entry["source"]) for entry in local]


def learn_parts(plugins: list[Plugin], home: Home) -> list[Plugin]:
    """Gives Claude Code the folders as they are published. Returns the plugins that it loads."""
    for plugin in plugins:
        copy = home.folder / ".claude/skills" / plugin.name
        shutil.copytree(plugin.folder, copy, ignore=shutil.ignore_patterns(".git"))
        if not plugin.manifest.exists():
            (copy / ".claude-plugin").mkdir(exist_ok=True)
            (copy / ".claude-plugin/plugin.json").write_text(json.dumps(plugin.entry))
    rows = home.ask(CLAUDE)
    for plugin in plugins:
        for row in rows.elements():
            if row.kind in KINDS and row.name.startswith(plugin.name + ":"):
                plugin.parts.append(plugin.identify(row))
            elif row.kind == "hook" and re.split("[ @]", row.name)[1] == plugin.name:
                plugin.parts.append(Part("hook", row, []))
    return [plugin for plugin in plugins if Row("plugin", plugin.name + "@skills-dir") in rows]


def install(plugin: Plugin, program: str, home: Home) -> bool:
    add = [program, "add", f"{plugin.entry['name']}@{plugin.marketplace}", "-g", "-y", "--hooks", "--verbose"]
    add += ["-a", CLAUDE.key]
    result = home.run(*add, *(agent.key for agent in OTHERS))
    server = re.search(r"--mcp ([\w.-]+)", result.stdout)
    if result.returncode != 0 and server:
        # It has only a server. Codex and Cline would start that when they are asked for their parts.
        result = home.run(*add, "--mcp", server[1])
    plugin.plan = result.stdout
    return result.returncode == 0


def take(listed: Counter[Row], plugin: Plugin, part: Part, agent: Agent) -> bool:
    """Each listed name counts for one part only, so a clash shows as a missing part."""
    spellings = [f"{plugin.name}{separator}{name}" for separator in ":-" for name in part.names] + part.names
    spellings += [re.sub("[^a-z0-9_]+", "-", name.lower()) for name in spellings]
    if agent == CLAUDE:
        rows = [part.row, *(Row(kind, name) for kind in (part.row.kind, part.kind) for name in spellings)]
    else:
        rows = [Row(agent.lists_commands_as if part.kind == "command" else part.kind, name) for name in spellings]
    row = next((row for row in rows if listed[row] > 0), None)
    if row:
        listed[row] -= 1
    return row is not None


def is_named_in_plan(plugin: Plugin, part: Part, agent: Agent) -> bool:
    plan = re.sub(r"\n {4}(?=\S)", " ", plugin.plan)
    lacks = " ".join(re.findall(rf"^.*{agent.title}.* do(?:es)? not get (.*)$", plan, re.M))
    if part.kind == "workflow":
        return "workflows" in lacks
    return any(re.search(rf"{KINDS[part.kind]} /?{re.escape(name)}[, ]", lacks) for name in part.names)


def judge(agent: Agent, plugins: list[Plugin], home: Home, faults: list[str]) -> list[str]:
    """Returns the agent's row of the table."""
    listed = home.ask(agent)
    faults += [f"{agent.title} lists {row} twice" for row, count in listed.items() if count > 1 and row.kind in KINDS]
    found: Counter[str] = Counter()
    for plugin in plugins:
        for part in plugin.parts:
            if part.kind == "hook" and agent != CLAUDE:
                continue
            if take(listed, plugin, part, agent):
                found[part.kind] += 1
            elif agent != CLAUDE and is_named_in_plan(plugin, part, agent):
                found["named"] += 1
            elif agent.built_in in part.names:
                print(f"Not counted for {agent.title}, which has one of that name built in: {part.row.name}")
            else:
                found["unnamed"] += 1
                faults.append(f"{agent.title} lacks the {part.kind} {part.row.name}, and no plan said so")
    return [agent.title, *(str(found[key]) for key in [*KINDS, "named", "unnamed"])]


def measure(arguments: argparse.Namespace, work: Path) -> list[str]:
    plugins = [plugin for folder in arguments.marketplaces for plugin in read_marketplace(folder.resolve())]
    loaded = learn_parts(plugins, Home(work / "intact", arguments.listers.resolve()))
    home = Home(work / "installed", arguments.listers.resolve())
    program = str(arguments.skills.resolve())
    for folder in arguments.marketplaces:
        home.run(program, "marketplace", "add", folder.resolve().as_uri(), "-y").check_returncode()
    refused = [plugin for plugin in plugins if not install(plugin, program, home)]
    (work / "plans.txt").write_text("\n".join(plugin.plan for plugin in plugins))

    faults = [f"{plugin.name} was refused:\n{plugin.plan}" for plugin in refused]
    totals = Counter(part.kind for plugin in loaded for part in plugin.parts)
    table = [
        ["Agent", "Skills", "Commands", "Subagents", "Missing, named in a plan", "Missing, not named"],
        ["---"] + ["---:"] * 5,
        ["Claude Code, from the intact folders", *(str(totals[kind]) for kind in KINDS), "", ""],
        *(judge(agent, loaded, home, faults) for agent in [CLAUDE, *OTHERS]),
    ]
    print(f"Of {len(plugins)} plugins, skills installs {len(plugins) - len(refused)}.")
    print(f"Claude Code loads {len(loaded)} from the intact folders, with {totals['hook']} hooks.")
    print("It does not load:", ", ".join(plugin.name for plugin in plugins if plugin not in loaded) or "none", "\n")
    print("\n".join(f"| {' | '.join(row)} |" for row in table))
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="AGENTS_BIN must name a folder of the agents.")
    parser.add_argument("marketplaces", nargs="+", type=Path, help="clones of git marketplaces")
    parser.add_argument("--skills", type=Path, default=Path("build/bin/skills"), help="the program to measure")
    parser.add_argument("--listers", type=Path, required=True, help="the folder of the oracle-parts-AGENT.sh scripts")
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the homes and the plans")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        faults = measure(arguments, (arguments.keep or Path(scratch)).resolve())
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
