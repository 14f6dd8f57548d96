// A number that threads can wait on.

#include "Futex.h"

#include <chrono>
#include <climits>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace pane;

/// About what it takes to sleep and be woken on a core that has gone idle. It
/// bridges the gaps between kernels, and between calls that follow each other.
static constexpr std::chrono::microseconds spinTime(100);

static void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

bool Futex::replace(uint32_t from, uint32_t to) {
  for (uint32_t seen = from; (seen & ~hasSleepers) == from;)
    if (word.compare_exchange_weak(seen, to | (seen & hasSleepers)))
      return true;
  return false;
}

void Futex::wake() {
  if (!(word & hasSleepers))
    return;
  word &= ~hasSleepers;
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

bool Futex::spinWhile(uint32_t old) const {
  using Clock = std::chrono::steady_clock;
  constexpr int looksPerClockReading = 16;
  Clock::time_point end = Clock::now() + spinTime;
  do {
    for (int look = 0; look < looksPerClockReading; ++look) {
      if (load() != old)
        return true;
      relax();
    }
  } while (Clock::now() < end);
  return false;
}

void Futex::sleepWhile(uint32_t old, const timespec *timeout) {
  uint32_t marked = old | hasSleepers;
  if (word.compare_exchange_strong(old, marked) || old == marked)
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, marked, timeout);
}
