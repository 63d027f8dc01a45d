"""Gradient boosting at its defaults, on one thread. A table's last column is the target."""
import time

import numpy as np
import pandas as pd

from timing import least_seconds


def load(train, test):
    """Both tables, with the same categories for their texts."""
    tables = [pd.DataFrame(np.load(path)) if path.endswith(".npy") else pd.read_csv(path)
              for path in (train, test)]
    table = pd.concat(tables, ignore_index=True)
    x, y = table.iloc[:, :-1].copy(), table.iloc[:, -1].to_numpy()
    x.columns = [f"x{a}" for a in range(x.shape[1])]
    for name in x.select_dtypes(exclude="number"):
        x[name] = x[name].astype(object).fillna("missing").astype(str).astype("category")
    rows = len(tables[0])
    return x[:rows], y[:rows], x[rows:], y[rows:]


def catboost(x, classifies):
    from catboost import CatBoostClassifier, CatBoostRegressor
    kind = CatBoostClassifier if classifies else CatBoostRegressor
    texts = list(x.select_dtypes("category"))
    return kind(cat_features=texts, thread_count=1, verbose=0, allow_writing_files=False), {"thread_count": 1}


def lightgbm(x, classifies):
    from lightgbm import LGBMClassifier, LGBMRegressor
    return (LGBMClassifier if classifies else LGBMRegressor)(n_jobs=1, verbose=-1), {}


def train_and_test(name, task, train, test):
    x, y, new_x, new_y = load(train, test)
    classifies = task == "classify"
    model, settings = {"catboost": catboost, "lightgbm": lightgbm}[name](x, classifies)
    started = time.perf_counter()
    model.fit(x, y)
    fit = time.perf_counter() - started
    if classifies:
        right = (model.predict_proba(new_x) * (np.asarray(model.classes_) == new_y[:, None])).sum(1)
        loss = -np.log(np.maximum(right, 1e-6)).mean()
    else:
        loss = np.sqrt(np.mean((model.predict(new_x) - new_y) ** 2))
    return {"fit": fit, "loss": loss, "predict": least_seconds(lambda: model.predict(new_x, **settings))}
