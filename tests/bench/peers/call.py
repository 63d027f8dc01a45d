"""call.py MODULE FUNCTION ARGUMENTS...: prints the figures that a peer's function returns."""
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


module, function, *arguments = sys.argv[1:]
figures = getattr(importlib.import_module(module), function)(*map(parse, arguments))
for name, figure in figures.items():
    print(name, repr(float(figure)))
