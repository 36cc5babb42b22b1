"""Takes skills and `claude plugin` through the same jobs on git marketplaces, in turns, and prints the medians."""

import os
import statistics
from typing import NamedTuple

from host import Host, Marketplace
from machine import Command, Failure, Machine
from settings import Settings
from table import print_head, print_row

DEFAULT_RUNS = 5
DELAYS = (0, 0.1)


class Job(NamedTuple):
    name: str
    ours: Command
    theirs: list[Command]  # Their times are added up. Without any, the job is compared with `like`.
    goal: str
    prints: str = ""  # Shows that `skills` did the job.
    like: str = ""
    moves_host: bool = False  # The marketplace first gets a new commit.


class Sample(NamedTuple):
    milliseconds: float
    contacts: int


def jobs_on(market: Marketplace) -> list[Job]:
    """Each job needs those before it. The small plugin is the median by its number of files."""
    small, large = market.plugins[len(market.plugins) // 2], market.plugins[-1]
    scope = ["--scope", "project"]

    def add(name: str, plugin: str, goal: str) -> Job:
        ours = ["add", market.id_of(plugin), "-a", "claude-code", "--layout", "plugin", "-y"]
        return Job(name, ours, [["install", market.id_of(plugin), *scope]], goal, "Recorded in")

    def info(name: str, plugin: str) -> Job:
        return Job(name, ["info", market.id_of(plugin)], [], "2", plugin, like="`info`, installed")

    target = market.id_of(large)
    update = Job("`update`, nothing new", ["update", "-y"], [["marketplace", "update"], ["update", target, *scope]], "60")
    looked_at = [info("`info`, first", small), add(f"`add` after it, {market.files[small]} files", small, "5")]
    return [
        Job("`marketplace add`", ["marketplace", "add", market.url], [["marketplace", "add", market.url]], "10"),
        *(looked_at if small != large else []),
        add(f"`add`, {market.files[large]:,} files", large, "3"),
        info("`info`, installed", large)._replace(theirs=[["details", target]]),
        update,
        update._replace(name="`update`, a commit that changes nothing", goal="", moves_host=True),
        Job("`list`", ["list"], [["list"]], "15", large),
        Job("`disable`", ["disable", target, "-y"], [["disable", target, *scope]], "8"),
        Job("`enable`", ["enable", target, "-y"], [["enable", target, *scope]], ""),
        Job("`remove`", ["remove", target, "-y"], [["uninstall", target, *scope]], "4", large),
    ]


def take(machine: Machine, host: Host, commands: list[Command]) -> Sample:
    # Otherwise our sync would also wait for what the other tool left unwritten.
    os.sync()
    before = host.contacts()
    return Sample(sum(machine.run(command) for command in commands), host.contacts() - before)


def measure(market: Marketplace, host: Host, settings: Settings, delay: float) -> list[tuple[Sample, Sample]]:
    jobs = jobs_on(market)
    ours: dict[str, list[Sample]] = {job.name: [] for job in jobs}
    theirs: dict[str, list[Sample]] = {job.name: [] for job in jobs}
    for _ in range(settings.runs or DEFAULT_RUNS):
        our_machine, their_machine = host.visitor(settings, delay), host.visitor(settings, delay)
        their_machine.run(["claude", "plugin", "list"])  # Its first start sets up the home.
        market.serve(1)
        for job in jobs:
            if job.moves_host:
                market.serve(2)
            ours[job.name].append(take(our_machine, host, [[settings.program, *job.ours]]))
            if job.prints not in our_machine.output():
                raise Failure("wrong result", f"{job.name} lacks {job.prints!r}:\n{our_machine.output()[-2000:]}")
            theirs[job.name].append(take(their_machine, host, [["claude", "plugin", *each] for each in job.theirs]))

    def summary(samples: list[Sample]) -> Sample:
        times, contacts = zip(*samples)
        return Sample(statistics.median(times), max(contacts))

    return [(summary(ours[job.name]), summary(theirs[job.like or job.name])) for job in jobs]


def report(markets: list[Marketplace], host: Host, settings: Settings) -> None:
    for market in markets:
        jobs = jobs_on(market)
        near, far = (measure(market, host, settings, delay) for delay in DELAYS)
        columns = ["`skills`", "`claude plugin`", "Times as fast", "Goal", "Contacts, and theirs", "At 100 ms each"]
        print_head(f"{market.title} (runs: {settings.runs or DEFAULT_RUNS})", "Job", *columns)
        for job, (ours, theirs), (ours_far, theirs_far) in zip(jobs, near, far):
            print_row(
                job.name,
                f"{ours.milliseconds:,.0f} ms",
                f"{theirs.milliseconds:,.0f} ms",
                f"{theirs.milliseconds / ours.milliseconds:.1f}",
                job.goal,
                f"{ours.contacts}, {theirs.contacts}",
                f"{theirs_far.milliseconds / ours_far.milliseconds:.1f}",
            )
