// Math functions on arrays, for compiled code. This is a C header.

#ifndef PANE_RUNTIME_MATH_H
#define PANE_RUNTIME_MATH_H

#include "Runtime/Runtime.h"

/// The op of the math dialect, the C function and the number of operands. The
/// hyperbolic functions are left to the C library: but for tanh, SLEEF's
/// overflow early.
#define PANE_MATH_FUNCTIONS(EACH)                                              \
  EACH(Acos, acos, 1)                                                          \
  EACH(Asin, asin, 1)                                                          \
  EACH(Atan, atan, 1)                                                          \
  EACH(Atan2, atan2, 2)                                                        \
  EACH(Cbrt, cbrt, 1)                                                          \
  EACH(Cos, cos, 1)                                                            \
  EACH(Erf, erf, 1)                                                            \
  EACH(Exp, exp, 1)                                                            \
  EACH(Exp2, exp2, 1)                                                          \
  EACH(ExpM1, expm1, 1)                                                        \
  EACH(Log, log, 1)                                                            \
  EACH(Log10, log10, 1)                                                        \
  EACH(Log1p, log1p, 1)                                                        \
  EACH(Log2, log2, 1)                                                          \
  EACH(PowF, pow, 2)                                                           \
  EACH(Sin, sin, 1)                                                            \
  EACH(Tan, tan, 1)                                                            \
  EACH(Tanh, tanh, 1)

/// Arrays are aligned to this many bytes, and filled up to a multiple of it.
enum { PaneMathAlignment = 64 };

#ifdef __cplusplus
extern "C" {
#endif

/// Each replaces `x[i]` by its function of `x[i]`, and perhaps of `y[i]`. A
/// result does not depend on its place in the array, or on its neighbours.
#define PANE_DECLARE_MATH(Name, function, operands)                            \
  PANE_EXPORT void pane##Name##F32(float *x, const float *y, int64_t count);   \
  PANE_EXPORT void pane##Name##F64(double *x, const double *y, int64_t count);
PANE_MATH_FUNCTIONS(PANE_DECLARE_MATH)
#undef PANE_DECLARE_MATH

#ifdef __cplusplus
}
#endif

#endif // PANE_RUNTIME_MATH_H
