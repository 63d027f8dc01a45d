/* The processes of an MPI job, kept in step. MPI itself is global to a process, and so is this. */
#ifndef MPI_RANKS_H
#define MPI_RANKS_H

#include "radial.h"

/* Starts MPI until the process exits. `core_share` is how much of its cores is this rank's. */
radial_ranks ranks_start(double *core_share);

/* Every rank calls these two in turn: the first gives rank 0's size, the second its bytes. */
size_t ranks_share_size(size_t size);
void ranks_share_bytes(void *bytes, size_t size);

/* What this rank will say if it fails while rank 0 does not. */
void ranks_set_last_words(const char *text);

#endif
