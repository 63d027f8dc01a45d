"""The scripts that a user would write in place of radial's commands, from file to file. Each is
timed as a whole process, so it imports only what it needs."""
import numpy as np
import pandas


def cluster(path, page=None):
    from description_peers import cluster_page, summary
    from search_peers import best_by_bic

    table = pandas.read_csv(path)
    labels = table.pop("label")
    found = best_by_bic(table.to_numpy(), labels).predict(table.to_numpy())
    print(summary(table, found))
    if page:
        cluster_page(table, found, page)


def fit(path, target, page=None):
    """Boosted trees and a line, scored on a fifth of the rows, and the trees' importances."""
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.inspection import permutation_importance
    from sklearn.linear_model import LinearRegression
    from sklearn.preprocessing import TargetEncoder

    x = pandas.read_csv(path)
    y, cut = x.pop(target), len(x) * 4 // 5
    if "when" in x:
        times = pandas.to_datetime(x.pop("when"), format="%d/%m/%Y %H:%M:%S")
        x = x.assign(time=times.astype("int64") / 1e9, weekday=times.dt.weekday, hour=times.dt.hour)
    for name in x.select_dtypes(exclude="number"):
        encoder = TargetEncoder(target_type="continuous")
        x[name] = np.r_[encoder.fit_transform(x[[name]][:cut], y[:cut]), encoder.transform(x[[name]][cut:])]
    for model in LinearRegression(), HistGradientBoostingRegressor():
        print(model.fit(x[:cut], y[:cut]).score(x[cut:], y[cut:]))
    importances = permutation_importance(model, x[cut:][:2000], y[cut:][:2000]).importances_mean
    print(importances)
    if page:
        from description_peers import model_page

        model_page(model, x[cut:], y[cut:], importances, page)


def predict(path, units):
    from sklearn.metrics.pairwise import rbf_kernel

    x = pandas.read_csv(path).to_numpy()[:, 1:]
    outputs = [rbf_kernel(x[i : i + 8192], x[:units]).sum(1) for i in range(0, len(x), 8192)]
    pandas.Series(np.concatenate(outputs)).to_csv(path + ".out", index=False)


def convert(path):
    np.save(path + ".npy", pandas.read_csv(path).to_numpy())


def anomalies(path):
    from sklearn.ensemble import IsolationForest

    table = pandas.read_csv(path).drop(columns="label")
    print(table.assign(score=IsolationForest(n_jobs=-1).fit(table).score_samples(table)).nsmallest(20, "score"))


def interpolate(path, side):
    from scipy.interpolate import RBFInterpolator

    table = pandas.read_csv(path).to_numpy()
    x, y = table[:, :2], table[:, 2]
    grid = np.stack(np.meshgrid(*np.linspace(x.min(0), x.max(0), side).T), -1).reshape(-1, 2)
    values = RBFInterpolator(x, y, neighbors=50 if len(x) > 2000 else None)(grid)
    pandas.DataFrame(np.c_[grid, values]).to_csv(path + ".out", index=False)
