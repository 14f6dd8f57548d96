// Chooses the threads that run a kernel's tasks.

#include "../ThreadState.h"
#include "Job.h"
#include "Pool.h"
#include "Runtime/Runtime.h"

#include <algorithm>
#include <new>

using namespace pane;

void paneSetThreads(int32_t count) { getThreadState().threads = count; }

void paneSetWorkers(const PaneWorkers *workers) {
  if (workers)
    getThreadState().borrowedPool.emplace(*workers);
  else
    getThreadState().borrowedPool.reset();
}

void paneRunTasks(Job::Run run, void *context, int64_t count) try {
  if (count <= 0 || paneCallStatus() != PaneSuccess)
    return;
  ThreadState &thread = getThreadState();
  const Cores &cores = thread.cores.get();
  int threads = std::min<int64_t>(
      thread.threads > 0 ? thread.threads : cores.count, count);
  if (thread.borrowedPool)
    threads = std::min(threads, thread.borrowedPool->getThreads());
  if (threads <= 1)
    return run(context, 0, count);

  Job job(run, context, count, threads, cores);
  if (thread.borrowedPool)
    thread.borrowedPool->run(job);
  else
    runOnOwnPool(job);
  // Only an interrupt check can fork in the middle of its own thread's job.
  if (job.hasLostWorkers())
    paneFail(PaneInterrupted, "the process forked in the middle of this call");
} catch (const std::bad_alloc &) {
  // The short message needs no memory.
  paneFail(PaneBadInput, "out of memory");
}
