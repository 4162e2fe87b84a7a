"""Times fuse beside jax.jit, and beside loops that Numba compiles, in the cache and out of it.

A ratio is the peer's time over ndx's. A peer's first call includes its compilation.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from programs.contest import Command, arguments_in, contest, serve

# The sizes in the cache, and out of it.
CASES = {
    "jacobi_2d": ((200, 100), (4000, 4)),
    "heat_3d": ((34, 100), (250, 4)),
    "layer_norm_gelu": ((128, 768), (32768, 768)),
    "softmax_by_hand": ((100, 1000), (25000, 1000)),
}


def run_peer(peer: str, name: str, inputs: str, results: str, seconds: str) -> str:
    if peer == "JAX":
        from programs.compiled.on_jax import prepared
    else:
        from programs.compiled.on_numba import prepared
    return serve(prepared(name, arguments_in(inputs)), results, float(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench compilers", description=__doc__)
    parser.add_argument("bin", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--rounds", type=int, choices=range(1, 10), default=3, metavar="1..9",
                        help="turns of each side")
    options = parser.parse_args()
    peers = ("JAX", "Numba")
    python = [os.environ["BENCH_COMPILERS_PYTHON"], "-B"]
    sides: dict[str, Command] = {
        "ndx": [options.bin / "bench_programs", "fused"],
        **{peer: [*python, __file__, "--peer", peer] for peer in peers},
        "NumPy": [sys.executable, "-B", Path(__file__).with_name("programs.py"), "--peer"]}
    print("| Program | Sizes | ndx, ms | `jax.jit` | Numba | First call, ms: ndx | JAX | Numba |\n"
          "|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only:
            for sizes in CASES[name]:
                times = contest(name, sizes, sides, Path(folder), options.rounds, 0.3)
                own = times["ndx"].best
                cells = [f"`{name}`", ", ".join(map(str, sizes)), f"{own * 1e3:.3g}",
                         *(f"{times[peer].best / own:.2f}" for peer in peers),
                         f"{times['ndx'].first * 1e3:.3g}",
                         *(f"{times[peer].first * 1e3:.0f}" for peer in peers)]
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        print(run_peer(*sys.argv[2:]))
    else:
        main()
