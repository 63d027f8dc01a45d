/*
 * radial: Gaussian mixtures and RBF networks that choose their own size.
 *
 * - A call that can fail takes a context and returns a status; radial_message gives the cause.
 *   Its result, the last argument, is NULL after a failure.
 * - A context serves one thread at a time. Datasets and models are immutable and reference-counted:
 *   any number of threads may use one, and it may outlive the context that made it.
 * - The caller owns each dataset and model that it receives, and releases it. Every other pointer
 *   received lives as long as the object it came from. Releasing NULL does nothing.
 * - Indices start at 0 (messages count rows from 1), matrices are row-major, a missing number is
 *   NaN, lists of names end in NULL, and NULL options mean the defaults.
 */
#ifndef RADIAL_H
#define RADIAL_H

#define RADIAL_VERSION "0.2.0"
/* The number in the soname. It rises whenever a public struct or enum changes. */
#define RADIAL_ABI 1

#include "radial/context.h"
#include "radial/dataset.h"
#include "radial/evaluate.h"
#include "radial/fields.h"
#include "radial/files.h"
#include "radial/mixture.h"
#include "radial/models.h"
#include "radial/options.h"
#include "radial/rbf.h"
#include "radial/series.h"

#endif
