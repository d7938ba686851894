"""Times PCA and 500 splits of ridge classification in scikit-learn."""

import harness

import numpy
from sklearn.decomposition import KernelPCA
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import StratifiedShuffleSplit


def evaluate(rows, classes):
    # With far more columns than rows, the Gram matrix is much the quickest way to the scores.
    scores = KernelPCA(128, kernel="linear").fit_transform(rows)
    accuracies = []
    for train, test in StratifiedShuffleSplit(500, train_size=10).split(scores, classes):
        mean_eigenvalue = scores[train].var(0).sum()
        ridge = RidgeClassifierCV(numpy.logspace(-4, 2, 20) * mean_eigenvalue)
        predicted = ridge.fit(scores[train], classes[train]).predict(scores[test])
        accuracies.append((predicted == classes[test]).mean())
    return accuracies


def main(arrays, *_):
    seconds = harness.best(lambda: evaluate(arrays["rows"], arrays["classes"]))
    return {"splits": {"seconds": seconds, "method": "scikit-learn"}}


harness.run(main)
