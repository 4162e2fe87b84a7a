"""What a row of the sweep's table says."""

import re
from dataclasses import dataclass

Scale = dict[str, tuple[int, int]]


def scale(tiny: tuple[int, int], cached: tuple[int, int], tenth: tuple[int, int],
          large: tuple[int, int]) -> Scale:
    """The values of n and m at each size. `tenth` is a tenth of the work of `large`."""
    return {"tiny": tiny, "cached": cached, "tenth": tenth, "large": large}


def squares(*sides: int) -> Scale:
    return scale(*((side, side) for side in sides))


GRID = scale((4, 4), (200, 250), (632, 632), (2000, 2000))
COSTLY = scale((4, 4), (100, 200), (316, 316), (1000, 1000))  # much work for each element
NARROW = scale((4, 3), (16_000, 3), (100_000, 3), (1_000_000, 3))
BATCH = scale((2, 3), (500, 3), (3000, 3), (30_000, 3))
MATRIX = squares(4, 200, 632, 2000)
PRODUCT = squares(4, 96, 371, 800)
FACTOR = squares(4, 64, 232, 500)
ITERATED = squares(4, 40, 93, 200)  # eigenproblems, and products that some peers do without BLAS

REAL = "float32 float64"
FLOATS = REAL + " float16 bfloat16"
INEXACT = REAL + " complex128"
INTEGERS = "int32 int64 uint8"
ORDERED = FLOATS + " " + INTEGERS
NUMBERS = ORDERED + " complex64 complex128"


@dataclass(eq=False)
class Row:
    """One use of an operation.

    Each library's spelling is `SETUP ;; STATEMENT; ...; RESULT`, of which only the result is
    needed and the setup is not timed. It may use the inputs, `n`, `m` and `dtype`. A peer that has
    no such operation gets an empty spelling.
    """

    title: str  # the public name, without `ndx::`, and then any words that tell its rows apart
    ndx: str
    numpy: str  # with SciPy
    torch: str = ""
    numexpr: str = ""  # a formula
    # `NAME[:KIND][[SHAPE]]` for each input. The kinds are in inputs.py; the defaults are `any` and
    # `[n,m]`. The input named `w` may be written.
    on: str = "a"
    dtypes: str = REAL  # the main one first
    scale: Scale | None = None  # GRID
    order: str = "C"
    compare: str = "elements"  # a function in agreement.py
    on_view: bool = False  # whether it reads a view of n x m elements that must not be expanded
    family: str = ""

    @property
    def name(self) -> str:
        return self.title.split()[0]

    @property
    def sizes(self) -> Scale:
        return self.scale or GRID

    def inputs(self) -> list[tuple[str, str, str]]:
        """The name, kind and shape of each."""
        found = re.findall(r"(\w+)(?::(\w+))?(?:\[(\S*)\])?", self.on)
        return [(name, kind or "any", shape or "n,m") for name, kind, shape in found]


def parts(spelling: str) -> tuple[str, list[str], str]:
    """The setup, the statements and the result."""
    setup, _, timed = spelling.rpartition(" ;; ")
    *statements, result = timed.split("; ")
    return setup, statements, result
