"""Runs clang-tidy. It parses the heavy headers once for each unit, so it is given those of a unity build."""

import sys

from units import ROOT, Result, Unit, check_all, run, select

CONFIGURATION = ROOT / ".clang-tidy"


def tidy(unit: Unit) -> Result:
    return run("clang-tidy-22", "--quiet", f"--config-file={CONFIGURATION}", unit.file, "--", *unit.flags, "-w")


units = select(unity=True, paths=sys.argv[1:], rules=[__file__, CONFIGURATION])
# The large ones go first, so that no core is left alone with one at the end.
units.sort(key=lambda unit: -len(unit.sources()))
check_all("clang-tidy", units, tidy)
