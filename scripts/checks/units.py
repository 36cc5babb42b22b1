"""The compiler's commands for all of the project's code, and the record of which of them have passed a check."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "build-lint"
COMPILER = "/usr/bin/clang++-22"
CORES = os.cpu_count()

Result = subprocess.CompletedProcess[str]


@dataclass
class Unit:
    file: str
    flags: tuple[str, ...]
    inputs: tuple[str, ...] = ()  # Every file that the compiler reads for it.
    record: Path = Path()  # Exists once a check has passed on exactly these inputs.

    def sources(self) -> list[str]:
        return [os.path.relpath(path, ROOT) for path in self.inputs if path.endswith(".cpp")]


def output_of(*command: str | Path) -> str:
    result = subprocess.run(command, cwd=ROOT, text=True, stdout=subprocess.PIPE)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed")
    return result.stdout.strip()


def project_sources(pattern: str) -> list[str]:
    """Also those that git does not know yet, since the build finds them too."""
    names = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", pattern).splitlines()
    return [name for name in names if (ROOT / name).exists()]


def units_of_this_system(unity: bool) -> Iterator[Unit]:
    folder = FOLDER / ("unity" if unity else "files")
    output_of("cmake", "-S", ROOT, "-B", folder, "--log-level=WARNING", "-DCMAKE_BUILD_TYPE=Release",
              f"-DCMAKE_CXX_COMPILER={COMPILER}", f"-DCMAKE_UNITY_BUILD={unity}")
    for entry in json.loads((folder / "compile_commands.json").read_text()):
        if not re.search("/(embedded|generated)/[^/]*$", entry["file"]):
            words = shlex.split(entry["command"])
            yield Unit(entry["file"], tuple(words[1:words.index("-o")]))


def units_of_windows(unity: bool) -> list[Unit]:
    """These files are in no target here, and are read with MinGW's headers."""
    prefix = output_of("scripts/prepare-target", "windows-x86_64")
    library = Path(output_of("x86_64-w64-mingw32-g++-posix", "-print-libgcc-file-name")).parent / "include/c++"
    flags = ("-std=c++20", "--target=x86_64-w64-mingw32", f"-I{ROOT}", "-isystem", str(library),
             "-isystem", f"{library}/x86_64-w64-mingw32", "-isystem", f"{prefix}/include",
             "-D_WIN32_WINNT=0x0A00", "-DWIN32_LEAN_AND_MEAN", "-DNOMINMAX", "-DNOGDI")
    files = [ROOT / name for name in project_sources("support/windows/*.cpp")]
    if unity:
        joined = FOLDER / "windows.cpp"
        joined.write_text("".join(f'#include "{file}"\n' for file in files))
        files = [joined]
    files += [ROOT / name for name in project_sources("tests/windows/*.cpp")]
    return [Unit(str(file), flags) for file in files]


def find_inputs(units: list[Unit]) -> None:
    database = FOLDER / f"scan-{os.getpid()}.json"
    database.write_text(json.dumps([
        {"directory": str(ROOT), "file": unit.file,
         "arguments": [COMPILER, *unit.flags, "-c", unit.file, "-o", str(number)]}
        for number, unit in enumerate(units)]))
    try:
        rules = output_of("clang-scan-deps-22", f"-compilation-database={database}")
    finally:
        database.unlink()
    for rule in rules.replace("\\\n", " ").splitlines():
        target, *paths = re.findall(r"(?:\\ |\S)+", rule)
        units[int(target.rstrip(":"))].inputs = tuple(path.replace("\\ ", " ") for path in paths)


def digest(data: bytes) -> str:
    """The same in every clone."""
    return hashlib.sha256(data.replace(bytes(ROOT), b"")).hexdigest()


@cache
def file_digest(path: str | Path) -> str:
    return digest(Path(path).read_bytes())


def select(unity: bool, paths: list[str], rules: list[str | Path]) -> list[Unit]:
    """The units that hold a source below one of `paths`. Their records also depend on the files in `rules`."""
    units = [*units_of_this_system(unity), *units_of_windows(unity)]
    find_inputs(units)
    covered = {source for unit in units for source in unit.sources()}
    for source in project_sources("*.cpp"):
        if source not in covered:
            sys.exit(f"{source} is in no target, so it cannot be checked")
    for path in paths:
        if not any(source.startswith(path) for source in covered):
            sys.exit(f"No source file's path starts with {path}. Give paths from the top of the repository.")
    units = [unit for unit in units if any(source.startswith(tuple(paths) or "") for source in unit.sources())]

    records = Path(output_of("scripts/cache-folder")) / "passed"
    records.mkdir(parents=True, exist_ok=True)
    common = [output_of(COMPILER, "--version"), *map(file_digest, [__file__, *rules])]
    for unit in units:
        facts = [*common, *unit.flags, *unit.inputs, *map(file_digest, unit.inputs)]
        unit.record = records / digest("\n".join(facts).encode())
    return units


def pending(units: list[Unit]) -> list[Unit]:
    return [unit for unit in units if not unit.record.exists()]


def run(*command: str) -> Result:
    return subprocess.run(command, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def check_all(name: str, units: list[Unit], check: Callable[[Unit], Result]) -> NoReturn:
    """Runs `check` on each unit that has not passed before, and ends the program with the outcome."""
    def passes(unit: Unit) -> bool:
        result = check(unit)
        if result.returncode != 0:
            print(f"{unit.file} fails:\n{result.stdout}", flush=True)
            return False
        # A file that was saved meanwhile is not the one that the record stands for.
        if all(file_digest.__wrapped__(path) == file_digest(path) for path in unit.inputs if ROOT in Path(path).parents):
            unit.record.touch()
        return True

    with ThreadPoolExecutor(CORES) as pool:
        outcomes = list(pool.map(passes, pending(units)))
    print(f"{name}: {outcomes.count(True)} passed, {outcomes.count(False)} failed, "
          f"{len(units) - len(outcomes)} unchanged since they passed")
    sys.exit(0 if all(outcomes) else 1)
