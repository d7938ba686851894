"""What the peers share. scripts/bench runs each as: PEER.py FOLDER_OF_NPY DEVICE [MODE]."""

import ctypes
import json
import sys
import time
from pathlib import Path


def excuse_missing_package(kind, error, trace):
    if issubclass(kind, ModuleNotFoundError):
        print(f"{sys.executable} has no {error.name}; see --python.", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, trace)


# Every peer imports this module first.
sys.excepthook = excuse_missing_package


def keep_freed_memory():
    """Otherwise glibc hands large blocks back to the system, and page faults slow the peer."""
    trim_threshold, mmap_threshold = -1, -3
    for parameter in trim_threshold, mmap_threshold:
        ctypes.CDLL(None).mallopt(parameter, 2**30)


def once(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best(work):
    """The least time of three runs after a first, which is not counted."""
    work()
    return min(once(work) for _ in range(3))


def fastest(times):
    """The report of the best of some times, given by method."""
    method = min(times, key=times.get)
    return {"seconds": times[method], "method": method}


def check_agreement(result, expected):
    """A peer may skip rules for ties and use TF32, but it has to do the same work."""
    error = abs(result - expected).sum() / abs(expected).sum()
    if not error < 0.02:
        sys.exit(f"The peer's result differs from Striate's by {error:.1%}.")


def run(peer):
    import numpy

    keep_freed_memory()
    arrays = {path.stem: numpy.load(path) for path in Path(sys.argv[1]).glob("*.npy")}
    print(json.dumps(peer(arrays, *sys.argv[2:])))
