"""Prints the peers' versions, and fails if they are without MKL where it is to be had."""

import os
import platform
import sys
from pathlib import Path

import numexpr
import numpy
import scipy.linalg
import torch


def main() -> None:
    # conda-forge's NumPy and SciPy run on whichever library this link leads to.
    blas = (Path(sys.prefix) / "lib/libblas.so.3").resolve().name
    on_mkl = {"NumPy": "mkl" in blas, "SciPy": "mkl" in blas,
              "PyTorch": torch.backends.mkl.is_available(), "numexpr": numexpr.use_vml}
    versions = [module.__version__ for module in (numpy, scipy, torch, numexpr)]
    print(f"{os.environ['OMP_NUM_THREADS']} threads;",
          ", ".join(f"{name} {version} {'on' if mkl else 'without'} MKL"
                    for (name, mkl), version in zip(on_mkl.items(), versions)))
    if (platform.system(), platform.machine()) == ("Linux", "x86_64") and not all(on_mkl.values()):
        sys.exit(f"bench: peers without MKL are weaker. Remove {sys.prefix} and run this again.")


if __name__ == "__main__":
    main()
