// The cores that a thread may use.

#include "Cores.h"
#include "../CoarseClock.h"
#include "../ControlGroups.h"

#include <algorithm>
#include <atomic>

#include <unistd.h>

using namespace pane;
using namespace std::chrono_literals;

// Either may change while a process runs. A mask takes under a microsecond to
// read, and a quota a few hundred.
static constexpr auto maskLifetime = 10ms;
static constexpr auto quotaLifetime = 5s;

static int64_t getCpuQuota(std::chrono::nanoseconds now) {
  // Set without a lock, which a forked child might find taken.
  static std::atomic<int64_t> quota;
  static std::atomic<std::chrono::nanoseconds> expiry;
  if (now >= expiry.load()) {
    quota = readCpuQuota().value_or(INT64_MAX);
    expiry = now + quotaLifetime;
  }
  return quota;
}

const Cores &CoreCache::get() {
  std::chrono::nanoseconds now = getCoarseTime();
  if (now < expiry)
    return cores;
  expiry = now + maskLifetime;
  int64_t allowed = sched_getaffinity(0, sizeof cores.mask, &cores.mask) == 0
                        ? CPU_COUNT(&cores.mask)
                        : sysconf(_SC_NPROCESSORS_ONLN);
  cores.count = std::clamp<int64_t>(allowed, 1, getCpuQuota(now));
  return cores;
}
