"""Rows for the operations that work element by element."""

from typing import Any

from .row import FLOATS, INEXACT, INTEGERS, NARROW, NUMBERS, ORDERED, REAL, Row

NUMEXPR = """abs floor ceil trunc sign conj sqrt exp expm1 log log2 log10 log1p sin cos tan arcsin
    arccos arctan arctan2 sinh cosh tanh arcsinh arccosh arctanh hypot copysign nextafter fmod
    maximum minimum isnan isinf isfinite signbit""".split()


def call(name: str, dtypes: str = REAL, on: str = "a", **spellings: str) -> Row:
    """A function that every library names alike, unless `spellings` says otherwise."""
    text = f"{name}({', '.join(word[0] for word in on.split())})"
    alike = {"ndx": text, "numpy": "np." + text, "torch": "torch." + text,
             "numexpr": text if name in NUMEXPR else ""}
    return Row(name, **alike | spellings, on=on, dtypes=dtypes)


def formula(title: str, text: str, dtypes: str = "float32", on: str = "a b", **more: Any) -> Row:
    """An expression that every library spells alike."""
    return Row(title, **dict.fromkeys(["ndx", "numpy", "torch", "numexpr"], text) | more, on=on,
               dtypes=dtypes)


def infix(name: str, symbol: str, dtypes: str, on: str = "a b") -> list[Row]:
    """A function, and its operator in the main dtype."""
    text = f"a {symbol} b"
    return [formula(name, text, dtypes, on, ndx=f"{name}(a, b)"),
            formula(f"operator{symbol}", text, dtypes.split()[0], on)]


def update(symbol: str, dtypes: str, on: str = "w b") -> Row:
    text = f"w {symbol} b; w"
    return Row(f"NDArray::operator{symbol}", text, text, text, on=on, dtypes=dtypes)


COMPARED = "float32 float64 float16 int32"
ARITHMETIC = [
    *infix("add", "+", NUMBERS),
    *infix("subtract", "-", INEXACT + " int32"),
    *infix("multiply", "*", NUMBERS),
    *infix("divide", "/", FLOATS + " complex64 complex128", "a b:positive"),
    formula("operator+ of a row", "a + b", REAL + " int32", "a b[m]"),
    formula("operator+ of a column", "a + b", REAL, "a b[n,1]"),
    formula("operator+ of a narrow row", "a + b", REAL, "a b[m]", scale=NARROW),
    formula("operator+ of a mask", "a + b", REAL, "a b:mask"),
    formula("operator* by a number", "a * 3", INEXACT + " bfloat16 int32", "a"),
    formula("operator/ by a number", "a / 3", INEXACT, "a"),
    Row("operator+ of a transpose", "a + b.transpose()", "a + b.T", "a + b.T", on="a b[m,n]"),
    Row("operator+ of every other column", "a(all, range(0, m, 2)) + b(all, range(1, m, 2))",
        "a[:, ::2] + b[:, 1::2]", "a[:, ::2] + b[:, 1::2]", on="a b"),
    Row("add into an array", "add(a, b, w); w", "np.add(a, b, out=w)", "torch.add(a, b, out=w)",
        on="a b w"),
    call("floor_divide", REAL + " int32 int64", "a:wide b:positive"),
    Row("floor_divide by a number", "floor_divide(a, 7)", "a // 7", "a // 7", on="a:wide",
        dtypes=INTEGERS),
    call("remainder", REAL + " int32 int64", "a:wide b:positive"),
    formula("operator% by a number", "a % 7", INTEGERS + " " + REAL, "a:wide", numexpr=""),
    call("fmod", REAL + " int32", "a:wide b:positive", numexpr=""),
    call("power", INEXACT, "a:positive b", torch="a ** b", numexpr="a ** b"),
    formula("power of integers", "a ** b", "int32 int64", "a:small b:small", ndx="power(a, b)"),
    *(formula(f"power {exponent}", f"a ** {exponent}", dtypes, "a:positive",
              ndx=f"power(a, {exponent})")
      for exponent, dtypes in [(2, INEXACT + " int64"), (3, REAL + " int64"), (-1.5, REAL),
                               (0.5, REAL)]),
    call("maximum", ORDERED, "a b"),
    call("minimum", REAL + " int32", "a b"),
    call("fmax", on="a:gaps b"),
    call("fmin", on="a:gaps b"),
    call("copysign", on="a b"),
    call("nextafter", on="a b"),
    Row("clip", "clip(a, 3, 50)", "np.clip(a, 3, 50)", "a.clamp(3, 50)", on="a:wide",
        dtypes=FLOATS + " int32 uint8"),
    call("negative", INEXACT + " int32", numexpr="-a"),
    call("positive", "float32", torch="a.clone()"),
    formula("operator- of one array", "-a", on="a"),
    call("abs", FLOATS + " complex64 complex128"),
    Row("abs of integers", "abs(a)", "np.abs(a)", "a.abs()", dtypes="int32"),
    call("sign", REAL + " int32"),
    call("square", INEXACT + " int32", numexpr="a * a"),
    call("reciprocal", INEXACT, "a:positive", numexpr="1 / a"),
    *(call(name, on="a:wide") for name in ("floor", "ceil", "trunc", "round")),
    Row("round to decimals", "round(a, 2)", "a.round(2)", "a.round(decimals=2)", on="a:wide"),
    *(Row(name, f"{name}(a).copy()", f"a.{name}.copy()", f"a.{name}.contiguous()",
          dtypes="complex128 complex64") for name in ("real", "imag")),
    call("conj", "complex128 complex64", torch="a.conj_physical()"),
    call("angle", "complex128 complex64"),
    update("+=", FLOATS + " int32 complex128"),
    update("-=", "float32"),
    update("*=", INEXACT, "w b:sign"),
    update("/=", REAL, "w b:sign"),
    update("%=", "int32", "w b:positive"),
    *(update(symbol, "int32") for symbol in ("&=", "|=", "^=")),
    *(update(symbol, "int32", "w b:small") for symbol in ("<<=", ">>=")),
    formula("fuse", "a * b + c * 2", REAL, "a b c",
            ndx="auto f = fuse([](auto x, auto y, auto z) { return x * y + z * 2; }) ;; "
                "f(a, b, c)"),
    Row("fuse with a sum",
        "auto f = fuse([](auto x, auto y) { return sum(square(x - y), 1); }) ;; f(a, b)",
        "np.square(a - b).sum(1)", "(a - b).square().sum(1)", "sum((a - b) ** 2, 1)", on="a b"),
    formula("vectorize", "a * b + 1", "float64", ndx="product_plus_one_by_vectorize(a, b)"),
    Row("average", "average({a, b, c})", "(a + b + c) / 3", "(a + b + c) / 3", "(a + b + c) / 3",
        on="a b c"),
    Row("average_and_propagate", "auto v = b.copy() ;; average_and_propagate({w, v})",
        "v = b.copy() ;; r = (w + v) / 2; w[...] = r; v[...] = r; r",
        "v = b.clone() ;; r = (w + v) / 2; w[...] = r; v[...] = r; r", on="w b"),
    Row("accumulate", "accumulate(w, {a, b}); w", "w += a; w += b; w", "w.add_(a).add_(b)",
        on="w a b"),
]

MATH = [
    *(call(name, FLOATS + " complex64 complex128", "a:positive") for name in ("sqrt", "log")),
    call("exp", FLOATS + " complex64 complex128"),
    *(call(name, FLOATS + " complex128") for name in ("sin", "tanh")),
    Row("cos of wide angles", "cos(a)", "np.cos(a)", "a.cos()", "cos(a)", on="a:wide"),
    call("cbrt", torch=""),
    *(call(name, on="a:positive") for name in ("log2", "log10", "log1p")),
    *(call(name) for name in "exp2 expm1 cos tan arcsin arccos arctan sinh cosh arcsinh".split()),
    call("arccosh", on="a:above_one"),
    call("arctanh"),
    *(call(name, on="a b") for name in ("hypot", "logaddexp", "arctan2")),
    call("erf", REAL + " bfloat16", numpy="scipy.special.erf(a)"),
    call("erfc", numpy="scipy.special.erfc(a)"),
    call("sigmoid", FLOATS, numpy="scipy.special.expit(a)", numexpr="1 / (1 + exp(-a))"),
    call("relu", FLOATS, numpy="np.maximum(a, 0)"),
    *(Row(f"{name} axis {axis}", f"{name}(a, {axis})", f"scipy.special.{name}(a, {axis})",
          f"a.{name}({axis})", dtypes=dtypes)
      for name, dtypes in [("softmax", REAL + " bfloat16"), ("log_softmax", REAL)]
      for axis in (0, 1)),
]

LOGIC = [
    *infix("equal", "==", COMPARED + " uint8 complex128"),
    *infix("less", "<", COMPARED + " bfloat16 int64"),
    *infix("not_equal", "!=", REAL),
    *infix("less_equal", "<=", REAL),
    *infix("greater", ">", REAL),
    *infix("greater_equal", ">=", REAL),
    formula("operator> with a number", "a > 0", COMPARED, "a"),
    *(call(f"logical_{name}", "bool float32", "a b") for name in ("and", "or", "xor")),
    call("logical_not", "bool float32"),
    Row("operator!", "!a", "~a", "~a", dtypes="bool"),
    call("where", REAL + " float16 int32 uint8 complex128", "c:mask a b", numexpr="where(c, a, b)"),
    *infix("bitwise_and", "&", INTEGERS + " bool"),
    *infix("bitwise_or", "|", "int32 bool"),
    *infix("bitwise_xor", "^", "int32 int64"),
    call("invert", INTEGERS, torch="~a"),
    formula("operator~", "~a", "bool", "a", numexpr=""),
    *infix("left_shift", "<<", INTEGERS, "a b:small"),
    *infix("right_shift", ">>", INTEGERS, "a b:small"),
    call("isnan", FLOATS + " complex128", "a:gaps"),
    *(call(name, on="a:gaps") for name in ("isinf", "isfinite", "isposinf", "isneginf")),
    call("signbit"),
    call("nan_to_num", on="a:gaps"),
    call("isclose", on="a b"),
    Row("allclose", "auto b = a.copy() ;; allclose(a, b)", "b = a.copy() ;; np.allclose(a, b)",
        "b = a.clone() ;; torch.allclose(a, b)"),
    Row("array_equal", "auto b = a.copy() ;; array_equal(a, b)",
        "b = a.copy() ;; np.array_equal(a, b)", "b = a.clone() ;; torch.equal(a, b)",
        dtypes=REAL + " int32"),
]

CONVERSIONS = [
    *(Row(f"NDArray::astype to {target}", f"a.astype(DType::{target})",
          "" if target == "bfloat16" else f"a.astype(np.{target})", f"a.to(torch.{target})",
          on="a:wide", dtypes=dtypes)
      for target, dtypes in [("float32", "float64 float16 bfloat16 int32 uint8 bool"),
                             ("float64", "float32 int64"), ("float16", REAL),
                             ("bfloat16", "float32"), ("int32", REAL + " int64"),
                             ("int64", "float64 int32"), ("complex128", "float64 complex64")]),
    Row("convert_data_ex", "convert_data_ex(a, DType::uint8)", "a.clip(0, 255).astype(np.uint8)",
        "a.clamp(0, 255).to(torch.uint8)", on="a:wide", dtypes="float32 int32"),
]

FAMILIES = {"arithmetic": ARITHMETIC, "math": MATH, "logic": LOGIC, "conversions": CONVERSIONS}
