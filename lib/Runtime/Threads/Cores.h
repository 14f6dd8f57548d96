// The cores that a thread may use.

#ifndef PANE_RUNTIME_THREADS_CORES_H
#define PANE_RUNTIME_THREADS_CORES_H

#include <chrono>

#include <sched.h>

namespace pane {

struct Cores {
  /// The thread's affinity mask, or an empty one if that cannot be read.
  cpu_set_t mask;
  /// How many of those the container's quota can keep busy.
  int count;
};

/// Follows the cores of one thread, without a system call for each kernel.
class CoreCache {
public:
  const Cores &get();

private:
  Cores cores{};
  std::chrono::nanoseconds expiry{};
};

} // namespace pane

#endif // PANE_RUNTIME_THREADS_CORES_H
