"""Choosing the number of components with scikit-learn. The last column holds the labels."""
import time

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from timing import least_seconds


def load(path):
    table = np.load(path)
    return np.ascontiguousarray(table[:, :-1]), table[:, -1]


def best_by_bic(x, labels):
    """The peer is told roughly where to stop, which radial is not."""
    most = max(9, int(np.ceil(1.5 * len(np.unique(labels)))))
    models = (GaussianMixture(k, covariance_type=shape, random_state=0).fit(x)
              for shape in ("full", "tied", "diag", "spherical") for k in range(1, most + 1))
    return min(models, key=lambda model: model.bic(x))


def sweep(data):
    x, labels = load(data)
    started = time.perf_counter()
    model = best_by_bic(x, labels)
    return {"seconds": time.perf_counter() - started, "k": model.n_components,
            "ari": adjusted_rand_score(labels, model.predict(x))}


def held_out(train, test):
    x, labels = load(train)
    started = time.perf_counter()
    model = best_by_bic(x, labels)
    return {"seconds": time.perf_counter() - started, "likelihood": model.score(load(test)[0])}


def fixed_k(data, k):
    x, _ = load(data)
    model = GaussianMixture(k, random_state=0)
    return {"seconds": least_seconds(lambda: model.fit(x)), "likelihood": model.score(x)}


def hdbscan(data):
    from sklearn.cluster import HDBSCAN  # since 1.3, which the other rows do not need

    x, labels = load(data)
    started = time.perf_counter()
    found = HDBSCAN(min_cluster_size=15).fit_predict(x)
    return {"seconds": time.perf_counter() - started, "ari": adjusted_rand_score(labels, found)}
