// Math functions on arrays, from SLEEF with NEON or x86's widest vectors.

#include "Runtime/Math.h"

#include <cstddef>

namespace {

template <typename Real, size_t Bytes> struct VectorOf {
  using Type __attribute__((vector_size(Bytes), may_alias)) = Real;
};

#ifdef __x86_64__
/// The bytes of a vector. SLEEF's AVX2 functions also take FMA.
int findVectorBytes() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f"))
    return 64;
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? 32
                                                                         : 16;
}

const int vectorBytes = findVectorBytes();
#endif

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.

// SLEEF's header declares only what the whole file is compiled for.
#define DEFINE_VARIANT(name, Real, bytes, sleefName, features, ARGUMENTS)      \
  using name##Vector##bytes = VectorOf<Real, bytes>::Type;                     \
  extern "C" __attribute__((target(features))) name##Vector##bytes sleefName(  \
      ARGUMENTS(name##Vector##bytes, name##Vector##bytes));                    \
  __attribute__((target(features))) static void name##bytes(                   \
      Real *x, [[maybe_unused]] const Real *y, int64_t count) {                \
    using Vector = name##Vector##bytes;                                        \
    for (int64_t i = 0; i < count; i += bytes / sizeof(Real))                  \
      *reinterpret_cast<Vector *>(x + i) =                                     \
          sleefName(ARGUMENTS(*reinterpret_cast<Vector *>(x + i),              \
                              *reinterpret_cast<const Vector *>(y + i)));      \
  }

// Only in the `cinz` and `finz` variants is a lane independent of the others.
#ifdef __aarch64__
#define DEFINE_FOR_TYPE(name, Real, narrow, middle, wide, ARGUMENTS)           \
  DEFINE_VARIANT(name, Real, 16, Sleef_finz_##narrow##_u10advsimd, "+simd",    \
                 ARGUMENTS)                                                    \
  void name(Real *x, const Real *y, int64_t count) { name##16(x, y, count); }
#else
#define DEFINE_FOR_TYPE(name, Real, narrow, middle, wide, ARGUMENTS)           \
  DEFINE_VARIANT(name, Real, 16, Sleef_cinz_##narrow##_u10sse2, "sse2",        \
                 ARGUMENTS)                                                    \
  DEFINE_VARIANT(name, Real, 32, Sleef_finz_##middle##_u10avx2, "avx2,fma",    \
                 ARGUMENTS)                                                    \
  DEFINE_VARIANT(name, Real, 64, Sleef_finz_##wide##_u10avx512f, "avx512f",    \
                 ARGUMENTS)                                                    \
  void name(Real *x, const Real *y, int64_t count) {                           \
    (vectorBytes == 64   ? name##64                                            \
     : vectorBytes == 32 ? name##32                                            \
                         : name##16)(x, y, count);                             \
  }
#endif

#define TAKES_1(x, y) x
#define TAKES_2(x, y) x, y
#define DEFINE(Name, sleef, operands)                                          \
  DEFINE_FOR_TYPE(pane##Name##F32, float, sleef##f4, sleef##f8, sleef##f16,    \
                  TAKES_##operands)                                            \
  DEFINE_FOR_TYPE(pane##Name##F64, double, sleef##d2, sleef##d4, sleef##d8,    \
                  TAKES_##operands)

PANE_MATH_FUNCTIONS(DEFINE)

// NOLINTEND(bugprone-macro-parentheses)
