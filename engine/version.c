#include "radial.h"

const char *radial_version(void) {
    return RADIAL_VERSION;
}
