// A number that threads can wait on.

#ifndef PANE_RUNTIME_THREADS_FUTEX_H
#define PANE_RUNTIME_THREADS_FUTEX_H

#include <atomic>
#include <cstdint>
#include <ctime>

namespace pane {

/// Holds a number below 2^31. It needs no lock, so it survives a fork, and
/// unlike std::atomic::wait it can give up after a time.
class Futex {
public:
  uint32_t load() const { return word & ~hasSleepers; }
  /// Changes the number if it is `from`. Sleepers go on sleeping until `wake`.
  bool replace(uint32_t from, uint32_t to);
  /// Adds `amount`, which may be negative, likewise.
  void add(int32_t amount) { word += amount; }
  /// Makes a system call only if some thread sleeps.
  void wake();
  /// For a forked child, in which no other thread is left.
  void reset() { word = 0; }

  /// Spins for a short time, and tells whether the number stopped being `old`.
  bool spinWhile(uint32_t old) const;
  /// Sleeps until woken, unless the number is not `old`. It may return early.
  void sleepWhile(uint32_t old, const timespec *timeout = nullptr);

private:
  static constexpr uint32_t hasSleepers = 1U << 31;
  std::atomic<uint32_t> word = 0;
};

} // namespace pane

#endif // PANE_RUNTIME_THREADS_FUTEX_H
