/*
 * Dense linear algebra on row-major matrices, through LAPACK. Each call keeps BLAS to one thread,
 * since more would change the bits. Those without a context may run inside a parallel task.
 */
#ifndef CORE_LINALG_H
#define CORE_LINALG_H

#include "core/context.h"

/* Replaces the lower triangle of `a` by L, where A = L L', and clears the upper.
 * False unless A is finite and positive definite. */
bool cholesky(size_t n, double *a);
/* ln |A| from its factor. */
double cholesky_log_determinant(size_t n, const double *l);
/* Replaces the n x count matrix B by A^-1 B. */
void cholesky_solve(size_t n, const double *l, size_t count, double *b);
/* Replaces the factor by the whole of A^-1. */
void cholesky_invert(size_t n, double *l);
/* Replaces L, whose upper triangle is clear, by L^-1. */
void lower_invert(size_t n, double *l);
/* Replaces the n x count matrix B by L^-1 B, or by L'^-1 B if transposed. */
void lower_solve(size_t n, const double *l, bool transposed, size_t count, double *b);
/* Replaces the count x n matrix B by B L'. */
void times_lower_transposed(size_t count, size_t n, const double *l, double *b);

/* C = alpha A B + beta C, with C m x n and k terms per sum. A or B may be stored transposed. */
void multiply(size_t m, size_t n, size_t k, double alpha, const double *a, bool a_transposed,
              const double *b, bool b_transposed, double beta, double *c);

/* Replaces a symmetric matrix by its eigenvectors, one per row, for ascending `values`. */
radial_status symmetric_eigen(radial_context *ctx, size_t n, double *a, double *values);
/* Replaces A by its LU factors and the n x count matrix B by A^-1 B. Sets *solved false, without
 * failing, if A is singular. */
radial_status general_solve(radial_context *ctx, size_t n, double *a, size_t count, double *b,
                            bool *solved);

void mirror_lower(size_t n, double *a);
void transpose(size_t rows, size_t columns, const double *from, double *to);
double dot(size_t n, const double *a, const double *b);
double squared_distance(size_t n, const double *a, const double *b);
bool all_finite(size_t n, const double *a);

#endif
