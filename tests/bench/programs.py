"""Times whole programs, each written line for line in NumPy and in ndx.

ndx runs each as it is, and wrapped whole in fuse. A ratio is NumPy's best time over ndx's.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from programs import PROGRAMS
from programs.contest import (Command, arguments_in, contest, contest_parser, require_agreement,
                              serve)

FORMS = ("eager", "fused")


def run_in_numpy(name: str, inputs: str, results: str, seconds: str) -> str:
    arguments = arguments_in(inputs)
    return serve(lambda: PROGRAMS[name].function(np, *arguments), results, float(seconds))


def check(names: list[str], runner: Path, folder: Path, device: list[str] | None) -> None:
    # Whatever the person who runs the tests has configured must not reach them.
    settings = ("NDX_BACKEND", "NDX_CONFIG", "NDX_BACKEND_PATH", "NDX_PLUGINS")
    environment = {key: value for key, value in os.environ.items() if key not in settings}
    environment["XDG_CONFIG_HOME"] = str(folder)
    if device:
        environment["NDX_BACKEND_PATH"], environment["NDX_BACKEND"] = device
    inputs = f"{folder}/inputs.npz"
    for name in names:
        program = PROGRAMS[name]
        # On the host, fuse defers only large work.
        for form, sizes in zip(FORMS, (program.small, program.small if device else program.large)):
            np.savez(inputs, *program.inputs(sizes))
            run_in_numpy(name, inputs, f"{folder}/NumPy.npz", "0")
            command: Command = [runner, form, name, inputs, f"{folder}/{form}.npz", "0"]
            place = subprocess.check_output(command, env=environment, text=True).split()[0]
            if place != (device[1] if device else "cpu"):
                sys.exit(f"{name}: the result was made on {place}")
            require_agreement(name, form, folder)
    print(f"{len(names)} programs agree with NumPy")


def main() -> None:
    parser = contest_parser("programs", __doc__, "programs")
    parser.add_argument("--json", type=Path, help="where to write the times, in seconds")
    parser.add_argument("--check", action="store_true", help="only compare the results")
    parser.add_argument("--device", nargs=2, metavar=("FOLDER", "NAME"),
                        help="the backend on which to check")
    options = parser.parse_args()
    names = [name for name in PROGRAMS if any(part in name for part in options.only)]
    if not names:
        parser.error(f"--only matches none of {', '.join(PROGRAMS)}")
    if options.rounds < 1 or options.seconds <= 0:
        parser.error("--rounds and --seconds must be positive")
    runner = options.bin / "bench_programs"
    with tempfile.TemporaryDirectory() as folder:
        if options.check:
            return check(names, runner, Path(folder), options.device)
        sides: dict[str, Command] = {form: [runner, form] for form in FORMS}
        sides["NumPy"] = [sys.executable, "-B", __file__, "--peer"]
        print(f"{'program':24}{'eager, ms':>10}{'fused, ms':>10}{'NumPy, ms':>10}"
              f"{'eager':>8}{'fused':>8}{'gain':>8}")
        best, ratios = {}, []
        for name in names:
            times = contest(name, PROGRAMS[name].large, sides, Path(folder), options.rounds,
                            options.seconds)
            best[name] = {side: times[side].best for side in sides}
            eager, fused, numpy = best[name].values()
            ratios.append((numpy / eager, numpy / fused, eager / fused))
            print(f"{name:24}" + "".join(f"{time * 1e3:10.2f}" for time in best[name].values()) +
                  "".join(f"{ratio:8.2f}" for ratio in ratios[-1]), flush=True)
    for label, summary in (("geometric mean", statistics.geometric_mean), ("lowest", min)):
        print(f"{label:54}" + "".join(f"{summary(column):8.2f}" for column in zip(*ratios)))
    if options.json:
        report = {"numpy": np.__version__, "programs": best}
        options.json.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        print(run_in_numpy(*sys.argv[2:]))
    else:
        main()
