"""Times ndx's linear algebra, in three parts.

vendor: matmul and the factorisations against the same OpenBLAS, called directly.
small:  matmul against the backend, on both sides of the limits of ndx's own kernels.
routes: after `ndx tune`, the routed run against the best backend for each shape.
"""

import argparse
import json
import os
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path
from statistics import median

OPERATIONS = ["matmul", "solve", "cholesky", "qr", "eigh", "svd"]
SMALL_SHAPES = [f"{n},{n},{n}" for n in (2, 3, 4, 8, 12, 16, 24, 32, 48, 64, 65, 80, 128)] + [
    "16,1,16", "32,1,32", "1,32,32", "64,3,3", "64,3,64",
    "8,8,8,500", "8,8,8,10000", "7,7,7,10007"]


def output_of(*command: object, config: Path | None = None) -> str:
    environment = os.environ | ({"NDX_CONFIG": str(config), "NDX_BACKEND": ""} if config else {})
    return subprocess.run([str(word) for word in command], check=True, text=True,
                          stdout=subprocess.PIPE, env=environment).stdout


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def compare_with_vendor(options: argparse.Namespace) -> None:
    print_head("float64", "n", "Vendor, ms", "c order", "f order", "Transposed", "Vendor again")
    for name in options.operations:
        for size in options.sizes:
            lines = output_of(options.programs / "bench_linalg", "vendor", options.openblas, name,
                              size, options.seconds).splitlines()
            times = [[float(word) for word in line.split()] for line in lines]
            vendor, own = times[:3], times[3:]
            if name == "cholesky":
                vendor = [min(vendor[0], vendor[2], key=median)] * 3
            ratios = [median(x / y for x, y in zip(mine, theirs))
                      for mine, theirs in zip(own, [*vendor, times[0]])]
            print_row(name, size, f"{median(vendor[0]) * 1e3:.3g}", *(f"{x:.2f}" for x in ratios))


def compare_small(options: argparse.Namespace) -> None:
    for dtype in ("float32", "float64"):
        print_head(f"{dtype}: m, n, k, batch", "matmul, ns", "Into an array", "Blas", "Blas / into")
        lines = output_of(options.programs / "bench_linalg", "small", dtype, *options.shapes)
        best = [min(map(float, line.split())) * 1e9 for line in lines.splitlines()]
        for nth, shape in enumerate(options.shapes):
            times = best[3 * nth:3 * nth + 3]
            print_row(shape.replace(",", ", "), *(f"{each:.0f}" for each in times),
                      f"{times[2] / times[1]:.2f}")


def compare_routes(options: argparse.Namespace) -> None:
    ndx = options.programs / "ndx"
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "ndx.json"
        config.write_text("{}")
        start = time.perf_counter()
        tuned = json.loads(output_of(ndx, "tune", "--json", config=config))
        print(f"\nndx tune wrote {len(tuned['routes'])} routes in "
              f"{time.perf_counter() - start:.0f} s.")
        results = json.loads(output_of(ndx, "bench", "--json", config=config))["results"]
    usual = tuned["against"]
    print_head("float64", "Best", "Its time, us", f"{usual} / best", "Routed / best")
    misses = 0
    for result in results:
        best = result["seconds"][result["best"]]
        routed = result["routed_ratio"] or result["seconds"][usual] / best
        misses += routed > 1.05
        print_row(f"{result['routine']} {' x '.join(map(str, result['sizes'].values()))}",
                  result["best"], f"{best * 1e6:.3g}", f"{result['seconds'][usual] / best:.2f}",
                  f"{routed:.2f}")
    print(f"\n{len(results) - misses} of {len(results)} shapes are within 5% of the best backend.")


PARTS = {"vendor": compare_with_vendor, "small": compare_small, "routes": compare_routes}


def main() -> None:
    libraries = Path("/usr/lib") / (sysconfig.get_config_var("MULTIARCH") or "")
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="the build's bin; scripts/bench gives it")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--operations", nargs="+", choices=OPERATIONS, default=OPERATIONS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[256, 500, 1024])
    parser.add_argument("--seconds", type=float, default=8, help="for each operation and size")
    parser.add_argument("--shapes", nargs="+", default=SMALL_SHAPES, metavar="M,N,K[,BATCH]")
    parser.add_argument("--openblas", default=libraries / "openblas-openmp/libopenblas.so.0",
                        help="the shared build of the OpenBLAS that is in the backend")
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
