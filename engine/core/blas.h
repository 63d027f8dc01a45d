/*
 * What each call into OpenBLAS needs around it, whichever flavour the process has loaded:
 * - one thread, since more would change the bits;
 * - no other call at the same time in the serial flavour, which would give wrong results;
 * - room for a buffer. OpenBLAS maps one for each call in progress, keeps them all, and under an
 *   address-space limit tries for ever.
 */
#ifndef CORE_BLAS_H
#define CORE_BLAS_H

#include <stdbool.h>

/* Makes sure of one buffer, once for the process. If false, OpenBLAS must not be called. */
bool blas_has_room(void);

/* Returns what blas_leave needs to put the host's settings back. */
int blas_enter(void);
void blas_leave(int entered);

#define WITH_BLAS(statement)                                                                       \
    do {                                                                                           \
        int entered = blas_enter();                                                                \
        statement;                                                                                 \
        blas_leave(entered);                                                                       \
    } while (0)

#endif
