"""pandas and NumPy reading and writing the files that radial wrote."""
import os

import numpy
import pandas
from timing import least_seconds


def read_csv(path, numbers_only):
    figures = {"pandas": least_seconds(lambda: pandas.read_csv(path))}
    if numbers_only:
        figures["numpy"] = least_seconds(lambda: numpy.loadtxt(path, delimiter=",", skiprows=1))
    return figures


def read_npy(path):
    return {
        "numpy": least_seconds(lambda: numpy.load(path)),
        "numpy mmap": least_seconds(lambda: numpy.load(path, mmap_mode="r")),
    }


def write_afresh(write, path):
    def once():
        write(path)
        os.remove(path)

    return least_seconds(once)


def write_csv(path, _):
    frame = pandas.read_csv(path, float_precision="round_trip")
    return {"pandas": write_afresh(lambda to: frame.to_csv(to, index=False), path + ".csv")}


def write_npy(path):
    array = numpy.load(path)
    return {"numpy": write_afresh(lambda to: numpy.save(to, array), path + ".npy")}


def carry(path):
    def rewrite(to):
        frame = pandas.read_csv(path, dtype=str, keep_default_na=False)
        frame["label"] = numpy.arange(len(frame)) % 4
        frame.to_csv(to, index=False)

    return {"pandas": write_afresh(rewrite, path + ".out")}
