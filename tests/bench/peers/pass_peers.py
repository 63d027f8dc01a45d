"""Single passes over the rows: EM, k-means, scoring and prediction."""
import contextlib
import importlib.util
import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.mixture import GaussianMixture

from timing import least_seconds


def load(data, means):
    centres = np.load(means)
    return np.ascontiguousarray(np.load(data)[:, : centres.shape[1]]), centres


def mixture(centres, shape, iterations, ridge=1e-6):
    k, d = centres.shape
    precisions = {"full": np.tile(np.eye(d), (k, 1, 1)), "tied": np.eye(d),
                  "diagonal": np.ones((k, d)), "spherical": np.ones(k)}[shape]
    return GaussianMixture(k, covariance_type=shape.replace("diagonal", "diag"), tol=0, reg_covar=ridge,
                           max_iter=iterations, init_params="random_from_data", means_init=centres,
                           weights_init=np.full(k, 1 / k), precisions_init=precisions)


def em(data, means, shape, iterations):
    """The quickest of the iterations, so that the set-up is not held against the peer."""
    x, centres = load(data, means)

    class Clocked(GaussianMixture):
        def _m_step(self, *arguments, **options):
            times.append(time.perf_counter())
            if len(times) > iterations:
                raise StopIteration
            super()._m_step(*arguments, **options)

    times = []
    with contextlib.suppress(StopIteration):
        Clocked(**mixture(centres, shape, 1 + iterations).get_params()).fit(x)
    return {"scikit-learn": np.diff(times).min()}


def em_likelihood(data, means, shape, iterations, ridge):
    x, centres = load(data, means)
    return {"likelihood": mixture(centres, shape, iterations, ridge).fit(x).score(x)}


def kmeans(data, means, iterations):
    x, centres = load(data, means)
    model = KMeans(len(centres), init=centres, n_init=1, max_iter=iterations, tol=0)
    figures = {"scikit-learn": least_seconds(lambda: model.fit(x)) / model.n_iter_, "passes": model.n_iter_}
    if importlib.util.find_spec("faiss"):
        import faiss

        single = x.astype("float32")
        peer = faiss.Kmeans(x.shape[1], len(centres), niter=iterations, max_points_per_centroid=len(x),
                            min_points_per_centroid=1)
        seconds = least_seconds(lambda: peer.train(single, init_centroids=centres.astype("float32")))
        figures["faiss"] = seconds / len(peer.iteration_stats)
    return figures


def kmeans_from_seeds(data, means):
    x, centres = load(data, means)
    model = KMeans(len(centres), n_init=1, random_state=1)
    return {"scikit-learn": least_seconds(lambda: model.fit(x)), "error": model.inertia_ / len(x)}


def score(data, means, shape, call):
    x, centres = load(data, means)
    if shape == "centres":
        return {"scikit-learn": least_seconds(lambda: pairwise_distances_argmin(x, centres))}
    model = mixture(centres, shape, 1).fit(x[: max(2000, 2 * len(centres))])
    name = {"assign": "predict", "posterior": "predict_proba", "log_density": "score_samples", "evaluate": "bic"}
    return {"scikit-learn": least_seconds(lambda: getattr(model, name[call])(x))}


def predict(data, means, width):
    x, centres = load(data, means)
    weights = np.ones(len(centres))

    def in_blocks(rows):
        return lambda: np.concatenate([rbf_kernel(x[i : i + rows], centres, gamma=0.5 / width**2) @ weights
                                       for i in range(0, len(x), rows)])

    return {"scikit-learn": min(least_seconds(in_blocks(rows)) for rows in (1024, 8192))}
