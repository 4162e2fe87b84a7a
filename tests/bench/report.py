"""The tables and the chart of arrays.py."""

import html
import math
import statistics
from dataclasses import dataclass
from typing import Any


@dataclass
class Timing:
    first: float  # seconds, on cold memory
    best: float  # seconds, in the steady state
    peak: float  # bytes beyond the inputs
    samples: Any

    def best_with(self, other: "Timing") -> "Timing":
        return Timing(min(self.first, other.first), min(self.best, other.best),
                      min(self.peak, other.peak), self.samples)


@dataclass
class Row:
    title: str
    variant: str
    ours: Timing
    peers: dict[str, Timing]
    bandwidth: float | None
    tenth: Timing | None = None

    @property
    def best_peer(self) -> str:
        return min(self.peers, key=lambda peer: self.peers[peer].best)

    @property
    def ratio(self) -> float:
        return self.peers[self.best_peer].best / self.ours.best

    @property
    def cold_ratio(self) -> float:
        return min(timing.first for timing in self.peers.values()) / self.ours.first


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.{max(0, 2 - math.floor(math.log10(seconds * 1e3)))}f}"


def share(fraction: float | None) -> str:
    return "" if fraction is None else f"{fraction:.0%}"


def print_heading(peers: list[str]) -> None:
    print("\nTimes are in ms. Ratios are the best peer's time over ndx's. Peak memory is in MB.")
    columns = ["ndx", *peers, "ratio", "bandw.", "cold", "ratio", "peak", "peer's"]
    print(f"{'case':25}{'variant':8}" + "".join(f"{column:>8}" for column in columns))


def print_row(row: Row, peers: list[str]) -> None:
    cells = [milliseconds(row.ours.best),
             *(milliseconds(row.peers[peer].best) if peer in row.peers else "-" for peer in peers),
             f"{row.ratio:.2f}", share(row.bandwidth), milliseconds(row.ours.first),
             f"{row.cold_ratio:.2f}", f"{row.ours.peak / 1e6:.0f}",
             f"{row.peers[row.best_peer].peak / 1e6:.0f}"]
    print(f"{row.title:25}{row.variant:8}" + "".join(f"{cell:>8}" for cell in cells), flush=True)


def print_summary(rows: list[Row]) -> None:
    """Prints the table of docs/benchmarks.md."""
    variants = list(dict.fromkeys(row.variant for row in rows))
    if "float32" not in variants:
        return
    headings = ["Case", "ndx, ms", "Best peer, ms", *variants, "first call", "Bandwidth", "Peak MB",
                "10x data: time, memory"]
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    main_rows = [row for row in rows if row.variant == "float32"]
    for row in main_rows:
        assert row.tenth is not None
        growth = f"{row.ours.best / row.tenth.best:.0f}x"
        if row.ours.peak > 8e6:  # below that, the threads' stacks are most of it
            growth += f", {row.ours.peak / row.tenth.peak:.0f}x"
        cells = [row.title.replace("*", "\\*"), milliseconds(row.ours.best),
                 f"{milliseconds(row.peers[row.best_peer].best)} {row.best_peer}",
                 *(f"{other.ratio:.2f}" for other in rows if other.title == row.title),
                 f"{row.cold_ratio:.2f}", share(row.bandwidth), f"{row.ours.peak / 1e6:.0f}",
                 growth]
        print("| " + " | ".join(cells) + " |")
    ratios = [[row.ratio for row in rows if row.variant == variant] for variant in variants]
    ratios.append([row.cold_ratio for row in main_rows])
    for title, combine in (("Geometric mean", statistics.geometric_mean), ("Lowest", min)):
        cells = [f"**{combine(column):.2f}**" for column in ratios]
        print(f"| **{title}** | | | " + " | ".join(cells) + " | | | |")


def chart(rows: list[Row]) -> str:
    """Bars from 1 on a logarithmic scale, so that a loss is as visible as a win."""
    rows = sorted((row for row in rows if row.variant == "float32"), key=lambda row: -row.ratio)
    width, top, step = 720, 48, 20
    bottom = top + step * len(rows)

    def x(ratio: float) -> float:
        return round(260 + 78 * math.log2(ratio), 1)

    parts = [f'<rect width="{width}" height="{bottom + 28}" fill="#fff"/>',
             '<text x="12" y="24" font-size="15" font-weight="bold">'
             "Times faster than the best peer of each case (large float32 arrays)</text>"]
    for tick in (0.5, 1, 2, 4, 8, 16, 32):
        colour = "#333" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x(tick)} {top - 6}V{bottom}" stroke="{colour}"/>'
                     f'<text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>')
    for number, row in enumerate(rows):
        y = top + step * number
        left, right = sorted((x(1), x(row.ratio)))
        colour = "#2b6cb0" if row.ratio >= 1 else "#c05621"
        parts.append(f'<text x="170" y="{y + 11}" text-anchor="end">{html.escape(row.title)}</text>'
                     f'<rect x="{left}" y="{y}" width="{right - left:.1f}" height="14" '
                     f'fill="{colour}"/>'
                     f'<text x="{right + 6}" y="{y + 11}">{row.ratio:.1f} {row.best_peer}</text>')
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 28}" '
            'font-family="sans-serif" font-size="12">\n' + "\n".join(parts) + "\n</svg>\n")
