"""What radial's commands do, from file to file. Unlike ours, their times leave out starting up."""
import numpy as np
import pandas
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from search_peers import best_by_bic
from timing import least_seconds
from training_peers import gaussian_process, mlp


def cluster(path):
    def run():
        table = pandas.read_csv(path).to_numpy()
        best_by_bic(table[:, :-1], table[:, -1])

    return {"scikit-learn": least_seconds(run)}


def fit(path):
    def run():
        table = pandas.read_csv(path).to_numpy()
        x, y, cut = StandardScaler().fit_transform(table[:, 1:]), table[:, 0], len(table) * 4 // 5
        for train in (gaussian_process if cut <= 2000 else mlp, LinearRegression().fit):
            train(x[:cut], y[:cut]).predict(x[cut:])

    return {"scikit-learn": least_seconds(run)}


def predict(path, units):
    def run():
        x = pandas.read_csv(path).to_numpy()[:, 1:]
        outputs = [rbf_kernel(x[i : i + 8192], x[:units]).sum(1) for i in range(0, len(x), 8192)]
        pandas.Series(np.concatenate(outputs)).to_csv(path + ".out", index=False)

    return {"scikit-learn": least_seconds(run)}


def convert(path):
    return {"pandas": least_seconds(lambda: np.save(path + ".npy", pandas.read_csv(path).to_numpy()))}
