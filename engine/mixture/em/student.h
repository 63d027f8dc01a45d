/* Student's t in d inputs, whose density falls as (1 + q / dof)^(-(dof + d) / 2). */
#ifndef MIXTURE_EM_STUDENT_H
#define MIXTURE_EM_STUDENT_H

#include <stdbool.h>
#include <stddef.h>

#define USUAL_DOF 30.0

/* Unlike lgamma, this writes no global. */
double log_gamma(double x);

/* The log of the density's peak, less that of the Gaussian with the same matrix. */
double tails_peak(double dof, size_t d);
/* The mean of ln z + u (see kernels/tails.h) over rows that do follow this t. */
double tails_misfit(double dof, size_t d);
/* One step of Fisher scoring, given by how much the rows' mean misfit exceeds that. */
double tails_improve(double dof, size_t d, double excess);
/* Whether so many rows tell these tails from a Gaussian's. */
bool tails_matter(double dof, size_t d, double rows);

#endif
