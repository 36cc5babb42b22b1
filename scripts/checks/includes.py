"""Compiles each source file alone, which shows the missing includes that a unity build hides.

Most of that time would go to reading the same headers again. So the files are split into ever smaller groups, and the
headers that all of a group includes are precompiled for it. No file is given a header that it does not include.
"""

import re
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count
from pathlib import Path

from units import COMPILER, CORES, FOLDER, ROOT, Result, Unit, check_all, pending, run, select

# How long these take to read, where an ordinary header takes 1.
SLOW_HEADERS = {"<nlohmann/json.hpp>": 15, "<gtest/gtest.h>": 10, "<gmock/gmock.h>": 10, "<fmt/format.h>": 5}
# A precompiled header must save about this much to repay the time that it takes to make.
WORTHWHILE = 40

Flags = tuple[str, ...]
# A group of files, the headers that are precompiled for it, and the file that holds those.
Group = tuple[list[Unit], set[str], str | None]


@cache
def headers_of(file: Path) -> set[str]:
    """What a file includes, also through our headers, before a macro or a condition could change the meaning."""
    found = set()
    for directive, name in re.findall(r"^ *# *(include|if|define|undef) *(\S*)", file.read_text(), re.MULTILINE):
        if directive != "include":
            break
        ours = ROOT / name.strip('"')
        if name.startswith("<"):
            found.add(name)
        elif ours.suffix == ".hpp" and ours.exists():
            found |= {name, *headers_of(ours)}
    return found


def shared_headers(units: list[Unit]) -> set[str]:
    return set.intersection(*(headers_of(ROOT / unit.file) for unit in units))


def saving(headers: set[str], units: list[Unit]) -> int:
    return sum(SLOW_HEADERS.get(header, 1) for header in headers) * (len(units) - 1)


def best_split(units: list[Unit]) -> tuple[list[Unit], ...]:
    """Those that include some header and those that do not, such that each half has the most in common."""
    splits = []
    for header in sorted(set.union(*(headers_of(ROOT / unit.file) for unit in units)) - shared_headers(units)):
        halves = [], []
        for unit in units:
            halves[header in headers_of(ROOT / unit.file)].append(unit)
        splits.append(halves)
    return max(splits, default=(), key=lambda halves: sum(saving(shared_headers(half), half) for half in halves))


def compile_with(flags: Flags, precompiled: str | None, *arguments: str) -> Result:
    first = ("-include-pch", precompiled) if precompiled else ()
    return run(COMPILER, *flags, "-Werror", *first, *arguments)


def precompile(path: str, headers: set[str], flags: Flags, base: str | None) -> str | None:
    """Adds `headers` to the precompiled header `base`. If one is faulty, the files that include it will say so."""
    with open(path, "w") as file:
        file.writelines(f"#include {header}\n" for header in sorted(headers))
    result = compile_with(flags, base, "-x", "c++-header", "-fpch-instantiate-templates", path, "-o", path + ".pch")
    return path + ".pch" if result.returncode == 0 else base


def precompile_for(units: list[Unit], folder: str) -> dict[tuple[str, Flags], str | None]:
    """Returns the precompiled header for each file, or None."""
    by_flags = defaultdict(list)
    for unit in units:
        by_flags[unit.flags].append(unit)
    chosen = {}
    numbers = count()

    def prepare(group: list[Unit], loaded: set[str], base: str | None) -> list[Group]:
        new = shared_headers(group) - loaded
        if saving(new, group) >= WORTHWHILE:
            base = precompile(f"{folder}/{next(numbers)}.hpp", new, group[0].flags, base)
            loaded = loaded | new
        chosen.update({(unit.file, unit.flags): base for unit in group})
        return [(half, loaded, base) for half in best_split(group)]

    level = [(group, set(), None) for group in by_flags.values()]
    with ThreadPoolExecutor(CORES) as pool:
        while level:
            level = [half for halves in pool.map(lambda task: prepare(*task), level) for half in halves]
    return chosen


units = select(unity=False, paths=sys.argv[1:], rules=[__file__])
with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
    precompiled_headers = precompile_for(pending(units), scratch)
    check_all("includes", units, lambda unit: compile_with(
        unit.flags, precompiled_headers[unit.file, unit.flags], "-fsyntax-only", unit.file))
