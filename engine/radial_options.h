/* The options by name are in radial/options.h, which radial.h includes. */
#include "radial.h"
