"""call.py MODULE FUNCTION ARGUMENTS...: calls a peer's function, as a script of its own would.

With no arguments it serves many calls, since starting up takes longer than most of them. Each line
of standard input is one, with tabs between its words. It prints the figures that the call returns
and then a line "end", or else "needs MODULE" or "failed".
"""
import importlib
import sys
import warnings

warnings.simplefilter("ignore")
sys.dont_write_bytecode = True


def parse(word):
    for kind in (int, float):
        try:
            return kind(word)
        except ValueError:
            pass
    return word


def call(module, function, *arguments):
    return getattr(importlib.import_module(module), function)(*map(parse, arguments))


def answer(line):
    try:
        figures = call(*line.rstrip("\n").split("\t"))
    except ModuleNotFoundError as error:
        return f"needs {error.name}"
    except Exception:
        sys.excepthook(*sys.exc_info())
        return "failed"
    return "".join(f"{name} {float(figure)!r}\n" for name, figure in figures.items()) + "end"


if len(sys.argv) > 1:
    call(*sys.argv[1:])
else:
    for request in sys.stdin:
        print(answer(request), flush=True)
