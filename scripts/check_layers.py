#!/usr/bin/env python3
"""Checks that #include lines run one way, as docs/architecture.md draws them."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each folder of core/ may use those before it, except that the kernels know only base/.
LAYERS = ["base", "runtime", "array", "cpu", "ops", "raw", "sparse", "io", "tool"]
# Optional headers, which ndx.hpp leaves out, that exist to meet another library.
BRIDGES = {"eigen.hpp": "Eigen/", "dlpack.hpp": "dlpack/"}
INCLUDE = re.compile(r'^#include ([<"])([^>"]+)', re.MULTILINE)


def objection(parts: tuple[str, ...], header: str) -> str | None:
    """Why the file whose path has these parts may not include the header, if it may not."""
    folder = header.split("/")[0] if "/" in header else ""
    if parts[0] == "core":
        if folder not in LAYERS:
            return None
        allowed = LAYERS[:LAYERS.index(parts[1]) + 1]
        if parts[1] == "kernels":
            allowed = ["base", "kernels"]
        return None if folder in allowed else f"{parts[1]}/ may not use {folder}/"
    is_outside = parts[0] != "api" or parts[3] in ("abi", "sdk")
    if folder in LAYERS:
        return "only core/ may use core/"
    if folder == "ndx" and is_outside and header.split("/")[1] not in ("abi", "sdk"):
        return "backends, plugins and the SDK may use only ndx/abi and ndx/sdk"
    if parts[0] == "api" and folder not in ("", "ndx", "sys"):
        if not header.startswith(BRIDGES.get(parts[-1], "\0")):
            return "public headers may use only the standard library"
    return None


def main() -> int:
    objections = 0
    for top in ("api", "core", "backends", "plugins"):
        for path in sorted((ROOT / top).rglob("*.[ch]pp")):
            relative = path.relative_to(ROOT)
            for _, header in INCLUDE.findall(path.read_text()):
                if reason := objection(relative.parts, header):
                    print(f"{relative}: includes {header}: {reason}")
                    objections += 1
    return 1 if objections else 0


if __name__ == "__main__":
    sys.exit(main())
