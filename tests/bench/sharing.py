"""Times ndx on shared cores, with no setting, against one thread alone.

usage: scripts/bench sharing [--before FOLDER] [--rounds N] [NAME=LIBRARY...]

Each NAME=LIBRARY adds a generic backend. --before names the bin folder of another build, whose
time on the idle machine is shown beside this one's. The columns are times over that of one thread
alone, each the median of the rounds; of several processes, the slowest counts. "Unthreaded" is the
column before it with one thread for each process, which is what the machine allows.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

OWN_LOOPS = {"add": 3000, "exp": 100}
VENDORS_WORK = {"small-matmul": 400, "matmul": 4, "inv": 100, "eigh": 20}
CORES = len(os.sched_getaffinity(0))


def slowest(command: list[str], settings: dict[str, str], copies: int = 1, busy: int = 0) -> float:
    """The time of the slowest of the copies, beside that many processes that never pause."""
    environment = {name: value for name, value in os.environ.items()
                   if not name.endswith("_NUM_THREADS")} | settings
    jobs = [subprocess.Popen(command, env=environment, stdin=subprocess.PIPE,
                             stdout=subprocess.PIPE, text=True) for _ in range(copies)]
    for job in jobs:
        job.stdout.readline()
    others = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(busy)]
    try:
        for job in jobs:
            job.stdin.write("\n")
            job.stdin.flush()
        return max(float(job.communicate()[0]) for job in jobs)
    finally:
        for other in others:
            other.kill()
            other.wait()


def print_row(options: argparse.Namespace, label: str, job: list[str],
              settings: dict[str, str]) -> None:
    command = [str(options.bin / "bench_sharing"), *job]
    one_thread = settings | {"NDX_NUM_THREADS": "1"}
    ways = [lambda: slowest(command, one_thread),
            lambda: slowest(command, settings, copies=CORES),
            lambda: slowest(command, settings, busy=CORES),
            lambda: slowest(command, settings, copies=2 * CORES),
            lambda: slowest(command, one_thread, copies=2 * CORES),
            lambda: slowest(command, settings)]
    if options.before:
        ways.append(lambda: slowest([str(options.before / "bench_sharing"), *job], settings))
    rounds = []
    for turn in range(options.rounds):
        order = -1 if turn % 2 else 1  # so that none always follows the same one
        rounds.append([way() for way in ways[::order]][::order])
    alone, *others = map(statistics.median, zip(*rounds))
    print(f"{label:12}{job[0]:14}{1000 * alone:9.0f}",
          *(f"{time / alone:11.2f}" for time in others), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path)
    parser.add_argument("libraries", nargs="*", metavar="NAME=LIBRARY")
    parser.add_argument("--before", type=Path)
    parser.add_argument("--rounds", type=int, default=6)
    options = parser.parse_intermixed_args()
    generic = {name: {"use": "generic", "options": {"library": library}}
               for name, library in (pair.split("=", 1) for pair in options.libraries)}

    columns = [f"{CORES} copies", f"{CORES} busy", f"{2 * CORES} copies", "unthreaded", "idle"]
    print(f"{'':26}{'alone, ms':>9}",
          *(f"{name:>11}" for name in columns + (["idle before"] if options.before else [])))
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump({"backends": generic}, config)
        config.flush()
        for job, repeats in OWN_LOOPS.items():
            print_row(options, "ndx", [job, str(repeats)], {})
        for backend in ["openblas", "blis", *generic]:
            for job, repeats in VENDORS_WORK.items():
                print_row(options, backend, [job, str(repeats)],
                          {"NDX_BACKEND": backend, "NDX_CONFIG": config.name})


if __name__ == "__main__":
    main()
