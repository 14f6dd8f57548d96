// Worker threads that belong to the host.

#ifndef PANE_RUNTIME_THREADS_BORROWEDPOOL_H
#define PANE_RUNTIME_THREADS_BORROWEDPOOL_H

#include "Runtime/Runtime.h"

namespace pane {

class Job;

/// One calling thread's use of a host's pool.
class BorrowedPool {
public:
  explicit BorrowedPool(const PaneWorkers &workers) : workers(workers) {}
  BorrowedPool(const BorrowedPool &) = delete;
  ~BorrowedPool();

  int getThreads() const { return workers.count; }
  /// Runs `job` on this thread, and on those of the pool that come in time.
  void run(Job &job);

private:
  struct Gate;

  PaneWorkers workers;
  Gate *gate = nullptr;
};

} // namespace pane

#endif // PANE_RUNTIME_THREADS_BORROWEDPOOL_H
