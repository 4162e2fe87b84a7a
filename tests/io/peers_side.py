"""The half of peers_test.cpp that pandas and the safetensors library do: `STEP FOLDER`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors
import safetensors.numpy

from numpy_side import DTYPES, assert_same, sample

ARRAYS = {dtype: sample(dtype) for dtype in DTYPES[:-1]} | {
    'größe "0"': np.array(2.5), "none": np.zeros((0, 3), "int8")}
METADATA = {"format": "pt", "note": 'a "line"\nand ü'}
FRAME = pd.DataFrame({
    "name": ["elm, wych", 'the "ash"', None, "two\nlines"],
    "id": [2**63 - 1, -2**63, 2**53 + 1, 0],
    "ok": [True, False, True, True],
    "x": [0.1, np.nan, -np.inf, 1e-300],
    "day": pd.to_datetime(["1969-12-31", "2024-02-29", None, "2000-01-01"]),
    "at": pd.to_datetime(["2024-03-01 12:30:00.250"] * 4),
})


def write(folder: Path) -> None:
    safetensors.numpy.save_file(ARRAYS, folder / "theirs.safetensors", METADATA)
    FRAME.to_csv(folder / "plain.csv", index=False)
    FRAME.to_csv(folder / "indexed.csv")
    FRAME.to_csv(folder / "german.csv", index=False, sep=";", decimal=",", lineterminator="\r\n")
    FRAME.to_csv(folder / "tabs.csv", index=False, sep="\t", na_rep="NA", encoding="utf-8-sig")


def check(folder: Path) -> None:
    arrays = safetensors.numpy.load_file(folder / "ours.safetensors")
    assert arrays.keys() == ARRAYS.keys()
    for name, expected in ARRAYS.items():
        assert_same(arrays[name], expected)
    with safetensors.safe_open(folder / "ours.safetensors", "numpy") as file:
        assert file.metadata() == METADATA
    [(_, half)] = safetensors.deserialize((folder / "bfloat16.safetensors").read_bytes())
    assert (half["dtype"], half["shape"], bytes(half["data"])) == ("BF16", [2], b"\x80\x3f\x20\xc0")
    ours = pd.read_csv(folder / "ours.csv", parse_dates=["day", "at"])
    pd.testing.assert_frame_equal(ours, FRAME)
    print("checked")


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
