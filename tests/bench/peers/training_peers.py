"""What a careful user of scikit-learn or SciPy would train in place of radial's networks."""
import time

import numpy as np
from scipy.optimize import least_squares, minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.linear_model import BayesianRidge, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from timing import least_seconds


def load(path):
    table = np.load(path)
    return np.ascontiguousarray(table[:, :-1]), table[:, -1]


def some(count, x, y):
    rows = np.random.default_rng(0).permutation(len(x))[:count]
    return x[rows], y[rows]


def gaussian_process(x, y):
    """One length per input, tuned on 1,000 rows and fitted on up to 8,000."""
    d = x.shape[1]
    kernel = ConstantKernel() * RBF(np.full(d, d**0.5)) + WhiteKernel(0.1, (1e-10, 10))
    tuned = GaussianProcessRegressor(kernel, normalize_y=True).fit(*some(1000, x, y)).kernel_
    return GaussianProcessRegressor(tuned, optimizer=None, normalize_y=True).fit(*some(8000, x, y))


def svm_grid(x, y):
    """15 settings, in 3 folds of up to 2,000 rows."""
    grid = {"C": [1, 10, 100], "gamma": [g / x.shape[1] for g in (0.1, 0.3, 1, 3, 10)]}
    search = GridSearchCV(SVC(), grid, cv=StratifiedKFold(3), refit=False).fit(*some(2000, x, y))
    return SVC(**search.best_params_).fit(x, y)


def mlp(x, y):
    return MLPRegressor(hidden_layer_sizes=(100, 100), early_stopping=True, random_state=0).fit(x, y)


def train_and_test(name, train, test):
    (x, y), (new_x, new_y) = load(train), load(test)
    started = time.perf_counter()
    scaler = StandardScaler().fit(x)
    fit = {"gaussian_process": gaussian_process, "svm_grid": svm_grid, "mlp": mlp}[name]
    model = fit(scaler.transform(x), y)
    seconds = time.perf_counter() - started
    misses = model.predict(scaler.transform(new_x)) - new_y
    error = np.mean(misses != 0) if name == "svm_grid" else np.sqrt(np.mean(misses**2))
    return {"seconds": seconds, "error": error}


def linear(path, units):
    x, y = load(path)
    gamma = 0.5 / x.shape[1]
    return {"scikit-learn": least_seconds(
        lambda: Ridge(1e-3, copy_X=False).fit(rbf_kernel(x, x[:units], gamma=gamma), y))}


def interval(path, units):
    x, y = load(path)
    gamma = 0.5 / x.shape[1]
    model = BayesianRidge().fit(rbf_kernel(x[:2000], x[:units], gamma=gamma), y[:2000])
    return {"scikit-learn": least_seconds(
        lambda: model.predict(rbf_kernel(x, x[:units], gamma=gamma), return_std=True))}


class Network:
    """Gaussian units whose parameters are centres, log scales, weights and a bias."""

    def __init__(self, path, units):
        self.x, self.y = load(path)
        self.units, d = units, self.x.shape[1]
        self.powers = np.c_[self.x**2, self.x, np.ones(len(self.x))]
        self.start = np.r_[self.x[:units].ravel(), np.full(units * d, -np.log(d) / 2),
                           np.full(units, 0.1), 0]

    def forward(self, p):
        centers, logs = p[:-self.units - 1].reshape(2, self.units, -1)
        squares, weights = np.exp(2 * logs), p[-self.units - 1:-1]
        terms = np.c_[squares, -2 * squares * centers, (squares * centers**2).sum(1)]
        phi = np.exp(self.powers @ (-terms.T / 2))
        return centers, squares, weights, phi, phi @ weights + p[-1] - self.y

    def jacobian(self, p):
        centers, squares, weights, phi, _ = self.forward(p)
        offsets = self.x[:, None] - centers
        by_center = (phi * weights)[:, :, None] * squares * offsets
        rows = len(phi)
        return np.c_[by_center.reshape(rows, -1), (-by_center * offsets).reshape(rows, -1), phi,
                     np.ones(rows)]

    def loss(self, p):
        centers, squares, weights, phi, misses = self.forward(p)
        d = centers.shape[1]
        second, first, zeroth = np.split(
            weights[:, None] * (phi.T @ (misses[:, None] * self.powers)), [d, 2 * d], axis=1)
        by_center = squares * (first - centers * zeroth)
        by_scale = -squares * (second - 2 * centers * first + centers**2 * zeroth)
        return misses @ misses / 2, np.r_[by_center.ravel(), by_scale.ravel(), misses @ phi,
                                          misses.sum()]


def refine(method, path, units, steps):
    net = Network(path, units)
    fit = {
        "lm": lambda: least_squares(lambda p: net.forward(p)[-1], net.start, net.jacobian,
                                    max_nfev=steps).x,
        "lbfgs": lambda: minimize(net.loss, net.start, jac=True, method="L-BFGS-B",
                                  options={"maxiter": steps, "ftol": 0, "gtol": 0}).x,
    }[method]
    found = []
    seconds = least_seconds(lambda: found.append(fit()))
    return {"seconds": seconds, "error": np.sqrt(np.mean(net.forward(found[-1])[-1] ** 2))}
