"""The timing rule of bench.lua."""
import time


def least_seconds(f):
    least, spent, calls = float("inf"), 0, 0
    while calls < 1 or calls < 3 and spent < 0.5 or calls < 1000 and spent < 0.1:
        started = time.perf_counter()
        f()
        seconds = time.perf_counter() - started
        least, spent, calls = min(least, seconds), spent + seconds, calls + 1
    return least
