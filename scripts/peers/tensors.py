"""Times in NumPy what scripts/benchmark/tensors.lua times, under the same names."""

import harness

import numpy


def sort_with_order(a):
    order = a.argsort(1)
    return numpy.take_along_axis(a, order, 1), order


def main(arrays, *_):
    a, b, calls = arrays["a"], arrays["b"], int(arrays["calls"][0])
    generator = numpy.random.default_rng(1)
    operations = {
        "a + b": lambda: a + b,
        "a * row": lambda: a * b[0],
        "a + transposed": lambda: a + b.T,
        "exp": lambda: numpy.exp(a),
        "log": lambda: numpy.log(a),
        "tanh": lambda: numpy.tanh(a),
        "sin": lambda: numpy.sin(a),
        "power": lambda: a**1.5,
        "where": lambda: numpy.where(a > b, a, b),
        "sum": a.sum,
        "sum down": lambda: a.sum(0),
        "std across": lambda: a.std(1, ddof=1),
        "max down": lambda: a.max(0),
        "argmax across": lambda: a.argmax(1),
        "median across": lambda: numpy.median(a, 1),
        "sort across": lambda: sort_with_order(a),
        "top 6 across": lambda: a.argpartition(-6, 1)[:, -6:],
        "transposed copy": lambda: a.T.copy(),
        "join": lambda: numpy.concatenate([a, b], 1),
        "product": lambda: a @ b,
        "normal noise": lambda: generator.standard_normal(a.shape, numpy.float32),
    }

    def repeat(work):
        for _ in range(calls):
            work()

    return {
        name: {"seconds": harness.best(lambda: repeat(work)) / calls, "method": "NumPy"}
        for name, work in operations.items()
    }


harness.run(main)
