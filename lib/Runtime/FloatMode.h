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
#else
constexpr unsigned exactFloatMode = 0;

inline unsigned getFloatMode() { return exactFloatMode; }
inline void setFloatMode(unsigned mode) {}
#endif

inline unsigned exchangeFloatMode(unsigned mode) {
  unsigned previous = getFloatMode();
  setFloatMode(mode);
  return previous;
}

} // namespace pane

#endif // PANE_RUNTIME_FLOATMODE_H
