"""pandas and scikit-learn encoding one column, and fitting a line to it."""
import pandas
from sklearn import linear_model
from timing import least_seconds


def dates(path):
    frame = pandas.read_csv(path)

    def fit():
        times = pandas.to_datetime(frame.x, format="%d/%m/%Y %H:%M:%S")
        linear_model.Ridge().fit(times.astype("int64").to_frame() / 1e9, frame.y)

    return {"pandas": least_seconds(fit)}


def levels(path):
    frame = pandas.read_csv(path, dtype={"x": "category"})

    def fit():
        folds, encoded = frame.index % 5, frame.y.copy()
        for fold in range(5):
            means = frame[folds != fold].groupby("x", observed=False).y.mean()
            encoded[folds == fold] = means.to_numpy()[frame.x.cat.codes[folds == fold]]
        linear_model.Ridge().fit(encoded.fillna(frame.y.mean()).to_frame(), frame.y)

    return {"pandas": least_seconds(fit)}
