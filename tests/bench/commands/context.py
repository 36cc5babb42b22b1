"""Times `usage` on generated logs, and a switch between two profiles."""

import json
import os
import shutil
from pathlib import Path
from statistics import median

from logs import DESCRIPTION, SKILLS, LogWriter
from machine import AGENTS, Failure, Machine
from settings import Settings
from table import print_head, print_row

DEFAULT_RUNS = 5


def write_skills(folder: Path, names: list[str]) -> str:
    """Three files each."""
    for name in names:
        (folder / name / "references").mkdir(parents=True)
        body = f"Read the input of {name}, then check it.\n" * 100
        (folder / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: {DESCRIPTION}\n---\n{body}")
        for part in ("one", "two"):
            (folder / name / "references" / f"{part}.md").write_text(f"# {part}\n{body}")
    return str(folder)


def time_usage(settings: Settings, megabytes: int, runs: int) -> None:
    machine = Machine(settings.work, settings.limit)
    machine.run([settings.program, "add", write_skills(machine.root / "skills", SKILLS), "-y", *AGENTS])
    writer = LogWriter(machine.root / "home", machine.project)
    size = writer.write(megabytes * 1_000_000)
    os.sync()
    usage = [settings.program, "usage", "--json"]
    greps, firsts, seconds = [], [], []
    for _ in range(runs):
        greps.append(machine.run(["grep", "-c", "SKILL.md", *map(str, writer.files)]))
        machine.run([settings.program, "usage", "--forget", "-y"])
        firsts.append(machine.cost(usage))
        seconds.append(machine.run(usage))
    rows = json.JSONDecoder().raw_decode(machine.output()[machine.output().index("[\n") :])[0]
    if {row["name"]: row["uses"] for row in rows if row["kind"] == "skill" and row["uses"]} != +writer.uses:
        raise Failure("wrong result", "usage did not count what was written")
    first = median(cost.milliseconds for cost in firsts)
    print_row(f"`grep -c` over {size / 1e9:.1f} GB in {len(writer.files):,} logs", f"{median(greps):,.0f} ms", "")
    print_row("`usage`, first run", f"{first:,.0f} ms, {first / median(greps):.2f} times `grep`", "1.5 times")
    print_row("Its peak memory", f"{max(cost.megabytes for cost in firsts):.0f} MB", "100 MB")
    print_row(f"`usage`, second run, with {len(SKILLS)} skills", f"{median(seconds):.0f} ms", "50 ms")
    shutil.rmtree(machine.root)


def time_profiles(settings: Settings, runs: int) -> None:
    machine = Machine(settings.work, settings.limit)
    for profile, names in (("one", SKILLS[:50]), ("two", SKILLS[50:100])):
        source = write_skills(machine.root / profile, names)
        machine.run([settings.program, "add", source, "-y", "--profile", profile, *AGENTS])
    machine.run([settings.program, "profile", "two"])
    os.sync()
    times = []
    for profile in ["one", "two"] * runs:
        times.append(machine.run([settings.program, "profile", profile]))
        machine.require_installed(50)
    print_row("`profile`, between two of 50 skills", f"{median(times):.0f} ms", "100 ms")


def report(settings: Settings, megabytes: int) -> None:
    print_head("Use and profiles", "Job", "Measured", "Goal")
    if settings.only in "usage":
        time_usage(settings, megabytes, settings.runs or DEFAULT_RUNS)
    if settings.only in "profile":
        time_profiles(settings, settings.runs or DEFAULT_RUNS)
