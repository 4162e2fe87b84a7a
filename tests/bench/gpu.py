"""Times the cuda backend beside PyTorch, CuPy and JAX, which this Python must have, in float32.

A ratio is the best peer's time over ndx's. Every side starts with an empty cache of kernels, and
its results must agree with ndx's. The peers' products and factorisations are NVIDIA's own.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

EAGER, COMPILERS = ("PyTorch", "CuPy"), ("torch.compile", "jax.jit")
# For those that stream, the arrays of side x side that they read and write.
STREAMS = {"copy": 2, "add": 3, "add_row": 2, "exp": 2, "transpose": 2, "sum": 1, "sum_rows": 1,
           "sum_columns": 1, "max_rows": 1, "variance": 1, "cumsum": 2, "take_rows": 2,
           "concatenate": 4}
# The cases, their peers, and the least ratio that is aimed at.
GROUPS = {
    "Large, eager": ([*STREAMS, "sort", "sort_rows"], EAGER, 0.9),
    "NVIDIA's libraries": (["matmul", "solve", "cholesky", "qr", "eigh"], EAGER, 0.95),
    "bfloat16": (["matmul_bfloat16"], ("PyTorch",), 0.95),
    "Small": (["small_add", "small_sum"], ("PyTorch",), 2),
    "Fused": (["formula", "stencil", "softmax", "training"], COMPILERS, 1),
}


def measured(command, names):
    """The first call's seconds, the best call's and the checksum, by case."""
    with tempfile.TemporaryDirectory() as cache:
        caches = ("XDG_CACHE_HOME", "CUPY_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")
        environment = {**os.environ, "NDX_BACKEND": "cuda", **dict.fromkeys(caches, cache)}
        output = subprocess.run([*map(str, command), *names], env=environment, check=True,
                                stdout=subprocess.PIPE, text=True).stdout
    return {name: tuple(map(float, numbers))
            for name, *numbers in map(str.split, output.splitlines())}


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench gpu", description=__doc__)
    parser.add_argument("bin", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--side", type=int, default=8192, help="of the large square arrays")
    parser.add_argument("--peers", nargs="+", choices=EAGER + COMPILERS, default=EAGER + COMPILERS)
    parser.add_argument("--rehearse", action="store_true",
                        help="runs the peers on the CPU, which proves only that the results agree")
    options = parser.parse_args()
    sides = {"ndx": measured([options.bin / "bench_gpu", options.side],
                             [name for names, *_ in GROUPS.values() for name in names])}
    for peer in options.peers:
        sides[peer] = measured(
            [sys.executable, "-B", Path(__file__).with_name("gpu_peers.py"), peer,
             "cpu" if options.rehearse else "gpu", options.side],
            [name for names, peers, _ in GROUPS.values() if peer in peers for name in names])

    print("| Case | ndx, ms | Best peer | Ratio | Of a copy's bandwidth | First call, ms | Peer's |"
          "\n" + "|---" * 7 + "|")
    copy_seconds = min(times["copy"][1] for times in sides.values() if "copy" in times)
    for title, (names, peers, aim) in GROUPS.items():
        present, ratios = [peer for peer in peers if peer in sides], []
        for name in names if present else ():
            first, best, checksum = sides["ndx"][name]
            for peer in present:
                if not math.isclose(sides[peer][name][2], checksum, rel_tol=1e-3):
                    sys.exit(f"{name}: ndx gives {checksum}, and {peer} {sides[peer][name][2]}")
            peer = min(present, key=lambda peer: sides[peer][name][1])
            ratios.append(sides[peer][name][1] / best)
            share = f"{STREAMS[name] / 2 * copy_seconds / best:.0%}" if name in STREAMS else ""
            print(f"| `{name}` | {best * 1e3:.3g} | {peer} | {ratios[-1]:.2f} | {share} "
                  f"| {first * 1e3:.0f} | {sides[peer][name][0] * 1e3:.0f} |")
        if ratios:
            print(f"| **{title}** | | | mean {statistics.geometric_mean(ratios):.2f}, "
                  f"{sum(ratio < aim for ratio in ratios)} below {aim} | | | |")


if __name__ == "__main__":
    main()
