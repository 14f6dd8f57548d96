// Worker threads that belong to the host.
//
// A task in the host's queue cannot be taken back, and may start at any time.
// So it points not to a job but to a gate, which outlives it, and helps with
// whichever job is open when it arrives.

#include "BorrowedPool.h"
#include "Job.h"

using namespace pane;

struct BorrowedPool::Gate {
  static constexpr int32_t open = 1 << 30;

  bool enter() {
    for (uint32_t seen = state.load(); seen & open; seen = state.load())
      if (state.replace(seen, seen + 1))
        return true;
    return false;
  }

  void leave() {
    state.add(-1);
    state.wake();
  }

  void release() {
    if (--owners == 0)
      delete this;
  }

  static void runTask(void *data) {
    Gate &gate = *static_cast<Gate *>(data);
    --gate.queued;
    if (gate.enter()) {
      if (int part = gate.nextPart++; part < gate.job->getThreads())
        gate.job->help(part);
      gate.leave();
    }
    gate.release();
  }

  /// The number of threads inside, plus `open` while more may enter.
  Futex state;
  Job *job = nullptr;
  std::atomic<int> nextPart = 0;
  /// The tasks that have not started.
  std::atomic<int> queued = 0;
  /// The pool, and the tasks that have not ended.
  std::atomic<int> owners = 1;
};

BorrowedPool::~BorrowedPool() {
  if (gate)
    gate->release();
}

void BorrowedPool::run(Job &job) {
  if (!gate)
    gate = new Gate;
  gate->job = &job;
  gate->nextPart = 1;
  gate->state.add(Gate::open);
  // Counting those still queued keeps a loop from flooding a busy pool.
  for (int coming = gate->queued + 1; coming < job.getThreads(); ++coming) {
    ++gate->queued;
    ++gate->owners;
    workers.schedule(workers.context, Gate::runTask, gate);
  }
  while (job.runSome(0))
    continue;
  gate->state.add(-Gate::open);
  job.awaitZero(gate->state);
  if (job.hasLostWorkers())
    gate->state.reset();
}
