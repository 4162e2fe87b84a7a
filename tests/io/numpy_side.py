"""NumPy's half of numpy_test.cpp: `write FOLDER` makes files, and `check FOLDER` reads ndx's."""

import io
import sys
import zipfile
from pathlib import Path

import numpy as np

DTYPES = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 "
    "float16 float32 float64 complex64 complex128"
).split()


def sample(dtype: str) -> np.ndarray:
    """The same values as sample() in numpy_test.cpp."""
    values = np.arange(24).reshape(2, 3, 4) * 5.25
    return (values * (1 - 2j) if dtype.startswith("complex") else values).astype(dtype)


def write(folder: Path) -> None:
    for dtype in DTYPES:
        for endian, mark in (("little", "<"), ("big", ">")):
            for order in "CF":
                values = sample(dtype).astype(np.dtype(dtype).newbyteorder(mark), order=order)
                for major in (1, 2, 3):
                    with open(folder / f"{dtype}-{endian}-{order}-{major}.npy", "wb") as file:
                        np.lib.format.write_array(file, values, version=(major, 0))
        if dtype != "bool":
            np.savetxt(folder / f"{dtype}.txt", sample(dtype).reshape(6, 4), header="a b c d")
    arrays = {dtype: sample(dtype) for dtype in DTYPES}
    np.savez(folder / "stored.npz", **arrays)
    np.savez_compressed(folder / "compressed.npz", **arrays)
    np.save(folder / "objects.npy", np.array([{}, 1], dtype=object))
    np.save(folder / "records.npy", np.zeros(2, dtype=[("x", "f8"), ("y", "i4")]))
    np.savez(folder / "mixed.npz", good=np.eye(2), bad=np.array([{}], dtype=object))
    np.savez(folder / "labelled.npz", labels=np.array(["a", "b"]), names=["c"], x=np.eye(2))
    with zipfile.ZipFile(folder / "bare.npz", "w", zipfile.ZIP_DEFLATED) as bare:
        bare.writestr("notes.txt", "not an array")
        for name, size in (("w", 1), ("v.npy", 2), ("v", 3)):
            with bare.open(name, "w") as member:
                np.save(member, np.eye(size))
    assert np.load(folder / "bare.npz")["v"].shape == (3, 3)

    # With no room below its limit, zipfile gives every size and offset in ZIP64 records.
    zipfile.ZIP64_LIMIT = 0  # type: ignore[attr-defined]
    np.savez_compressed(folder / "zip64.npz", **arrays)
    assert b"PK\x06\x06" in (folder / "zip64.npz").read_bytes()


def assert_same(found: np.ndarray, expected: np.ndarray) -> None:
    np.testing.assert_array_equal(found, expected, strict=True)


def check(folder: Path) -> None:
    for dtype in DTYPES:
        values = sample(dtype)
        views = {"c": values, "f": values.T, "view": values[:, ::-1, 1], "scalar": values[1, 1, 1]}
        for name, view in views.items():
            path = folder / f"{dtype}-{name}.npy"
            assert_same(np.load(path), np.asarray(view))
            own = io.BytesIO()
            np.save(own, view)
            assert path.read_bytes() == own.getvalue(), path
        table = np.loadtxt(folder / f"{dtype}.csv", dtype=dtype, delimiter=",", skiprows=1)
        assert_same(table, values.reshape(6, 4))
        for name in ("stored.npz", "compressed.npz"):
            with np.load(folder / name) as archive:
                assert sorted(archive.files) == sorted(DTYPES)
                assert_same(archive[dtype], values)
    assert_same(np.load(folder / "mapped.npy", mmap_mode="r"), sample("float32"))
    assert np.load(folder / "empty.npz").files == []
    with np.load(folder / "many.npz") as archive:
        assert len(archive.files) == 66000 and archive["größe65999"] == 7
    print("checked")


def check_converted(folder: Path) -> None:
    with np.load(folder / "labelled.npz") as archive:
        assert archive.files == ["labels", "names", "x", "w"]
        assert list(archive["labels"]) == ["a", "b"]
        assert_same(archive["w"], sample("int8"))
    with np.load(folder / "bare.npz") as archive:
        assert archive.zip.namelist() == ["notes.txt", "w", "v.npy", "v"]
        assert archive["notes.txt"] == b"not an array"
        assert_same(archive["w"], sample("int8"))
        assert_same(archive["v"], np.eye(3))
    print("checked")


if __name__ == "__main__":
    steps = {"write": write, "check": check, "check_converted": check_converted}
    steps[sys.argv[1]](Path(sys.argv[2]))
