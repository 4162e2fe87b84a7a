"""Rows for transforms, filters and layers. SciPy gets as many workers as ndx has threads."""

from typing import Any

from .row import COSTLY, REAL, Row, scale

COMPLEX = "complex128 complex64"
WORKERS = "workers=torch.get_num_threads()"
POWERS = scale((4, 4), (64, 256), (512, 512), (2048, 2048))
SMOOTH = scale((4, 6), (100, 120), (360, 1000), (1500, 2100))
PRIMES = scale((2, 7), (16, 1009), (32, 10_007), (10, 100_003))
IMAGES = scale((1, 4), (4, 28), (13, 56), (32, 112))  # n images of m x m


def transform(name: str, words: str = "", on: str = "a", axis: int | None = None,
              **more: Any) -> Row:
    ours, theirs, dim = ("", "", "") if axis is None else (
        f", {{.axis = {axis}}}", f", axis={axis}", f", dim={axis}")
    dtypes = "float64 float32" if name.startswith(("r", "ih")) else COMPLEX
    if name.startswith(("ir", "h")):
        on = "a[n,m//2+1]"
    # With MKL, PyTorch 2.13 divides some large inverses in single precision twice.
    torch = "" if name == "ifft2" else f"torch.fft.{name}(a{dim})"
    return Row(f"fft::{name} {words}".strip(), f"fft::{name}(a{ours})",
               f"scipy.fft.{name}(a{theirs}, {WORKERS})", torch, on=on,
               **{"dtypes": dtypes, "scale": POWERS} | more)


TRANSFORMS = [
    *(transform(kind + rank) for kind in ("fft", "ifft", "rfft", "irfft") for rank in ("", "2")),
    *(transform(name, on="a[n//4,4,m]") for name in ("fftn", "ifftn", "rfftn", "irfftn")),
    transform("hfft"),
    transform("ihfft"),
    *(row for name in ("fft", "rfft") for row in [
        transform(name, "of one line", "a[n*m]"),
        transform(name, "of one smooth line", "a[n*m]", scale=SMOOTH),
        transform(name, "of columns", axis=0),
        transform(name, "of smooth lengths", scale=SMOOTH),
        transform(name, "of prime lengths", scale=PRIMES)]),
    *(Row(f"fft::{name}", f"fft::{name}(a)", f"np.fft.{name}(a)", f"torch.fft.{name}(a)",
          dtypes="float64") for name in ("fftshift", "ifftshift")),
    *(Row(f"fft::{name}", f"fft::{name}(n * m)", f"np.fft.{name}(n * m)",
          f"torch.fft.{name}(n * m, dtype=dtype)", on="", dtypes="float64")
      for name in ("fftfreq", "rfftfreq")),
]


def filtering(words: str, on: str, ways: list[str], name: str = "convolve", **more: Any) -> Row:
    """SciPy's entry is whichever of its ways is the fastest for these inputs."""
    functions = ", ".join(f"lambda: {way}" for way in ways)
    setup = (f"scope = scipy.fft.set_{WORKERS.replace('=', '(')}); scope.__enter__(); "
             f"F = min([{functions}], key=lambda f: min(timeit.repeat(f, number=1, repeat=2)))")
    return Row(f"{name} {words}", f"{name}(a, b, ConvolveMode::same)", f"{setup} ;; F()", on=on,
               **{"scale": COSTLY} | more)


TRANSFORMED = [f"scipy.signal.{name}(a, b, 'same')" for name in ("fftconvolve", "oaconvolve")]
LINE = [*TRANSFORMED, "np.convolve(a, b, 'same')"]
IMAGE = [*TRANSFORMED, "scipy.ndimage.convolve(a, b, mode='constant')"]
FILTERS = [
    filtering("with 9 taps", "a[n*m] b[9]", LINE),
    filtering("with a tenth as many taps as the root", "a[n*m] b[m//20*2+1]", LINE),
    filtering("with many taps", "a[n*m] b[m+1]", LINE),
    filtering("of equal lengths", "a[n*m] b[n*m]", TRANSFORMED),
    filtering("of integers", "a[n*m] b[m//20*2+1]",
              ["scipy.signal.convolve(a, b, 'same')", LINE[2]], dtypes="int64"),
    filtering("of sound in 16 bits", "a:wide[n*m//4] b:wide[n*m//4]",
              [f"np.rint({TRANSFORMED[0]}).astype(dtype)"], dtypes="int64"),
    filtering("of an image with 3 x 3", "a b[3,3]", IMAGE),
    filtering("of an image with 11 x 11", "a[n+8,m+8] b[11,11]", IMAGE),
    filtering("of an image with a large filter", "a b[n//20*2+1,m//20*2+1]", TRANSFORMED),
    filtering("of a volume", "a[n//4+2,4,m] b[3,3,3]", IMAGE),
    filtering("with 9 taps", "a[n*m] b[9]", ["np.correlate(a, b, 'same')"], "correlate"),
    *(Row(name, f"{name}(n * m{beta})", f"np.{name}(n * m{beta})", on="", dtypes="float64",
          scale=COSTLY)
      for name, beta in [("hanning", ""), ("hamming", ""), ("blackman", ""), ("bartlett", ""),
                         ("kaiser", ", 8.6")]),
    Row("stft", "stft(a, b)", "", "torch.stft(a, m, window=b, return_complex=True)",
        on="a[n*m//2] b:positive[m]", scale=POWERS),
    Row("istft", "auto s = stft(a, b) ;; istft(s, b)", "",
        "s = torch.stft(a, m, window=b, return_complex=True) ;; torch.istft(s, m, window=b)",
        on="a[n*m//2] b:positive[m]", scale=POWERS),
]

F = "torch.nn.functional."


def layer(title: str, ndx: str, torch: str, on: str = "a[n,16,m,m]", **more: Any) -> Row:
    return Row(f"nn::{title}", ndx, "", torch, on=on,
               **{"dtypes": "float32", "scale": IMAGES} | more)


def convolution(words: str, on: str, ours: str, theirs: str, rank: int = 2) -> list[Row]:
    """Its responses, and the gradients for both the images and the filters."""
    call = f"{F}conv{rank}d(x, y, {theirs})"
    return [
        layer(f"conv {words}", f"nn::conv(a, b, {{{ours}}})", f"x, y = a, b ;; {call}", on),
        layer(f"conv {words}, with gradients",
              f"grad([](const std::vector<NDArray>& v) {{ return sum(square(nn::conv(v[0], v[1], "
              f"{{{ours}}})));}})(std::vector{{a, b}})[0]",
              f"x, y = a.clone().requires_grad_(), b.clone().requires_grad_() ;; "
              f"torch.autograd.grad({call}.square().sum(), [x, y])[0]", on)]


LAYERS = [
    *convolution("of 3 x 3", "a[n,16,m,m] b[32,16,3,3]", ".padding = 1", "padding=1"),
    *convolution("of colours", "a[n,3,m,m] b[32,3,7,7]", ".stride = 2, .padding = 3",
                 "stride=2, padding=3"),
    *convolution("of 1 x 1", "a[n,64,m//2,m//2] b[64,64,1,1]", "", ""),
    *convolution("by channel", "a[n,16,m,m] b[16,1,3,3]", ".groups = 16", "groups=16"),
    *convolution("of lines", "a[n,16,m*m] b[16,16,5]", ".dilation = 2", "dilation=2", 1),
    *convolution("of volumes", "a[n,8,4,m,m] b[8,8,3,3,3]", "", "", 3),
    layer("max_pool", "nn::max_pool(a, 2)", f"{F}max_pool2d(a, 2)"),
    layer("avg_pool", "nn::avg_pool(a, 2)", f"{F}avg_pool2d(a, 2)"),
    layer("gelu", "nn::gelu(a)", f"{F}gelu(a)", "a", dtypes=REAL, scale=None),
    layer("layer_norm", "nn::layer_norm(a, {.weight = b, .bias = c})",
          f"{F}layer_norm(a, (m,), b, c)", "a b[m] c[m]", dtypes=REAL, scale=None),
]

FAMILIES = {"transforms": TRANSFORMS, "filters": FILTERS, "layers": LAYERS}
