// How a thread rounds floats, and whether it keeps subnormals.

#ifndef PANE_RUNTIME_FLOATMODE_H
#define PANE_RUNTIME_FLOATMODE_H

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace pane {

#ifdef __x86_64__
/// Round to nearest, keep subnormals, and mask all exceptions.
constexpr unsigned exactFloatMode = 0x1f80;

inline unsigned getFloatMode() { return _mm_getcsr(); }
inline void setFloatMode(unsigned mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
/// A clear FPCR rounds to nearest, keeps subnormals, and traps nothing.
constexpr unsigned exactFloatMode = 0;

inline unsigned getFloatMode() {
  unsigned long mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
inline void setFloatMode(unsigned long mode) {
  asm volatile("msr fpcr, %0" : : "r"(mode));
}
#else
#error "Pane's runtime is for x86-64 and AArch64"
#endif

inline unsigned exchangeFloatMode(unsigned mode) {
  unsigned previous = getFloatMode();
  setFloatMode(mode);
  return previous;
}

} // namespace pane

#endif // PANE_RUNTIME_FLOATMODE_H
