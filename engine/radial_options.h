/* radial.h, with the options by name for bindings to other languages. */
#include "radial.h"
#include "radial/options.h"
