"""Prints how the time and memory of every command grow with the number of installed skills."""

import statistics
import time

from catalogue import Catalogue
from machine import Cost, OutOfTime
from settings import Settings
from table import print_head, print_row
from tour import Tour

# For each shape, its title and the skills in a plugin. None puts them all in one.
SHAPES: dict[str, tuple[str, int | None]] = {"one": ("one plugin", None), "many": ("plugins of ten skills", 10)}
ALLOWANCE = 1.2  # Ten times the skills may cost twelve times as much.
DEFAULT_RUNS = 3
DEFAULT_SECONDS = 40  # No further run starts after this, unless a number of runs was asked for.


def median(tour: Tour, step: str) -> Cost | None:
    if step in tour.failures or step not in tour.costs:
        return None
    milliseconds, megabytes = zip(*tour.costs[step])
    return Cost(statistics.median(milliseconds), statistics.median(megabytes))


def time_cell(tour: Tour, step: str) -> str:
    cost = median(tour, step)
    return f"{cost.milliseconds:,.0f} ms" if cost else f"**{tour.failures.get(step, 'not run')}**"


def ratio_cell(ratio: float, most: float) -> str:
    return f"**{ratio:.1f}× !**" if ratio > most else f"{ratio:.1f}×"


def growth_cells(small: Tour, large: Tour, step: str, most: float) -> list[str]:
    before, after = median(small, step), median(large, step)
    ratios = [ratio_cell(new / old, most) for old, new in zip(before, after)] if before and after else ["", ""]
    memory = [f"{cost.megabytes:.0f} MB" if cost else "" for cost in (before, after)]
    return [time_cell(small, step), time_cell(large, step), ratios[0], *memory, ratios[1]]


def baseline_cell(ours: Tour, baseline: Tour, step: str) -> str:
    new, old = median(ours, step), median(baseline, step)
    return time_cell(baseline, step) + (f" ({new.milliseconds / old.milliseconds:.2f}×)" if new and old else "")


def repeat(tours: list[Tour], runs: int | None) -> int:
    """Returns the number of runs that were made."""
    deadline = time.monotonic() + DEFAULT_SECONDS
    for done in range(1, (runs or DEFAULT_RUNS) + 1):
        for tour in tours:
            tour.run()
        if not runs and time.monotonic() > deadline:
            break
    return done


def report(shape: str, sizes: list[int], settings: Settings) -> bool:
    """False if a command of the measured program failed. Being slow is only marked."""
    title, per_plugin = SHAPES[shape]
    catalogues = [Catalogue(settings.work / f"{shape}-{size}", size, per_plugin or size) for size in sizes]
    ours = [Tour(settings.program, catalogue, settings) for catalogue in catalogues]
    baselines = [Tour(settings.baseline, catalogue, settings) for catalogue in catalogues] if settings.baseline else []
    runs = repeat(ours + baselines, settings.runs)

    most = ALLOWANCE * sizes[1] / sizes[0]
    columns = [name for what in ("Time", "Memory") for name in (*(f"{what}, {size:,}" for size in sizes), "Ratio")]
    if baselines:
        columns += [f"Baseline, {size:,} (ours ÷ it)" for size in sizes]
    print_head(f"Growth with {title} (runs: {runs}; ! marks a ratio above {most:g})", "Command", *columns)
    for stage in ours[0].chosen_stages():
        for step in stage:
            compared = [baseline_cell(new, old, step.name) for new, old in zip(ours, baselines)]
            print_row(step.name, *growth_cells(ours[0], ours[1], step.name, most), *compared)
    return all(isinstance(failure, OutOfTime) for tour in ours for failure in tour.failures.values())
