"""What every part of a run shares."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    program: str
    baseline: str | None  # Another build of skills, timed beside `program`.
    work: Path
    runs: int | None  # None leaves the number to each part.
    limit: float  # Seconds for one command.
    only: str
