"""SciPy's local interpolation. The last column of each table is the target."""
import numpy as np
from scipy.interpolate import RBFInterpolator

from timing import least_seconds


def neighbours(sites_file, queries_file):
    sites, queries = np.load(sites_file), np.load(queries_file)
    x, at = np.ascontiguousarray(sites[:, :-1]), np.ascontiguousarray(queries[:, :-1])
    neighbors, found = 50 if len(x) > 2000 else None, []  # few sites are solved faster at once
    seconds = least_seconds(lambda: found.append(RBFInterpolator(x, sites[:, -1], neighbors=neighbors)(at)))
    return {"seconds": seconds, "error": np.sqrt(np.mean((found[0] - queries[:, -1]) ** 2))}
