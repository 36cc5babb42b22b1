"""The sources that the tools install from."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

IDENTITY = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]


def git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", *IDENTITY, *arguments], cwd=folder, check=True, capture_output=True)


def link_tree(source: Path, copy: Path) -> None:
    shutil.copytree(source, copy, copy_function=os.link)


def write_small_plugin(folder: Path) -> Path:
    """Four skills of seven files each."""
    for number in range(4):
        skill = folder / "skills" / f"skill-{number}"
        (skill / "references").mkdir(parents=True)
        body = "".join(f"Step {line} of skill {number}: read the input, then check it.\n" for line in range(120))
        (skill / "SKILL.md").write_text(f"---\nname: skill-{number}\ndescription: Does job {number}.\n---\n{body}")
        for reference in range(6):
            (skill / "references" / f"part-{reference}.md").write_text(f"# Part {reference}\n{body}")
    return folder


def write_large_plugin(folder: Path, megabytes: int) -> Path:
    """One skill whose bulk is in files of 10 MB that do not compress."""
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text("---\nname: large\ndescription: Holds a lot.\n---\nRead the data.\n")
    with open("/dev/urandom", "rb") as noise:
        for part in range(megabytes // 10):
            (folder / f"data-{part}.bin").write_bytes(noise.read(10_000_000))
    return folder


def unpack_collection(archive: Path, folder: Path) -> Path:
    with tarfile.open(archive) as packed:
        packed.extractall(folder)
    children = list(folder.iterdir())
    return children[0] if len(children) == 1 else folder


def commit(source: Path, remote: Path) -> None:
    # A gc in the background would collide with ours, and disturb the times.
    git(remote, "--git-dir=.", f"--work-tree={source}", "add", "--all")
    git(remote, "--git-dir=.", f"--work-tree={source}", "-c", "gc.auto=0", "commit", "--quiet", "--message=Publish")
    git(remote, "gc", "--quiet")


def publish_remote(source: Path, remote: Path) -> str:
    """A packed bare repository that serves partial clones, as the public hosts do."""
    git(remote.parent, "init", "--quiet", "--bare", "--initial-branch=main", str(remote))
    git(remote, "config", "uploadpack.allowFilter", "true")
    git(remote, "config", "uploadpack.allowAnySHA1InWant", "true")
    commit(source, remote)
    return f"file://{remote}"


def serve(remote: Path, release: int) -> None:
    git(remote, "update-ref", "refs/heads/main", f"refs/releases/{release}")
