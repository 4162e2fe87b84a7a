"""What the tests of the Python module share."""

import os
import subprocess
import sys

import numpy

import ndx

DTYPES = ("bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 "
          "complex64 complex128").split()


def assert_same(got, wanted, rtol=1e-12):
    """An ndx result and NumPy's: the same structure, dtypes, shapes and values."""
    if isinstance(wanted, (tuple, list)):
        assert len(got) == len(wanted)
        for mine, theirs in zip(got, wanted):
            assert_same(mine, theirs, rtol)
    elif isinstance(got, ndx.NDArray):
        numpy.testing.assert_allclose(numpy.asarray(got), wanted, rtol, rtol, strict=True)
    else:
        assert not isinstance(got, numpy.ndarray) and got == wanted


def run_python(source, **environment):
    """The output of a program that must end cleanly, in silence on its standard error."""
    done = subprocess.run([sys.executable, "-c", source], env=os.environ | environment, text=True,
                          capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()
