"""SciPy's local interpolation. The last column of each table is the target."""
import time

import numpy as np
from scipy.interpolate import RBFInterpolator


def neighbours(sites_file, queries_file):
    sites, queries = np.load(sites_file), np.load(queries_file)
    x, at = np.ascontiguousarray(sites[:, :-1]), np.ascontiguousarray(queries[:, :-1])
    started = time.perf_counter()
    values = RBFInterpolator(x, sites[:, -1], neighbors=50)(at)
    seconds = time.perf_counter() - started
    return {"seconds": seconds, "error": np.sqrt(np.mean((values - queries[:, -1]) ** 2))}
