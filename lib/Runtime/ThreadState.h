// What the runtime keeps for each thread.

#ifndef PANE_RUNTIME_THREADSTATE_H
#define PANE_RUNTIME_THREADSTATE_H

#include "Runtime/Runtime.h"
#include "Threads/BorrowedPool.h"
#include "Threads/Cores.h"

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace pane {

/// How a call has gone so far. All threads that work on it share this.
struct Call {
  std::atomic<int32_t> status = PaneSuccess;
  std::string message;
};

struct ThreadState {
  /// The call that this thread makes or serves, if any.
  Call *call = nullptr;
  /// The latest call that this thread made.
  Call ownCall;
  int depth = 0;
  unsigned hostFloatMode = 0;

  int32_t threads = 0;
  CoreCache cores;
  std::optional<BorrowedPool> borrowedPool;

  bool (*shouldStop)(void *) = nullptr;
  void *stopContext = nullptr;
  std::optional<std::chrono::nanoseconds> nextInterruptCheck;

  std::unique_ptr<void, decltype(&paneFree)> scratch{nullptr, paneFree};
  int64_t scratchBytes = 0;
};

ThreadState &getThreadState();

/// Gives this thread a new state for as long as it lives.
class FreshThreadState {
public:
  FreshThreadState();
  FreshThreadState(const FreshThreadState &) = delete;
  ~FreshThreadState();

private:
  ThreadState state;
  ThreadState *previous;
};

} // namespace pane

#endif // PANE_RUNTIME_THREADSTATE_H
