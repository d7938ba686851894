"""Times scikit-learn's FastICA, and rates its filters and Striate's on unseen patches."""

import harness

import numpy
from sklearn.decomposition import FastICA


def draw_patches(images, size, count, generator):
    image = generator.integers(len(images), size=(count, 1, 1))
    top, left = generator.integers(images.shape[1] - size + 1, size=(2, count, 1, 1))
    offsets = numpy.arange(size)
    patches = images[image, top + offsets[:, None], left + offsets].reshape(count, -1)
    return patches - patches.mean(1, keepdims=True)


def mean_log_cosh(filters, patches):
    """Of the sources at unit variance. Lower is sparser."""
    sources = (patches - patches.mean(0)) @ filters.T
    sources /= sources.std(0)
    return numpy.logaddexp(sources, -sources).mean(dtype=float) - numpy.log(2)


def main(arrays, *_):
    images, weights = arrays["images"], arrays["weights"]
    count, size = len(weights), weights.shape[-1]
    generator = numpy.random.default_rng(1)
    patches = draw_patches(images, size, 150_000, generator)
    unseen = draw_patches(images, size, 50_000, generator)
    solver = FastICA(count, whiten_solver="eigh", random_state=0)
    seconds = harness.once(lambda: solver.fit(patches))
    theirs = mean_log_cosh(solver.components_, unseen)
    ours = mean_log_cosh(weights.reshape(count, -1), unseen)
    method = f"scikit-learn ({solver.n_iter_} steps; log cosh {theirs:.4f}, Striate's {ours:.4f})"
    return {"ica": {"seconds": seconds, "method": method}}


harness.run(main)
