"""scikit-learn's scores and explanations, on a table of inputs, a label from 1 and a weight."""
import numpy
from sklearn import inspection, metrics
from sklearn.linear_model import LogisticRegression
from timing import least_seconds


def load(path):
    table = numpy.load(path)
    x, y, w = numpy.ascontiguousarray(table[:, :-2]), table[:, -2].astype(int) - 1, table[:, -1]
    return x, y, w, LogisticRegression().fit(x[:5000], y[:5000])


def six_scores(y, p, w):
    labels, binary = p.argmax(axis=1), p.shape[1] == 2
    truth, ranked = (y, p[:, 1]) if binary else (numpy.eye(p.shape[1])[y], p)
    precision, recall, _, _ = metrics.precision_recall_fscore_support(
        y, labels, sample_weight=w, average="binary" if binary else "macro", zero_division=0)
    return {
        "accuracy": metrics.accuracy_score(y, labels, sample_weight=w),
        "log_loss": metrics.log_loss(y, p, sample_weight=w),
        "auc": metrics.roc_auc_score(truth, ranked, sample_weight=w),
        "average_precision": metrics.average_precision_score(truth, ranked, sample_weight=w),
        "precision": precision,
        "recall": recall,
    }


def scores_of(path, probabilities):
    _, y, w, _ = load(path)
    return six_scores(y, numpy.load(probabilities), w)


def scores(path):
    x, y, w, model = load(path)
    return {"sklearn": least_seconds(lambda: six_scores(y, model.predict_proba(x), w))}


def importance(path):
    x, y, w, model = load(path)
    return {"sklearn": least_seconds(lambda: inspection.permutation_importance(
        model, x, y, sample_weight=w, scoring="neg_log_loss", n_repeats=5))}


def effect(path):
    x, _, _, model = load(path)
    return {"sklearn": least_seconds(
        lambda: inspection.partial_dependence(model, x, [0], grid_resolution=32))}
