/* Student's t distribution, through the incomplete beta function. */
#include <float.h>
#include <math.h>

#include "striate.h"

constexpr int MOST_TERMS = 100000; /* it takes about the square root of the degrees of freedom */

/* 1 + d1 / (1 + d2 / (1 + ...)) of Abramowitz and Stegun's 26.5.8, by Lentz's method. */
static double beta_fraction(double x, double a, double b) {
    const double tiny = 1e-300;
    double value = 1, above = 1, below = 0;
    for (int n = 1; n < MOST_TERMS; n++) {
        const double m = floor(n / 2.0);
        const double top = n % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        const double term = top * x / ((a + n - 1) * (a + n));
        above = 1 + term / above + tiny;
        below = 1 / (1 + term * below + tiny);
        value *= above * below;
        if (fabs(above * below - 1) < 4 * DBL_EPSILON)
            break;
    }
    return value;
}

/* I_x(a, b), where `rest` is 1 - x. It converges quickly for x below about a / (a + b). */
static double incomplete_beta(double x, double rest, double a, double b) {
    const double log_beta = lgamma(a) + lgamma(b) - lgamma(a + b);
    return exp(a * log(x) + b * log(rest) - log_beta) / (a * beta_fraction(x, a, b));
}

double st_student_tails(double t, double freedom) {
    if (isinf(t * t))
        return 0;
    const double a = freedom / 2, b = 0.5;
    const double x = freedom / (freedom + t * t), rest = t * t / (freedom + t * t);
    if (x < (a + 1) / (a + b + 2))
        return incomplete_beta(x, rest, a, b);
    return 1 - incomplete_beta(rest, x, b, a);
}
