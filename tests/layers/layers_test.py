"""Shows that the layer check, whose path is the argument, refuses what it should."""

import subprocess
import sys
import tempfile
from pathlib import Path

FRONT_END = "core/ops/shape/a.cpp"
# A file, its text, and a part of the objection; None where there must be none.
CASES = [
    (FRONT_END, "auto* p = bytes_of(x);", "touch an element"),
    (FRONT_END, "x.data<float>()[0] = 1;", "touch an element"),
    (FRONT_END, "out->template at<T>(0);", "touch an element"),
    (FRONT_END, "elements_of<float>(x);", "touch an element"),
    (FRONT_END, "TypedView<float> v(x);", "touch an element"),
    (FRONT_END, "cpu::copy_elements(x, y);", "only through dispatch"),
    (FRONT_END, '#include "cpu/iterate/map.hpp"', "only through dispatch"),
    (FRONT_END, "#include <thread>", "only through dispatch"),
    (FRONT_END, "parallel_for(n, 2, body);", "over threads"),
    (FRONT_END, "#pragma omp parallel for", "over threads"),
    (FRONT_END, '#include "dispatch/run.hpp"\nf(list.data(), "bytes_of"); // parallel_for', None),
    ("core/sparse/a.cpp", "parallel_for(n, 2, body); host_bytes(name, x);", None),
    ("core/sparse/a.cpp", "bytes_of(x);", "use dispatch/touch.hpp"),
    ("core/cpu/axes/a.cpp", '#include "ops/copying.hpp"', "may not use ops/"),
    ("core/cpu/axes/a.cpp", '#include "ndx/reductions.hpp"', "call the front end"),
    ("core/cpu/axes/a.cpp", "y = x.astype(d);", "call the front end"),
    ("core/cpu/kernels/a.cpp", '#include "array/access.hpp"', "know no arrays"),
    ("backends/a/a.cpp", '#include "ndx/ndarray.hpp"', "only ndx/abi"),
]


def main():
    wrong = 0
    for name, source, objection in CASES:
        with tempfile.TemporaryDirectory() as root:
            file = Path(root, name)
            file.parent.mkdir(parents=True)
            file.write_text(source + "\n")
            done = subprocess.run([sys.executable, sys.argv[1], root], capture_output=True,
                                  text=True, check=False)
        if done.returncode != (1 if objection else 0) or (objection or "") not in done.stdout:
            print(f"{name}: {source!r} gave {done.returncode}: {done.stdout}{done.stderr}")
            wrong += 1
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
