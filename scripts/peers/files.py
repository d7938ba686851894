"""Times in NumPy, SciPy and Pillow what scripts/benchmark/files.lua times."""

import harness

import tempfile
from pathlib import Path

import numpy
import scipy.io
from PIL import Image


def main(arrays, *_):
    large, small, rows, picture = (arrays[name] for name in ("large", "small", "rows", "picture"))
    cases = {
        "large.npy": (lambda path: numpy.save(path, large), numpy.load),
        "small.npy": (lambda path: numpy.save(path, small), numpy.load),
        "large.npz": (lambda path: numpy.savez(path, a=large), lambda path: numpy.load(path)["a"]),
        "large.mat": (lambda path: scipy.io.savemat(path, {"a": large}), scipy.io.loadmat),
        "rows.csv": (
            lambda path: numpy.savetxt(path, rows, "%.9g", ","),
            lambda path: numpy.loadtxt(path, numpy.float32, delimiter=","),
        ),
        "picture.png": (
            lambda path: Image.fromarray((picture * 255).round().astype(numpy.uint8)).save(path),
            lambda path: numpy.asarray(Image.open(path), numpy.float32) / 255,
        ),
    }
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, (save, load) in cases.items():
            path = Path(folder, name)

            def save_anew():
                path.unlink(missing_ok=True)
                save(path)

            times["save " + name] = harness.best(save_anew)
            times["load " + name] = harness.best(lambda: load(path))
    return {name: {"seconds": seconds, "method": "Python"} for name, seconds in times.items()}


harness.run(main)
