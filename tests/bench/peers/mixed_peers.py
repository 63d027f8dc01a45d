"""Anomalies and tables with text in scikit-learn. The last column holds the labels."""
import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.metrics import adjusted_rand_score, roc_auc_score, silhouette_score
from sklearn.preprocessing import OneHotEncoder, scale

from timing import least_seconds


def isolation_forest(data):
    table = np.load(data)
    x, scores = np.ascontiguousarray(table[:, :-1]), []
    forest = IsolationForest(random_state=0, n_jobs=-1)
    seconds = least_seconds(lambda: scores.append(-forest.fit(x).score_samples(x)))
    return {"seconds": seconds, "auc": roc_auc_score(table[:, -1], scores[0])}


def kmeans_on_flags(data):
    """K from 2 to 9 by the silhouette of 2,000 rows. Encoding the table is not timed."""
    table = np.loadtxt(data, dtype=str, delimiter=",", skiprows=1)
    is_text = np.char.startswith(table[0, :-1], "v")
    x = OneHotEncoder(sparse_output=False).fit_transform(table[:, :-1][:, is_text])
    if not is_text.all():
        x = np.hstack([x, scale(table[:, :-1][:, ~is_text].astype(float)) / 2])
    started = time.perf_counter()
    found = max((KMeans(k, random_state=0).fit_predict(x) for k in range(2, 10)),
                key=lambda labels: silhouette_score(x, labels, sample_size=2000, random_state=0))
    return {"seconds": time.perf_counter() - started, "ari": adjusted_rand_score(table[:, -1], found)}
