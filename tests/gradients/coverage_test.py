"""Every public operation has a row in the table of gradients, or a reason to have none.

The arguments are a compiler and the folder of headers.
"""

import re
import sys
import unittest
from fnmatch import fnmatchcase
from pathlib import Path

from sweep.public_names import public_names

# `*` is a wildcard, and a header means all of it that has no row.
REASONS = {
    "give booleans or integers, which are constants": """
        logic.hpp argm* nanargm* all_of any_of count_nonzero argsort searchsorted isin nonzero
        argwhere flatnonzero unravel_index ix_ linalg::matrix_rank shares_memory lexsort
        digitize""",
    "take integers alone": "*::operator[&|^]= *::operator<<= *::operator>>=",
    "make arrays from numbers, shapes or files": """
        creation.hpp factory.hpp random.hpp wrap.hpp table.hpp safetensors.hpp fft::*freq hanning
        hamming blackman bartlett kaiser logspace geomspace""",
    "give numbers or text, which are constants": """
        NDArray::item NDArray::to_vector NDArray::operator?[bT]* print.hpp csv.hpp mtx.hpp npy.hpp
        fmt.hpp stop_gradient""",
    "work through addresses, and refuse a followed array": """
        NDArray::at NDArray::data typed_view.hpp vectorize.hpp blas.hpp lapack.hpp dlpack.hpp
        eigen.hpp mpi/*.hpp""",
    "loop over the stored entries, and refuse followed ones": "sparse.hpp",
    "take gradients, which the table does to the second order": "gradients.hpp",
    "compute nothing": """
        NDArray::*NDArray NDArray::shape NDArray::strides NDArray::rank NDArray::size NDArray::dtype
        NDArray::is_* NDArray::device NDArray::tensors_along_dimension shape.hpp dtype.hpp
        subscript.hpp scalar.hpp half.hpp array_list.hpp ndindex.hpp Tensors::* Operand::*
        Destination* Selector::* Selection::Selection PadWidths::* Quantiles::* linalg::NormOrder::*
        Fused::* backend.hpp memory.hpp simd.hpp abi/*.hpp sdk/*.hpp testing.hpp
        NDArray::end NDArray::Iterator::* fft::next_fast_len result_type""",
}

COMPILER, FOLDER = sys.argv[1], Path(sys.argv[2])
NAMES = {(str(header.relative_to(FOLDER)), name) for header in FOLDER.rglob("*.hpp")
         for name in public_names(header.read_text(), COMPILER)}
ROWS = {name for table in Path(__file__).parent.glob("*_rows.cpp")
        for name in re.findall(r'ROW\("([^" ]+)', table.read_text())}
PATTERNS = " ".join(REASONS.values()).split()


def faults(names: set[tuple[str, str]], rows: set[str], patterns: list[str]) -> list[str]:
    def matched(pattern: str) -> set[tuple[str, str]]:
        return {pair for pair in names if any(fnmatchcase(text, pattern) for text in pair)}

    excused = set().union(*map(matched, patterns))
    return [*(f"{name} in {header} needs a row in tests/gradients, or a reason to have no gradient"
              for header, name in sorted(names - excused) if name not in rows),
            *(f"the row {name} names nothing public" for name in rows - {n for _, n in names}),
            *(f"the reason for {each} matches nothing" for each in patterns if not matched(each))]


class Coverage(unittest.TestCase):
    def test_the_table_is_whole(self) -> None:
        found = faults(NAMES, ROWS, PATTERNS)
        self.assertFalse(found, "\n" + "\n".join(found))

    def test_each_kind_of_gap_is_found(self) -> None:
        found = faults(NAMES | {("math.hpp", "new")}, ROWS - {"exp"} | {"old"}, [*PATTERNS, "gone"])
        self.assertEqual([fault.split(" needs")[0] for fault in found], [
            "exp in math.hpp", "new in math.hpp", "the row old names nothing public",
            "the reason for gone matches nothing"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
