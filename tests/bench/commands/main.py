"""Times the commands of skills, and prints the medians as Markdown tables."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import compare
import context
import crowd
import growth
import jobs
import rival
import workloads
from host import Host, Marketplace
from machine import Failure
from settings import Settings

PARTS = ["claude", "plugins", "peers", "floor", "context", "growth"]


def program(text: str) -> str:
    if not (os.path.isfile(text) and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return os.path.abspath(text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("collection", nargs="?", type=Path, help="a checkout or a tar.gz of wshobson/agents")
    add("--marketplaces", nargs="+", type=Path, default=[], metavar="CHECKOUT", help="more of them, for claude")
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--only", default="", metavar="TEXT", help="run the jobs and commands whose name holds this text")
    add("--runs", type=positive, help=f"default: {compare.DEFAULT_RUNS}, and up to {growth.DEFAULT_RUNS} for growth")
    add("--baseline", type=program, metavar="PROGRAM", help="another build of skills to time beside the first")
    add("--sizes", nargs=2, type=positive, default=[200, 2000], metavar=("SMALL", "LARGE"), help="for growth")
    add("--shapes", nargs="+", choices=growth.SHAPES, default=list(growth.SHAPES), help="one plugin, or many")
    add("--logs", type=positive, default=2000, metavar="MEGABYTES", help="for context (default: %(default)s)")
    add("--limit", type=positive, default=20, metavar="SECONDS", help="for one command (default: %(default)s)")
    add("--work", required=True, type=Path, metavar="FOLDER", help="a folder on the disk to measure")
    # tests/bench/run sets these.
    add("--skills", required=True, type=program, help=argparse.SUPPRESS)
    add("--npm-peer", required=True, help=argparse.SUPPRESS)
    add("--default-collection", required=True, type=Path, help=argparse.SUPPRESS)

    options = parser.parse_args()
    options.collection = (options.collection or options.default_collection).resolve()
    options.compares = bool({"peers", "floor"} & set(options.parts))
    options.installs = options.compares or bool({"claude", "plugins"} & set(options.parts))
    if options.installs and not options.collection.exists():
        parser.error("name a checkout of https://github.com/wshobson/agents, or pass --parts growth")
    if not 2 <= options.sizes[0] < options.sizes[1]:
        parser.error("--sizes takes the smaller first, and that must be at least 2")
    return options


def run_parts(options: argparse.Namespace, settings: Settings) -> bool:
    collection: Path = options.collection
    if options.installs and collection.is_file():
        collection = workloads.unpack_collection(collection, settings.work / "collection")
    host = Host(settings.work / "host")
    if "claude" in options.parts:
        rival.report([Marketplace(each, host) for each in [collection, *options.marketplaces]], host, settings)
    if "plugins" in options.parts:
        crowd.report(Marketplace(collection, host), host, settings)
    if options.compares:
        # node starts the peer itself, which spares it the time that npx takes.
        defined = jobs.define(settings.program, ["node", options.npm_peer], collection, settings.work)
        compare.report(defined, settings, "peers" in options.parts, "floor" in options.parts)
    if "context" in options.parts:
        context.report(settings, options.logs)
    shapes = dict.fromkeys(options.shapes) if "growth" in options.parts else {}
    return all([growth.report(shape, options.sizes, settings) for shape in shapes])


def main() -> None:
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(dir=options.work.resolve()))
    try:
        settings = Settings(options.skills, options.baseline, work, options.runs, options.limit, options.only)
        if not run_parts(options, settings):
            raise SystemExit("A command failed.")
    except Failure as failure:
        raise SystemExit(f"{failure}: {failure.details}") from None
    finally:
        shutil.rmtree(work)


if __name__ == "__main__":
    main()
