"""Forward selection among Gaussian units, by scikit-learn's orthogonal matching pursuit."""
import numpy as np
from sklearn.linear_model import LinearRegression, OrthogonalMatchingPursuit
from sklearn.metrics.pairwise import rbf_kernel

from timing import least_seconds


def ols(path, units, width):
    table = np.load(path)
    x, y = np.ascontiguousarray(table[:, :-1]), table[:, -1]
    gamma = 0.5 / width**2
    candidates = x if len(x) <= 1024 else x[:512]

    def fit():  # like radial: selects on a sample, then solves on every row
        terms = rbf_kernel(x[:4096], candidates, gamma=gamma)
        chosen = OrthogonalMatchingPursuit(n_nonzero_coefs=units).fit(terms, y[:4096]).coef_ != 0
        if len(x) > 4096:
            LinearRegression().fit(rbf_kernel(x, candidates[chosen], gamma=gamma), y)

    return {"scikit-learn": least_seconds(fit)}
