"""Times every command in a project of one real plugin and in one of many, for six agents, against `git status`."""

import os
import statistics
import time
from typing import NamedTuple

import workloads
from host import Host, Marketplace
from machine import Command, Machine
from settings import Settings
from table import print_head, print_row

DEFAULT_RUNS = 5
SIX_AGENTS = ["-a", "claude-code", "codex", "cursor", "gemini-cli", "github-copilot", "opencode"]


class Step(NamedTuple):
    name: str
    arguments: Command
    goal: str = ""  # In times the time of `git status`.
    codes: tuple[int, ...] = (0,)


def stages_for(plugin: str) -> list[list[Step]]:
    """A whole stage leaves the project as it found it."""

    def plain(*arguments: str, goal: str = "", codes: tuple[int, ...] = (0,)) -> list[Step]:
        return [Step(f"`{' '.join(arguments)}`", list(arguments), goal, codes)]

    def about_one(command: str, *more: str, goal: str = "") -> Step:
        return Step(f"`{command}` of one", [command, plugin, *more], goal)

    return [
        plain("doctor", goal="5", codes=(0, 3)),
        plain("outdated", goal="2"),
        [about_one("disable", "-y", goal="2"), about_one("enable", "-y")],
        plain("install", "--frozen", goal="2"),
        plain("install"),
        plain("install", "--auto"),
        plain("update", "-y"),
        plain("verify"),
        plain("diff"),
        plain("list"),
        plain("list", "--json"),
        plain("list", "-a", "claude-code"),
        plain("list", "--everywhere"),
        plain("usage"),
        plain("history"),
        plain("search", "review"),
        plain("audit", codes=(0, 1)),
        plain("config"),
        [about_one("info")],
        [about_one("review")],
        [about_one("remove", "-y"), Step("`undo` of that", ["undo", "-y"])],
        [about_one("remove", "-y"), about_one("add", *SIX_AGENTS, "-y")],
    ]


def project_with(plugins: list[str], market: Marketplace, host: Host, settings: Settings) -> tuple[Machine, float]:
    """Also returns how long the plugins took to add."""
    machine = host.visitor(settings)
    machine.run([settings.program, "marketplace", "add", market.url])
    os.sync()
    took = machine.run([settings.program, "add", *map(market.id_of, plugins), *SIX_AGENTS, "-y"])
    machine.run([settings.program, "follow"])
    time.sleep(1)  # Git trusts its index only for files that are older than it.
    machine.run(["git", "add", "--all"])
    machine.run(["git", *workloads.IDENTITY, "-c", "gc.auto=0", "commit", "--quiet", "--message=Add plugins"])
    return machine, took


def measure(machine: Machine, stages: list[list[Step]], settings: Settings) -> dict[str, float]:
    times: dict[str, list[float]] = {}
    for stage in stages:
        for _ in range(settings.runs or DEFAULT_RUNS):
            for step in stage:
                os.sync()
                times.setdefault(step.name, []).append(machine.run([settings.program, *step.arguments], step.codes))
    return {name: statistics.median(samples) for name, samples in times.items()}


def report(market: Marketplace, host: Host, settings: Settings) -> None:
    one = market.plugins[len(market.plugins) // 2]
    stages = [stage for stage in stages_for(market.id_of(one)) if any(settings.only in step.name for step in stage)]
    small, small_add = project_with([one], market, host, settings)
    large, large_add = project_with(market.plugins, market, host, settings)
    os.sync()
    status = statistics.median(large.run(["git", "status", "--short"]) for _ in range(15))
    few, many = (
        {"`add` of all, once": added, "`doctor`, the first time": machine.run([settings.program, "doctor"], (0, 3))}
        | measure(machine, stages, settings)
        for machine, added in [(small, small_add), (large, large_add)]
    )
    goals = {step.name: step.goal for stage in stages for step in stage}
    title = f"{market.title} for six agents (runs: {settings.runs or DEFAULT_RUNS}; `git status`: {status:.0f} ms)"
    print_head(title, "Command", "1 plugin", f"{len(market.plugins)} plugins", "Times `git status`", "Goal")
    for name, took in many.items():
        print_row(name, f"{few[name]:,.0f} ms", f"{took:,.0f} ms", f"{took / status:.1f}", goals.get(name, ""))
