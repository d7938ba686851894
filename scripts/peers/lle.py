"""Times scikit-learn's locally linear embedding with each of its eigensolvers."""

import harness

from sklearn.manifold import locally_linear_embedding


def main(arrays, *_):
    rows = arrays["rows"].astype(float)

    def embed(solver):
        locally_linear_embedding(
            rows, n_neighbors=48, n_components=20, eigen_solver=solver, n_jobs=-1
        )

    times = {
        f"scikit-learn ({solver})": harness.best(lambda: embed(solver))
        for solver in ("arpack", "dense")
    }
    return {"lle": harness.fastest(times)}


harness.run(main)
