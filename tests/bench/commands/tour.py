"""Takes one build of skills through every command on one catalogue, and keeps what each command cost."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass

from catalogue import Catalogue
from machine import AGENTS, DESTINATIONS, Command, Cost, Failure, Machine
from settings import Settings


@dataclass
class Step:
    name: str
    arguments: Command
    skills: int | None = None  # How many must be installed afterwards.
    prints: str = ""  # Shows that the command did its work.
    codes: tuple[int, ...] = (0,)
    place: Callable[["Tour"], Machine] = lambda tour: tour.installed()


class Tour:
    def __init__(self, program: str, catalogue: Catalogue, settings: Settings) -> None:
        self.program = program
        self.catalogue = catalogue
        self.settings = settings
        self.costs: dict[str, list[Cost]] = {}
        self.failures: dict[str, Failure] = {}
        self.machine: Machine | None = None
        self.add = Step(
            "`add`",
            ["add", catalogue.url, "--plugin", *catalogue.plugins, *AGENTS, "-y"],
            len(catalogue.skills),
            place=Tour.restarted,
        )

    def empty(self) -> Machine:
        return Machine(self.settings.work, self.settings.limit)

    def restarted(self) -> Machine:
        self.catalogue.serve(1)
        self.machine = self.empty()
        return self.machine

    def installed(self) -> Machine:
        if self.machine:
            return self.machine
        if self.add.name in self.failures:
            raise Failure("not run", "`add` failed")
        machine = self.restarted()
        machine.run([self.program, *self.add.arguments])
        return machine

    def outdated(self) -> Machine:
        machine = self.installed()
        self.catalogue.serve(2)
        return machine

    def edited(self) -> Machine:
        machine = self.installed()
        for file in (machine.project / DESTINATIONS[0]).glob("*/reference.md"):
            file.write_text(file.read_text() + "My own step\n")
        return machine

    def clone(self) -> Machine:
        machine = self.empty()
        for name in ("skills.json", "skills.lock"):
            shutil.copy(self.installed().project / name, machine.project)
        return machine

    def npm_project(self) -> Machine:
        machine = self.empty()
        self.catalogue.depend_from(machine.project)
        return machine

    def stages(self) -> list[list[Step]]:
        """A step needs the earlier steps of its stage, and a whole stage leaves every skill installed."""
        size = len(self.catalogue.skills)
        skill = self.catalogue.skills[size // 2]
        plugin = next(iter(self.catalogue.plugins))

        def switch(what: str, *names: str) -> list[Step]:
            return [Step(f"`{verb}` {what}", [verb, *names, *AGENTS, "-y"]) for verb in ("disable", "enable")]

        def remove(what: str, left: int, *names: str) -> list[Step]:
            return [
                Step(f"`remove` {what}", ["remove", *names, "-y"], left),
                Step(f"`undo` of `remove` {what}", ["undo", "-y"], size),
            ]

        return [
            [self.add],
            [Step("`install --frozen` in a fresh clone", ["install", "--frozen"], size, place=Tour.clone)],
            [Step("`install`, nothing to do", ["install"], size)],
            [Step("`update`, nothing new", ["update", "-y"], size)],
            [Step("`outdated`", ["outdated"])],
            [Step("`list`", ["list"], prints=skill)],
            [Step("`list --json`", ["list", "--json"], prints=skill)],
            [Step("`list -a`", ["list", *AGENTS], prints=skill)],
            [Step("`verify`", ["verify"])],
            [Step("`diff`, nothing edited", ["diff"])],
            # Thousands of skills can be more than an agent loads, which is a finding.
            [Step("`doctor`", ["doctor"], codes=(0, 3))],
            [Step("Tab after `remove`", ["__complete", "--", "remove", ""], prints=skill)],
            switch("one skill", "-s", skill),
            switch("one plugin", plugin),
            remove("one skill", size - 1, "-s", skill),
            remove("all", 0, "--all"),
            [Step("`update`, everything changed", ["update", "-y"], size, prints="-> 1.2.0", place=Tour.outdated)],
            [Step("`history`", ["history"])],
            [Step("`diff`, everything edited", ["diff"], prints="My own step", place=Tour.edited)],
            [Step("`sync`", ["sync", *AGENTS, "-y"], size, place=Tour.npm_project)],
        ]

    def chosen_stages(self) -> list[list[Step]]:
        return [stage for stage in self.stages() if any(self.settings.only in step.name for step in stage)]

    def take(self, step: Step) -> Cost:
        machine = step.place(self)
        # Otherwise the command's sync would also wait for what came before it.
        os.sync()
        cost = machine.cost([self.program, *step.arguments], step.codes)
        if step.skills is not None:
            machine.require_installed(step.skills)
        if step.prints not in machine.output():
            raise Failure("wrong result", f"The output lacks {step.prints!r}:\n{machine.output()[-2000:]}")
        return cost

    def run(self) -> None:
        """Adds one sample to each step. A stage that has failed is not tried again."""
        self.machine = None
        for stage in self.chosen_stages():
            if any(step.name in self.failures for step in stage):
                continue
            for step in stage:
                try:
                    cost = self.take(step)
                except Failure as failure:
                    size = len(self.catalogue.skills)
                    print(f"{step.name} with {size} skills: {failure}\n{failure.details}", file=sys.stderr)
                    self.failures[step.name] = failure
                    self.machine = None  # It may be half changed.
                    break
                self.costs.setdefault(step.name, []).append(cost)
