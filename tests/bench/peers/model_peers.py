"""Peers for rows/models.lua. Where no library has the feature, it is written out in NumPy."""
import json
import os
from functools import partial

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.mixture import GaussianMixture

from timing import least_seconds

rng = np.random.default_rng(1)
REFERENCE_DRAWS = 10000  # resolves a tail probability to 0.005, and none below 1e-4


def assemble(means, covariances):
    mix = GaussianMixture(len(means))
    mix.weights_, mix.means_, mix.covariances_ = np.full(len(means), 1 / len(means)), means, covariances
    mix.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(covariances)).transpose(0, 2, 1).copy()
    return mix


def mixture(d, k):
    v = rng.normal(0, d**-0.5, (k, d))
    return assemble(rng.normal(0, 6 / (2 * d) ** 0.5, (k, d)), v[:, :, None] * v[:, None] + np.eye(d))


def network(d, units):
    return {"centers": rng.normal(size=(units, d)), "width": d**0.5, "weights": rng.normal(size=units)}


def with_gaps(mix, n):
    x = mix.sample(n)[0]
    return np.where(rng.random(x.shape) < 0.1, np.nan, x)


def patterns(x):
    missing = np.isnan(x)
    keys = missing @ (1 << np.arange(x.shape[1]))
    order = np.argsort(keys)
    for rows in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        yield rows, np.flatnonzero(~missing[rows[0]]), np.flatnonzero(missing[rows[0]])


def sample(_, n, d, k):
    mix = mixture(d, k)

    def by_generator():
        counts, factors = rng.multinomial(n, mix.weights_), np.linalg.cholesky(mix.covariances_)
        return np.vstack([rng.standard_normal((c, d)) @ f.T + m for c, f, m in zip(counts, factors, mix.means_)])

    return {"scikit-learn": least_seconds(lambda: mix.sample(n)), "NumPy": least_seconds(by_generator)}


def reference(mix):
    return np.sort(mix.score_samples(mix.sample(REFERENCE_DRAWS)[0]))


def tail(_, n, d, k):
    mix = mixture(d, k)
    x, levels = mix.sample(n)[0], reference(mix)
    return {"scikit-learn": least_seconds(lambda: np.searchsorted(levels, mix.score_samples(x)))}


def first_tail(_, n, d, k):
    mix = mixture(d, k)
    x = mix.sample(n)[0]
    return {"scikit-learn": least_seconds(lambda: np.searchsorted(reference(mix), mix.score_samples(x)))}


def tail_with_gaps(_, n, d, k):
    mix = mixture(d, k)
    x, draws = with_gaps(mix, n), mix.sample(REFERENCE_DRAWS)[0]

    def run():
        for rows, seen, _ in patterns(x):
            if len(seen):
                part = assemble(mix.means_[:, seen], mix.covariances_[:, seen][:, :, seen])
                np.searchsorted(np.sort(part.score_samples(draws[:, seen])), part.score_samples(x[rows][:, seen]))

    return {"scikit-learn": least_seconds(run)}


def condition(mix, x, seen, rest):
    """The shares (k x rows), the conditional means (k x rest x rows), and L21."""
    factor = np.linalg.cholesky(mix.covariances_[:, seen][:, :, seen])
    inverse = np.linalg.inv(factor)
    u = inverse @ (x.T - mix.means_[:, seen, None])
    across = mix.covariances_[:, rest][:, :, seen] @ inverse.transpose(0, 2, 1)
    peaks = np.log(mix.weights_) - np.log(np.diagonal(factor, axis1=1, axis2=2)).sum(1)
    return softmax(peaks[:, None] - (u * u).sum(1) / 2, axis=0), mix.means_[:, rest, None] + across @ u, across


def impute(_, n, d, k):
    mix = mixture(d, k)
    x = with_gaps(mix, n)

    def run():
        filled = x.copy()
        for rows, seen, rest in patterns(x):
            if len(rest):
                shares, means, _ = condition(mix, x[rows][:, seen], seen, rest)
                filled[np.ix_(rows, rest)] = np.einsum("kt,kat->ta", shares, means)

    return {"NumPy": least_seconds(run)}


def given(_, d, k):
    mix, seen, rest = mixture(d, k), np.arange(d // 2), np.arange(d // 2, d)

    def run():
        _, means, across = condition(mix, np.full((1, d // 2), 0.5), seen, rest)
        assemble(means[:, :, 0], mix.covariances_[:, rest][:, :, rest] - across @ across.transpose(0, 2, 1))

    return {"NumPy": least_seconds(run)}


def surface(n, d, noise):
    x = rng.normal(size=(n, d))
    return x, np.sin(x[:, 0]) * x[:, -1] + noise * rng.normal(size=n)


def interpolate(_, n, d, kernel):
    x, y = surface(n, d, 0)
    options = {"kernel": kernel.replace("plate", "plate_spline"), "epsilon": 0.5**0.5 if kernel == "gaussian" else 1}
    return {"SciPy": least_seconds(lambda: RBFInterpolator(x, y, smoothing=1e-3, **options))}


def interpolate_choosing(_, n, d):
    """Rippa's formula on 10 widths, with one eigendecomposition serving 12 ridges."""
    x, y = surface(n, d, 0.05)

    def run():
        q = cdist(x, x, "sqeuclidean")
        for width in np.geomspace(0.1, 4, 10) * d**0.5:
            values, vectors = np.linalg.eigh(np.exp(q * (-0.5 / width**2)))
            inverse = 1 / (values[:, None] + np.geomspace(1e-10, 1, 12))
            ((vectors @ (inverse * (y @ vectors)[:, None]) / (vectors**2 @ inverse)) ** 2).mean(0)

    return {"NumPy": least_seconds(run)}


def activations(net, x):
    c = net["centers"]
    return np.exp((x @ c.T - (x * x).sum(-1, keepdims=True) / 2 - (c * c).sum(1) / 2) / net["width"] ** 2)


def gradient(_, n, d, units):
    net, x = network(d, units), rng.normal(size=(n, d))

    def run():
        for first in range(0, n, 1024):
            block = x[first : first + 1024]
            phi = activations(net, block) * (net["weights"] / net["width"] ** 2)
            phi @ net["centers"] - block * phi.sum(1, keepdims=True)

    return {"NumPy": least_seconds(run)}


def choose_lags(_, n):
    """The order of an autoregression by the BIC, among as many lags on as many rows, and its table."""
    x, most = rng.normal(size=n), min(400, n // 3)

    def run():
        table = np.lib.stride_tricks.sliding_window_view(x[-20000 - most :], most + 1)[:, ::-1]
        table = np.roll(table, -1, axis=1)
        last = np.linalg.cholesky(table.T @ table)[-1]
        errors = np.cumsum(last[::-1] ** 2)[::-1]
        order = np.argmin(len(table) * np.log(errors) + np.arange(most + 1) * np.log(len(table)))
        return np.isnan(x).any(), np.lib.stride_tricks.sliding_window_view(x, order + 1)

    return {"NumPy": least_seconds(run)}


def forecast(_, steps, units):
    net, back = network(4, units), np.array([1, 2, 3, 12])

    def run():
        x = np.zeros(12 + steps)
        for t in range(12, 12 + steps):
            x[t] = activations(net, x[t - back]) @ net["weights"]

    return {"NumPy": least_seconds(run)}


def replace(path, data):
    """As safe as our own writes."""
    with open(path + ".new", "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.replace(path + ".new", path)


def as_json(model):
    if not isinstance(model, dict):
        rows, columns = np.tril_indices(model.means_.shape[1])
        model = {"weights": model.weights_, "means": model.means_, "covariances": model.covariances_[:, rows, columns]}
    return json.dumps({name: np.ravel(values).tolist() for name, values in model.items()}).encode()


def save(make, path, d, size):
    """Nothing exports C, so this is that baseline too: it spells the same numbers."""
    model = make(d, size)
    return {"json": least_seconds(lambda: replace(path, as_json(model)))}


def read_arrays(path):
    with open(path, "rb") as file:
        return {name: np.array(values) for name, values in json.loads(file.read()).items()}


def load_network(path, d, size):
    replace(path, as_json(network(d, size)))
    return {"json": least_seconds(lambda: read_arrays(path))}


def load_mixture(path, d, size):
    """Only the numbers are read: unlike ours, the covariances are not yet factorised."""
    replace(path, as_json(mixture(d, size)))
    return {"json": least_seconds(lambda: read_arrays(path))}


def load_file(path):
    """One of radial's own files, with its numbers left in lists."""
    with open(path, "rb") as file:
        return {"json": least_seconds(lambda: (file.seek(0), json.loads(file.read())))}


save_mixture, save_network = partial(save, mixture), partial(save, network)
