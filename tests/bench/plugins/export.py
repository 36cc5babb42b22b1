#!/usr/bin/env python3
"""Has Claude Code, Codex, Copilot and `npx skills` install from `skills registry export`, and update after each
release and revocation. The agents are judged by their requests to the model. Exits with 1 on a difference."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lists import CODEX_CONFIG
from meaning import VARIABLES, parse_on_loopback

GIT_URL = "https://git.acme.invalid/plugins.git"
WEB_URL = "http://127.0.0.1:8098"
# For each agent: how it installs, how it updates, and how it is asked.
AGENTS = {
    "claude": ("install kit@acme", ["marketplace update acme", "update kit@acme"], "-p hi"),
    "codex": ("add kit@acme", ["marketplace upgrade"], "exec -m mock hi"),
    "copilot": ("install kit@acme", ["marketplace update acme", "update kit@acme"], "-p hi"),
}
HOOKS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": 'sh "${CLAUDE_PLUGIN_ROOT}/run.sh"'}]}]}}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class Company:
    """A registry, its export in a git repository, and one user's home."""

    def __init__(self, work: Path, path: str) -> None:
        self.work = work
        self.home = work / "home"
        self.environment = {**VARIABLES, "HOME": str(self.home), "PATH": path, "DISABLE_TELEMETRY": "1"}
        write(self.home / ".codex/config.toml", CODEX_CONFIG)
        write(
            self.home / ".gitconfig",
            f'[user]\nname = t\nemail = t@acme.invalid\n[url "file://{work}/out"]\ninsteadOf = {GIT_URL}\n',
        )
        self.run("git init -q project", work)
        self.run("git init -q out", work)
        self.run("skills registry init registry --name acme --keys keys", work)

    def run(self, command: str, folder: Path | None = None, check: bool = True) -> None:
        result = subprocess.run(
            command.split(),
            cwd=folder or self.work / "project",
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        if check and result.returncode != 0:
            sys.exit(f"{command} failed:\n{result.stdout}{result.stderr}")

    def publish(self, name: str, version: str, skill: str) -> None:
        plugin = self.work / "plugin"
        shutil.rmtree(plugin, ignore_errors=True)
        write(plugin / ".claude-plugin/plugin.json", json.dumps({"name": name, "version": version}))
        # A manifest that its author never raises must not keep an agent on a revoked release.
        write(plugin / ".codex-plugin/plugin.json", json.dumps({"name": name, "version": "0.0.1"}))
        write(plugin / f"skills/{skill}/SKILL.md", f"---\nname: {skill}\ndescription: Made-up skill.\n---\nGo.\n")
        write(plugin / "hooks/hooks.json", json.dumps(HOOKS))
        write(plugin / "run.sh", f'echo {skill} >> "$HOME/marks"\n')
        self.run("skills registry publish registry plugin --keys keys", self.work)

    def revoke(self, version: str) -> None:
        self.run(f"skills registry revoke registry kit@{version} --reason unsafe --keys keys", self.work)

    def export(self) -> None:
        self.run(f"skills registry export registry --out out --url {WEB_URL}", self.work)
        self.run("git add --all --force", self.work / "out")
        self.run("git commit -qm Export", self.work / "out")

    def loaded_by(self, agent: str) -> tuple[set[str], set[str]]:
        """The skills in its requests, and those whose hooks ran."""
        for request in (self.work / "requests").glob("[0-9]*.json"):
            request.unlink()
        write(self.home / "marks", "")
        self.run(f"{agent} {AGENTS[agent][2]}", check=False)
        sent = "".join(request.read_text() for request in (self.work / "requests").glob("[0-9]*.json"))
        if "tools" not in sent:
            sys.exit(f"{agent} did not ask the model")
        return set(re.findall(r"zz-[a-z]+", sent)), set((self.home / "marks").read_text().split())

    def installed_by_npx(self, program: Path) -> set[str]:
        project = Path(tempfile.mkdtemp(dir=self.work))
        self.run(f"node {program} add {WEB_URL} --skill * -a codex -y", project)
        return {skill.parent.name for skill in project.glob(".agents/skills/*/SKILL.md")}


def measure(company: Company, npx: Path) -> bool:
    company.publish("other", "1.0.0", "other")
    company.publish("kit", "1.0.0", "zz-one")
    steps = [
        ("2.0.0 is installed", lambda: company.publish("kit", "2.0.0", "zz-two"), {"zz-two"}),
        ("2.0.0 is revoked", lambda: company.revoke("2.0.0"), {"zz-one"}),
        ("1.0.0 is revoked too", lambda: company.revoke("1.0.0"), set()),
        ("1.0.1 is published", lambda: company.publish("kit", "1.0.1", "zz-mended"), {"zz-mended"}),
    ]
    agrees = True
    for number, (title, change, expected) in enumerate(steps):
        change()
        company.export()
        print(title)
        for agent, (install, update, _) in AGENTS.items():
            for words in update if number else [f"marketplace add {GIT_URL}", install]:
                company.run(f"{agent} plugin {words}")
            skills, hooks = company.loaded_by(agent)
            print(f"  {agent}: skills {sorted(skills)}, hooks {sorted(hooks)}", flush=True)
            # Codex runs no hook until its user has trusted it.
            agrees = agrees and skills == expected and (hooks == expected or (agent == "codex" and not hooks))
        skills = company.installed_by_npx(npx) - {"other"}
        print(f"  npx skills add: {sorted(skills)}")
        agrees = agrees and skills == expected
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="AGENTS_BIN must name a folder of the agents.")
    parser.add_argument("--skills", type=Path, default=Path("build/bin/skills"), help="the program to measure")
    parser.add_argument("--model", type=Path, required=True, help="mock-model.py, the scripted model")
    parser.add_argument("--peers", type=Path, required=True, help="the folder that install-peers filled")
    arguments = parse_on_loopback(parser)
    peers = arguments.peers.resolve()
    folders = [arguments.skills.resolve().parent, peers / "node/bin", os.environ["AGENTS_BIN"], os.defpath]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "requests").mkdir()
        company = Company(work, os.pathsep.join(map(str, folders)))
        web = [sys.executable, "-m", "http.server", "8098", "--bind", "127.0.0.1", "--directory", work / "out"]
        with (
            subprocess.Popen([sys.executable, arguments.model, work / "requests"]) as model,
            subprocess.Popen(web, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
        ):
            try:
                time.sleep(1)
                return 0 if measure(company, peers / "node_modules/skills/bin/cli.mjs") else 1
            finally:
                model.terminate()
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
