"""Times skills and the other tools in turns on the same jobs, and prints the medians."""

import os
import statistics

from jobs import Job, Side
from machine import Cost, Machine
from settings import Settings
from table import print_head, print_row

DEFAULT_RUNS = 5


def measure(job: Job, sides: list[Side], settings: Settings) -> list[Cost]:
    def prepare(side: Side) -> Machine:
        machine = Machine(settings.work, settings.limit)
        for command in side.setup:
            machine.run(command)
        return machine

    machines = [prepare(side) for side in sides]
    # This run gives the memory, and warms the caches for the timed ones.
    first: list[Cost] = []
    for side, machine in zip(sides, machines):
        os.sync()
        costs = [machine.cost(command) for command in side.commands]
        machine.require_installed(job.skills)
        first.append(Cost(sum(cost.milliseconds for cost in costs), max(cost.megabytes for cost in costs)))
    if job.once:
        return first

    times: list[list[float]] = [[] for _ in sides]
    for _ in range(settings.runs or DEFAULT_RUNS):
        for index, side in enumerate(sides):
            machine = prepare(side) if job.fresh else machines[index]
            # Otherwise our sync would also wait for what another tool left unwritten.
            os.sync()
            times[index].append(sum(machine.run(command) for command in side.commands))
            machine.require_installed(job.skills)
    return [Cost(statistics.median(samples), cost.megabytes) for samples, cost in zip(times, first)]


def report(jobs: list[Job], settings: Settings, with_peers: bool, with_floors: bool) -> None:
    title = f"Comparison (runs: {settings.runs or DEFAULT_RUNS})"
    print_head(title, "Job", "Tool", "Time", "Peak memory", "`skills` against it", "Target")
    for job in jobs:
        if settings.only not in job.name:
            continue
        ours = job.side("`skills`", [settings.program], job.target)
        baseline = [job.side("baseline", [settings.baseline], "1×")] if settings.baseline else []
        peers = job.peers if with_peers else []
        sides = [ours, *baseline, *(job.floors if with_floors else []), *peers]
        costs = measure(job, sides, settings)
        for side, cost in zip(sides, costs):
            ratio = costs[0].milliseconds / cost.milliseconds
            against = f"{1 / ratio:.1f}× as fast" if side in peers else f"{ratio:.2f}× the time"
            figures = [side.tool, f"{cost.milliseconds:,.1f} ms", f"{cost.megabytes:.0f} MB"]
            if side is ours:
                print_row(job.name, *figures, "", side.target)
            else:
                print_row("", *figures, against, side.target)
