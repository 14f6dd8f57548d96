// A clock that is cheap enough to read for every kernel.

#ifndef PANE_RUNTIME_COARSECLOCK_H
#define PANE_RUNTIME_COARSECLOCK_H

#include <chrono>
#include <ctime>

namespace pane {

/// The time since some fixed point, to within a few milliseconds.
inline std::chrono::nanoseconds getCoarseTime() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) +
         std::chrono::nanoseconds(now.tv_nsec);
}

} // namespace pane

#endif // PANE_RUNTIME_COARSECLOCK_H
