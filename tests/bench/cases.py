"""The cases of arrays.py, and the shapes at which each is run."""

from dataclasses import dataclass

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Shapes:
    large: Shape
    odd: Shape
    cached: Shape
    tenth: Shape  # of the large one's data


SQUARE = Shapes((4096, 4096), (3001, 5003), (256, 256), (1295, 1295))
NARROW = Shapes((4_000_000, 3), (2_500_001, 5), (20_000, 3), (400_000, 3))
IMAGES = Shapes((32, 64, 56, 56), (31, 61, 57, 59), (2, 32, 32, 32), (3, 64, 58, 58))
VECTOR = Shapes((4_000_000,), (3_333_337,), (50_000,), (400_000,))
PRODUCT = Shapes((1024, 1024), (1001, 1001), (128, 128), (324, 324))
BATCH = Shapes((10_000, 8, 8), (10_007, 7, 7), (500, 8, 8), (1000, 8, 8))


@dataclass(frozen=True)
class Case:
    title: str
    name: str  # by which the contenders know it
    shapes: Shapes
    # For a case that memory should bound: the plain loop (arrays read, written) that it is compared
    # with, and how many bytes it moves for each of that loop's.
    plain: str = ""
    traffic: float = 1


CASES = [
    Case("a + b", "add", SQUARE, "2,1"),
    Case("a + b into an array", "add_into", SQUARE, "2,1"),
    Case("a + transposed b", "add_transposed", SQUARE),
    Case("a * b + c * 2, fused", "fused", SQUARE, "3,1"),
    Case("(N, 3) + a row", "add_row", NARROW, "1,1"),
    Case("exp", "exp", SQUARE, "1,1"),
    Case("tanh", "tanh", SQUARE),
    Case("softmax over rows", "softmax", SQUARE),
    Case("sum of all", "sum", SQUARE, "1,0"),
    Case("sum of each row", "sum_axis1", SQUARE, "1,0"),
    Case("sum of each column", "sum_axis0", SQUARE, "1,0"),
    Case("(N, 3) sums, axis 0", "sum_axis0", NARROW, "1,0"),
    Case("(N, 3) sums, axis 1", "sum_axis1", NARROW, "1,0", 4 / 3),
    Case("variance of each column", "var_axis0", SQUARE, "1,0"),
    Case("argmax of each column", "argmax_axis0", SQUARE, "1,0"),
    Case("argmax of each row", "argmax_axis1", SQUARE, "1,0"),
    Case("transposed copy", "transpose", SQUARE),
    Case("NCHW to NHWC", "channels_last", IMAGES),
    Case("concat along axis 1", "concat", SQUARE, "1,1", 2),
    Case("rows picked by index", "take", SQUARE, "1,1"),
    Case("cast to float16", "to_float16", SQUARE, "1,1", 0.75),
    Case("sort", "sort", VECTOR),
    Case("normal draws", "normal", VECTOR),
    Case("matmul", "matmul", PRODUCT),
    Case("batch of small products", "matmul", BATCH),
]

# Each is compared with the one peer that is named.
TINY = [("4 x 4 add", "add", "xtensor"), ("4 x 4 product", "matmul", "Eigen")]
