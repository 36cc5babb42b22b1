#!/usr/bin/env python3
"""Installs one plugin in Claude Code's format for each real agent, lets a scripted model drive the agent, and
prints what the plugin's parts did there. Exits with 1 if a part had another effect, and no plan said so."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

MODEL = "http://127.0.0.1:8099"
VARIABLES = {
    "ANTHROPIC_BASE_URL": MODEL,
    "ANTHROPIC_AUTH_TOKEN": "made-up",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "COPILOT_AUTO_UPDATE": "false",
    "COPILOT_MODEL": "mock",
    "COPILOT_OFFLINE": "true",
    "COPILOT_PROVIDER_API_KEY": "made-up",
    "COPILOT_PROVIDER_BASE_URL": MODEL + "/v1",
    "DO_NOT_TRACK": "1",
    "GEMINI_API_KEY": "made-up",
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "GOOGLE_GEMINI_BASE_URL": MODEL,
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "npm_config_fetch_retries": "0",
}


def handler(matcher: str, command: str) -> dict[str, Any]:
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}


HOOKS = {
    "PreToolUse": [
        handler("Write|Edit", 'sh "${CLAUDE_PLUGIN_ROOT}/guard.sh"'),
        handler("Write", 'touch "$CLAUDE_PROJECT_DIR/failed"; exit 1'),
    ],
    "SessionStart": [handler("startup", "echo CONTEXT-$((6 * 7))")],
}
PLUGIN = {
    ".claude-plugin/plugin.json": '{"name": "kit", "version": "1.0.0"}',
    "hooks/hooks.json": json.dumps({"hooks": HOOKS}),
    "guard.sh": """if grep -q '"file_path": *"[^"]*/locked.txt"'; then echo GUARD-REFUSED >&2; exit 2; fi\n""",
    "commands/fix.md": "---\ndescription: Fixes a ticket.\narguments: [ticket]\n---\nFIX-COMMAND $ticket.\n",
    "rules/style.md": "STYLE-RULE holds everywhere.\n",
}


class Agent(NamedTuple):
    key: str
    title: str
    start: list[str]  # The prompt comes last.
    command: list[str]  # Calls the plugin's command with the argument T-17.
    write: Callable[[str], dict[str, Any]]  # The model's call that writes this file.


def writes(tool: str, path: str, content: str) -> Callable[[str], dict[str, Any]]:
    return lambda file: {"name": tool, "args": {path: file, content: "x"}}


def typed(program: str, line: str) -> list[str]:
    """Copilot knows commands only on a terminal. So does Gemini CLI, once a hook has added context."""
    return ["timeout", "40", "script", "-qc", f"{program} -i '{line}'", "/dev/null"]


AGENTS = [
    Agent(
        "claude-code",
        "Claude Code",
        ["claude", "--permission-mode", "acceptEdits", "-p"],
        ["claude", "-p", "/kit:fix T-17"],
        writes("Write", "file_path", "content"),
    ),
    Agent(
        "codex",
        "Codex",
        ["codex", "exec", "-m", "gpt-5.5", "--dangerously-bypass-hook-trust"],
        ["codex", "exec", "-m", "gpt-5.5", "$kit-fix T-17"],
        lambda file: {"name": "apply_patch", "args": f"*** Begin Patch\n*** Add File: {file}\n+x\n*** End Patch"},
    ),
    Agent(
        "github-copilot",
        "GitHub Copilot",
        ["copilot", "--allow-all-tools", "-p"],
        typed("copilot", "/kit-fix T-17"),
        writes("create", "path", "file_text"),
    ),
    Agent(
        "gemini-cli",
        "Gemini CLI",
        ["gemini", "--yolo", "-p"],
        typed("gemini", "/kit:fix T-17"),
        writes("write_file", "file_path", "content"),
    ),
    Agent(
        "opencode",
        "OpenCode",
        ["opencode", "run", "--pure", "--title", "t"],
        ["opencode", "run", "--pure", "--title", "t", "--command", "kit:fix", "T-17"],
        writes("write", "filePath", "content"),
    ),
]


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def settings_for(project: Path) -> dict[str, str]:
    """Each agent trusts the project, and talks to the scripted model."""
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": MODEL + "/v1", "apiKey": "made-up"}}
    documents = {
        ".claude.json": {"hasCompletedOnboarding": True, "projects": {str(project): {"hasTrustDialogAccepted": True}}},
        ".copilot/config.json": {"trustedFolders": [str(project)]},
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"name": "gemini-2.5-pro"},
        },
        ".config/opencode/opencode.json": {"model": "mock/mock", "provider": {"mock": {**provider, "models": {"mock": {}}}}},
    }
    codex = f"""model_provider = "mock"
sandbox_mode = "danger-full-access"
analytics.enabled = false
model_providers.mock = {{name = "mock", base_url = "{MODEL}"}}
projects."{project}".trust_level = "trusted"
"""
    return {".codex/config.toml": codex, **{name: json.dumps(value) for name, value in documents.items()}}


def measure(agent: Agent, work: Path, path: str) -> list[str]:
    """Returns the agent's row of the table."""
    home, project, requests = work / agent.key / "home", work / agent.key / "project", work / "requests"
    project.mkdir(parents=True)
    write_files(home, settings_for(project))

    def run(*words: str) -> str:
        variables = {**VARIABLES, "HOME": str(home), "PATH": path, "PWD": str(project), "TERM": "xterm"}
        done = subprocess.run(
            words, cwd=project, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
        )
        return done.stdout + done.stderr

    def converse(words: list[str], calls: list[dict[str, Any]]) -> str:
        """Returns all that the model was sent."""
        for file in requests.iterdir():
            file.unlink()
        (requests / "plan.json").write_text(json.dumps(calls))
        run(*words)
        return "".join(file.read_text() for file in requests.glob("[0-9]*.json"))

    run("git", "init")
    plan = run("skills", "add", str(work / "kit"), "-y", "--layout", "plugin", "--hooks", "--verbose", "-a", agent.key)
    calls = [agent.write(str(project / name)) for name in ("locked.txt", "notes.txt")]
    sent = converse([*agent.start, "GO-MAIN"], calls)
    called = converse(agent.command, [])

    def verdict(works: bool, part: str, success: str) -> str:
        is_named = re.search(f"does not get .*{part}", re.sub(r"\n {4}", " ", plan))
        return success if works else "Left out, and named" if is_named else "FAULT"

    is_explained = "FIX-COMMAND $0" in called and "T-17" in called and "stands for" in called
    return [
        agent.title,
        verdict("GUARD-REFUSED" in sent and not (project / "locked.txt").exists(), "hook PreToolUse", "Refuses the write"),
        verdict("CONTEXT-42" in sent, "hook SessionStart", "Reaches the model"),
        verdict((project / "failed").exists() and (project / "notes.txt").exists(), "hook PreToolUse", "The tool runs"),
        verdict("FIX-COMMAND T-17" in called or is_explained, "command", "Explained" if is_explained else "Filled in"),
        verdict("STYLE-RULE" in sent, "rule", "Reaches the model"),
    ]


def parse_on_loopback(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Starts the script again where it has no network but loopback, and returns only there."""
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.offline:
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", sys.executable, "-B", *sys.argv, "--offline"])
    subprocess.check_call(["ip", "link", "set", "lo", "up"])
    return arguments


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="AGENTS_BIN must name a folder of the agents.")
    parser.add_argument("agents", nargs="*", help="only these, such as codex")
    parser.add_argument("--skills", type=Path, default=Path("build/bin/skills"), help="the program to measure")
    parser.add_argument("--model", type=Path, required=True, help="mock-model.py, the scripted model")
    arguments = parse_on_loopback(parser)
    path = os.pathsep.join([str(arguments.skills.resolve().parent), os.environ["AGENTS_BIN"], os.defpath])
    table = [["Agent", "A guard", "Context from a hook", "A hook that fails", "A command's argument", "A rule"], ["---"] * 6]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        write_files(work / "kit", PLUGIN)
        (work / "requests").mkdir()
        with subprocess.Popen([sys.executable, arguments.model, work / "requests"]) as model:
            try:
                time.sleep(1)
                table += [measure(each, work, path) for each in AGENTS if each.key in (arguments.agents or [each.key])]
            finally:
                model.terminate()
    print("\n".join(f"| {' | '.join(row)} |" for row in table))
    return 1 if any("FAULT" in row for row in table) else 0


if __name__ == "__main__":
    sys.exit(main())
