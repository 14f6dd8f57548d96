// The tasks of one run of a kernel, as threads share them out.

#include "Job.h"
#include "../FloatMode.h"
#include "../ThreadState.h"

#include <algorithm>
#include <utility>

#include <pthread.h>

using namespace pane;

static unsigned forks;

[[gnu::constructor]] static void countForks() {
  pthread_atfork(nullptr, nullptr, [] { ++forks; });
}

Job::Job(Run run, void *context, int64_t tasks, int threads, const Cores &cores)
    : run(run), context(context), tasks(tasks),
      tasksPerGroup(tasks / INT32_MAX + 1), parts(threads), cores(cores),
      call(getThreadState().call), floatMode(getFloatMode()),
      forksAtStart(forks) {
  int64_t groups = (tasks - 1) / tasksPerGroup + 1;
  for (int part = 0; part < threads; ++part)
    parts[part].left.store(
        {static_cast<uint32_t>(groups * part / threads),
         static_cast<uint32_t>(groups * (part + 1) / threads)},
        std::memory_order_relaxed);
}

/// Halves make for few ranges, and for short ones when the threads finish.
bool Job::runHalf(Part &part, bool fromEnd) {
  Range left = part.left, taken, kept;
  do {
    if (left.begin == left.end)
      return false;
    uint32_t half = (left.end - left.begin + 1) / 2;
    taken = kept = left;
    if (fromEnd)
      taken.begin = kept.end = left.end - half;
    else
      taken.end = kept.begin = left.begin + half;
  } while (!part.left.compare_exchange_weak(left, kept));
  run(context, taken.begin * tasksPerGroup,
      std::min<uint64_t>(uint64_t{taken.end} * tasksPerGroup, tasks));
  return true;
}

bool Job::runSome(int part) {
  if (panePoll() != PaneSuccess)
    return false;
  if (runHalf(parts[part], /*fromEnd=*/false))
    return true;
  for (size_t step = 1; step < parts.size(); ++step)
    if (runHalf(parts[(part + step) % parts.size()], /*fromEnd=*/true))
      return true;
  return false;
}

void Job::help(int part) {
  ThreadState &thread = getThreadState();
  Call *previousCall = std::exchange(thread.call, call);
  unsigned previousMode = exchangeFloatMode(floatMode);
  while (runSome(part))
    continue;
  setFloatMode(previousMode);
  thread.call = previousCall;
}

void Job::awaitZero(Futex &futex) const {
  // A worker in a loop that never ends stops only if the caller goes on
  // polling.
  constexpr timespec pollInterval = {.tv_sec = 0, .tv_nsec = 10'000'000};
  for (uint32_t seen = futex.load(); seen != 0 && !hasLostWorkers();
       seen = futex.load()) {
    if (allowsSpinning() && futex.spinWhile(seen))
      continue;
    futex.sleepWhile(seen, &pollInterval);
    panePoll();
  }
}

bool Job::hasLostWorkers() const { return forks != forksAtStart; }
