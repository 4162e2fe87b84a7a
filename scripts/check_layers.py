#!/usr/bin/env python3
"""Checks the layers that docs/architecture.md draws: that #include lines run one way, that the
front end touches no element and starts no loop over threads, and that nothing below calls it.

usage: check_layers.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder of core/ may use those before it.
LAYERS = ["base", "runtime", "array", "primitives", "cpu", "device", "dispatch", "ops",
          "gradients", "raw", "sparse", "io", "mpi", "tool"]
FOR_KERNELS = ("base/", "primitives/operations.hpp", "cpu/kernels/")
NOT_FOR_FRONT_END = re.compile(
    r"cpu/|device/|base/(threads|crew)|array/(blocks|backing)|runtime/(call|device)|"
    r"ndx/(typed_view|vectorize|blas|lapack)\.hpp|(thread|future|execution|omp\.h)$")
# The public headers whose functions the front end defines.
FRONT_END_HEADERS = re.compile(
    r"ndx/(arithmetic|arranging|averaging|creation|fft|gradients|indexing|joining|linalg|logic|"
    r"math|ndx|nn|numeric|products|random|reductions|saturate|scans|selection|sets|signal|sorting|"
    r"statistics|tensors|views)\.hpp")
# Of the last two they use only what needs no libndx.
FOR_BACKENDS = ("abi", "sdk", "dtype.hpp", "half.hpp")
FOR_PYTHON = ("base/", "array/", "dispatch/touch.hpp", "io/dlpack_types.hpp")
# The same order for the folders of backends/cuda/.
CUDA_LAYERS = ["kernels", "sort", "runtime", "launch", "primitives", "linalg", "signal", "routines"]
# Optional headers, which ndx.hpp leaves out, that exist to meet another library.
BRIDGES = {"eigen.hpp": "Eigen/", "dlpack.hpp": "dlpack/", "fmt.hpp": "fmt/"}

INCLUDE = re.compile(r'^#include [<"]([^>"]+)', re.MULTILINE)
COMMENT_OR_TEXT = re.compile(r'//[^\n]*|"(?:[^"\\\n]|\\.)*"')
MEMBER = r"(?:\.|->)(?:template )?"
TOUCHES_ELEMENTS = re.compile(
    rf"\b(?:(?:host_|exposed_)bytes|bytes_of|elements_of|bring_to_host|"
    rf"Access::buffer|Hold|TypedView)\b|{MEMBER}(?:data|at)<")
SKIPS_DEFERRED_WORK = re.compile(r"\b(?:bytes_of|elements_of)\b")
GOES_BELOW = re.compile(r"\b(?:cpu|kernels|device)::")
STARTS_THREADS = re.compile(r"\b(?:parallel_for|threads_for|std::j?thread|pragma omp)\b")
CALLS_FRONT_END = re.compile(rf"{MEMBER}(?:(?:astype|ravel|reshape|flatten|to_host)\(|to_vector<)")
BELOW_THE_SEAM = LAYERS[:LAYERS.index("ops")]


def core_objection(parts: tuple[str, ...], header: str) -> str | None:
    layer, folder = parts[1], header.split("/")[0]
    if layer == "ops" and NOT_FOR_FRONT_END.match(header):
        return "the front end reaches elements and threads only through dispatch/"
    if layer in BELOW_THE_SEAM and FRONT_END_HEADERS.match(header):
        return "nothing below the seam may call the front end"
    if folder not in LAYERS or "/" not in header:
        return None
    if parts[1:3] == ("cpu", "kernels"):
        return None if header.startswith(FOR_KERNELS) else "the kernels know no arrays"
    if LAYERS.index(folder) > LAYERS.index(layer):
        return f"{layer}/ may not use {folder}/"
    return None


def objection(parts: tuple[str, ...], header: str) -> str | None:
    """Why the file whose path has these parts may not include the header, if it may not."""
    if parts[0] == "core":
        return core_objection(parts, header)
    folder = header.split("/")[0] if "/" in header else ""
    if parts[:2] == ("api", "blas"):
        return "of core/, the drop-in BLAS may use only runtime/" if folder in LAYERS[2:] else None
    if parts[:2] == ("api", "python"):
        if parts[3] == "bridge" and folder == "functions":
            return "bridge/ may not use functions/"
        is_allowed = folder not in LAYERS or header.startswith(FOR_PYTHON)
        return None if is_allowed else "the Python module computes only through the public headers"
    is_outside = parts[0] != "api" or parts[3] in ("abi", "sdk")
    if parts[:2] == ("backends", "cuda") and folder in CUDA_LAYERS:
        is_later = parts[2] in CUDA_LAYERS[:CUDA_LAYERS.index(folder)]
        return f"{parts[2]}/ may not use {folder}/" if is_later else None
    if folder in LAYERS:
        return "only core/ may use core/"
    if folder == "ndx" and is_outside and header.split("/")[1] not in FOR_BACKENDS:
        return "backends, plugins and the SDK may use only ndx/abi and ndx/sdk"
    if parts[0] == "api" and folder not in ("", "ndx", "sys"):
        if not header.startswith(BRIDGES.get(parts[-1], "\0")):
            return "public headers may use only the standard library"
    return None


def objections(parts: tuple[str, ...], source: str) -> Iterator[str]:
    for header in INCLUDE.findall(source):
        if reason := objection(parts, header):
            yield f"includes {header}: {reason}"
    if parts[0] != "core":
        return
    rules = []
    if parts[1] == "ops":
        rules = [(TOUCHES_ELEMENTS, "the front end may not touch an element"),
                 (GOES_BELOW, "the front end reaches elements only through dispatch/"),
                 (STARTS_THREADS, "the front end may not start a loop over threads")]
    elif parts[1] in BELOW_THE_SEAM:
        rules = [(CALLS_FRONT_END, "nothing below the seam may call the front end")]
    elif parts[1] != "tool":
        rules = [(SKIPS_DEFERRED_WORK, "above the seam, use dispatch/touch.hpp for elements")]
    code = COMMENT_OR_TEXT.sub("", source)
    for pattern, reason in rules:
        for name in sorted(set(pattern.findall(code))):
            yield f"uses {name}: {reason}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    count = 0
    for top in ("api", "core", "backends", "plugins"):
        for path in sorted((root / top).rglob("*.[ch]pp")):
            relative = path.relative_to(root)
            for line in objections(relative.parts, path.read_text()):
                print(f"{relative}: {line}")
                count += 1
    return 1 if count else 0


if __name__ == "__main__":
    sys.exit(main())
