"""What the sweep prints, writes and draws."""

import html
import math
import statistics
from collections.abc import Callable
from typing import Any

from .contenders import Case

FLOOR = 0.9  # the ratio that nothing should fall below
COLOURS = {"win": "#2b6cb0", "loss": "#c05621"}


def duration(seconds: float) -> str:
    unit, name = next(pair for pair in [(1, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns")]
                      if seconds >= pair[0] or pair[1] == "ns")
    return f"{seconds / unit:.{1 if seconds / unit >= 10 else 2}f} {name}"


def line(case: Case) -> str:
    shape = "x".join(map(str, case.row.sizes[case.size]))
    return (f"{case.ratio:6.2f}  {case.row.title:44} {case.dtype:10} {case.size:6} {shape:10}"
            f"{duration(case.seconds['ndx']):>9} {duration(case.seconds[case.best_peer]):>9} "
            f"{case.best_peer}")


def mean(cases: list[Case]) -> float:
    return statistics.geometric_mean(case.ratio for case in cases)


def grouped(cases: list[Case], key: Callable[[Case], str]) -> dict[str, list[Case]]:
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(key(case), []).append(case)
    return groups


def print_summary(cases: list[Case]) -> None:
    losses = sorted((case for case in cases if case.ratio < 1), key=lambda case: case.ratio)
    print(f"\n{len(losses)} losses, worst first: the ratio, n x m, ndx's time and the best peer's")
    for case in losses:
        print(line(case))
    sizes = list(grouped(cases, lambda case: case.size))
    headings = ["Geometric means", "Cases", *sizes, "all", f"Below {FLOOR}", "Lowest"]
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for title, group in (grouped(cases, lambda case: case.row.family) | {"all": cases}).items():
        by_size = grouped(group, lambda case: case.size)
        cells = [title, len(group),
                 *(f"{mean(by_size[size]):.2f}" if size in by_size else "" for size in sizes),
                 f"{mean(group):.2f}", sum(case.ratio < FLOOR for case in group),
                 f"{min(case.ratio for case in group):.2f}"]
        print("| " + " | ".join(map(str, cells)) + " |")


def record(case: Case) -> dict[str, Any]:
    return {"title": case.row.title, "family": case.row.family, "dtype": case.dtype,
            "size": case.size, "n_and_m": case.row.sizes[case.size], "ratio": case.ratio,
            "seconds": case.seconds, "peak": case.peak}


def chart(cases: list[Case]) -> str:
    """A dot for each case, on a logarithmic scale that reaches as far below 1 as above it."""
    families = sorted(grouped(cases, lambda case: case.row.family).items(),
                      key=lambda item: -mean(item[1]))
    width, top, step, reach = 860, 66, 30, 6
    bottom = top + step * len(families)

    def x(ratio: float) -> float:
        return round(400 + 48 * min(max(math.log2(ratio), -reach), reach), 1)

    parts = [f'<rect width="{width}" height="{bottom + 28}" fill="#fff"/>',
             '<text x="12" y="24" font-size="15" font-weight="bold">Times faster than the best '
             f"peer: {len(cases)} cases, geometric mean {mean(cases):.2f}</text>",
             '<text x="12" y="44">A dot is an operation in one dtype and size, and a bar is a '
             "family's mean. Dots beyond the scale lie at its ends.</text>",
             f'<text x="740" y="{top - 6}" text-anchor="end">mean</text>'
             f'<text x="848" y="{top - 6}" text-anchor="end">below {FLOOR}</text>']
    for power in range(-reach, reach + 1):
        label = 2**power if power >= 0 else f"1/{2**-power}"
        parts.append(f'<path d="M{x(2**power)} {top - 4}V{bottom}" '
                     f'stroke="{"#ddd" if power else "#333"}"/><text x="{x(2**power)}" '
                     f'y="{bottom + 16}" text-anchor="middle">{label}</text>')
    for number, (family, group) in enumerate(families):
        y = top + step * number
        for outcome, colour in COLOURS.items():
            dots = "".join(f"M{x(case.ratio)} {y + 5 + nth * 7 % 20}h0"
                           for nth, case in enumerate(group)
                           if (case.ratio >= 1) == (outcome == "win"))
            parts.append(f'<path d="{dots}" stroke="{colour}" stroke-width="3.5" '
                         'stroke-linecap="round"/>')
        below = sum(case.ratio < FLOOR for case in group)
        parts.append(f'<path d="M{x(mean(group))} {y + 2}v26" stroke="#000" stroke-width="2.5"/>'
                     + "".join(f'<text x="{right}" y="{y + 19}" text-anchor="end">{text}</text>'
                               for right, text in [(98, html.escape(family)),
                                                   (740, f"{mean(group):.2f}"),
                                                   (848, f"{below} of {len(group)}")]))
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 28}" '
            'font-family="sans-serif" font-size="12">\n' + "\n".join(parts) + "\n</svg>\n")
