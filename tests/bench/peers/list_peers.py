"""Moving numbers between Python's own lists and its tables."""
import numpy as np
import pandas as pd

from timing import least_seconds


def normal(n, d):
    return np.random.default_rng(1).normal(size=(int(n), int(d)))


def from_lists(n, d):
    rows = normal(n, d).tolist()
    return {
        "numpy": least_seconds(lambda: np.array(rows)),
        "pandas": least_seconds(lambda: pd.DataFrame(rows)),
    }


def to_lists(n, d):
    columns = normal(d, n)
    return {"numpy": least_seconds(lambda: [column.tolist() for column in columns])}
