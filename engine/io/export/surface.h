/* A surface's part of an exported network. */
#ifndef IO_EXPORT_SURFACE_H
#define IO_EXPORT_SURFACE_H

#include "io/printer.h"
#include "rbf/interpolate/surface.h"

/* Defines SURFACE and add_surface(z, y), after FEATURES, MODEL_OUTPUTS and `origin`; nothing for
 * NULL. `formulas` gives each kernel in terms of q. */
void source_surface(struct printer *printer, const struct surface *surface,
                    const char *const formulas[BASIS_COUNT]);

#endif
