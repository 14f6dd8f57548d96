// The tasks of one run of a kernel, as threads share them out.

#ifndef PANE_RUNTIME_THREADS_JOB_H
#define PANE_RUNTIME_THREADS_JOB_H

#include "Cores.h"
#include "Futex.h"

#include <atomic>
#include <cstdint>
#include <vector>

namespace pane {

struct Call;

/// Each thread has one contiguous part of the tasks, so that it finds the same
/// data in its cache from call to call. The caller has part 0. A thread that is
/// done takes from the ends of other parts, so any one can finish the job.
class Job {
public:
  using Run = void (*)(void *context, int64_t begin, int64_t end);

  /// A job of the call that this thread makes.
  Job(Run run, void *context, int64_t tasks, int threads, const Cores &cores);

  int getThreads() const { return parts.size(); }
  const Cores &getCores() const { return cores; }
  /// Without a core for each thread, spinning would hold up one that works.
  bool allowsSpinning() const { return getThreads() <= cores.count; }

  /// Runs some tasks for the thread that has `part`. Gives false if there are
  /// none left to start, or the call has failed.
  bool runSome(int part);
  /// Runs tasks until none is left, as a worker of the caller's.
  void help(int part);
  /// Waits on the calling thread for `futex` to be 0, and polls meanwhile.
  void awaitZero(Futex &futex) const;
  /// Whether this is a child that was forked after the job began.
  bool hasLostWorkers() const;

private:
  /// The groups of tasks that no thread has taken.
  struct alignas(8) Range {
    uint32_t begin, end;
  };
  /// Fills a cache line, so that threads do not slow each other.
  struct alignas(64) Part {
    std::atomic<Range> left;
  };

  bool runHalf(Part &part, bool fromEnd);

  Run run;
  void *context;
  int64_t tasks;
  /// More than one only where 32 bits cannot count the tasks.
  int64_t tasksPerGroup;
  std::vector<Part> parts;
  const Cores &cores;
  Call *call;
  unsigned floatMode;
  unsigned forksAtStart;
};

} // namespace pane

#endif // PANE_RUNTIME_THREADS_JOB_H
