"""Describing clusters with pandas, and pages with matplotlib's pictures."""
import io

import numpy as np
import pandas

from timing import least_seconds


def summary(table, clusters):
    """Each cluster's size, means and deviations, and how far those means lie from the table's."""
    groups = table.groupby(clusters)
    means = groups.mean()
    return pandas.concat([groups.size(), means, groups.std(), (means - table.mean()) / table.std()], axis=1)


def write_page(path, table, *drawings):
    from matplotlib.figure import Figure

    page = io.StringIO()
    page.write(table.to_html())
    for draw in drawings:
        figure = Figure()
        draw(figure.subplots())
        figure.savefig(page, format="svg")
    with open(path, "w") as file:
        file.write(page.getvalue())


def cluster_page(table, clusters, path):
    some = table.to_numpy()[:2000]
    plane = some @ np.linalg.eigh(np.cov(some.T))[1][:, -2:]
    write_page(path, summary(table, clusters), lambda axes: axes.scatter(*plane.T, c=clusters[:2000]))


def model_page(model, x, y, importances, path):
    from sklearn.inspection import PartialDependenceDisplay

    leading = list(x.columns[np.argsort(-importances)[:4]])
    write_page(path, pandas.DataFrame({"importance": importances}, x.columns),
               lambda axes: axes.scatter(model.predict(x[:2000]), y[:2000]),
               lambda axes: PartialDependenceDisplay.from_estimator(model, x[:500].astype(float), leading, ax=axes))


def fitted(path):
    """The table without its labels, and a function that assigns its rows."""
    from sklearn.mixture import GaussianMixture

    table = pandas.DataFrame(np.load(path))
    k = table.pop(table.columns[-1]).nunique()
    model = GaussianMixture(k, covariance_type="spherical", random_state=0).fit(table[:5000])
    return table, lambda: model.predict(table)


def describe(path):
    table, assign = fitted(path)
    return {"pandas": least_seconds(lambda: summary(table, assign()))}


def report(path, page):
    table, assign = fitted(path)
    import matplotlib.figure  # before the clock starts

    return {"matplotlib": least_seconds(lambda: cluster_page(table, assign(), page))}
