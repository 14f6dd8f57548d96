// The runtime's own worker threads.
//
// All callers share one list of workers, which only grows. A caller hires the
// first that are free, offers each a part of its job, and starts on its own. At
// the end it takes back the offers that are still open, and waits only for the
// workers that have begun.
//
// Nothing here takes a lock or is ever destroyed, so a fork or an exit may come
// at any time.

#include "Pool.h"
#include "../ThreadState.h"
#include "Job.h"
#include "StartThread.h"

#include <algorithm>
#include <array>
#include <span>

#include <pthread.h>

using namespace pane;

namespace {

enum WorkerState : uint32_t { Idle = 0, Offered, Working };

struct alignas(64) Worker {
  Futex state;
  /// Only the caller that set this may write the fields below.
  std::atomic<bool> isHired = false;
  bool hasThread = false;
  int part = 0;
  Job *job = nullptr;
  /// Waking takes microseconds, so workers do it for each other, as a tree.
  std::array<Worker *, 2> toWake = {};
  std::atomic<Worker *> next = nullptr;
};

/// The workers that one job has hired.
class Team {
public:
  explicit Team(Job &job) : job(job) { members.reserve(job.getThreads() - 1); }
  Team(const Team &) = delete;
  ~Team();

  /// Hires the workers that are missing, as far as there are any.
  void fill();

private:
  bool isFull() const { return std::ssize(members) == job.getThreads() - 1; }
  void offerParts(size_t firstNew);

  Job &job;
  std::vector<Worker *> members;
};

} // namespace

static std::atomic<Worker *> firstWorker;

[[gnu::constructor]] static void forgetThreadsAfterFork() {
  pthread_atfork(nullptr, nullptr, [] {
    for (Worker *worker = firstWorker; worker; worker = worker->next) {
      worker->state.reset();
      worker->isHired = worker->hasThread = false;
    }
  });
}

static void wake(const std::array<Worker *, 2> &workers) {
  for (Worker *worker : workers)
    if (worker)
      worker->state.wake();
}

static void *serve(void *argument) {
  Worker &worker = *static_cast<Worker *>(argument);
  pthread_setname_np(pthread_self(), "pane-worker");
  FreshThreadState threadState;
  cpu_set_t mask{};
  for (bool spins = true;;) {
    if (!spins || !worker.state.spinWhile(Idle))
      worker.state.sleepWhile(Idle);
    if (!worker.state.replace(Offered, Working))
      continue;
    wake(worker.toWake);
    Job &job = *worker.job;
    if (!CPU_EQUAL(&mask, &job.getCores().mask)) {
      mask = job.getCores().mask;
      sched_setaffinity(0, sizeof mask, &mask);
    }
    spins = job.allowsSpinning();
    job.help(worker.part);
    worker.state.replace(Working, Idle);
    worker.state.wake();
  }
}

/// The worker that `link` points to, or a new one. Null if memory has run out.
static Worker *getOrAddWorker(std::atomic<Worker *> &link) {
  if (!link) {
    Worker *added = new (std::nothrow) Worker, *none = nullptr;
    if (!link.compare_exchange_strong(none, added))
      delete added;
  }
  return link;
}

void Team::fill() {
  size_t firstNew = members.size();
  int poolSize = std::max(job.getThreads(), job.getCores().count) - 1;
  std::atomic<Worker *> *link = &firstWorker;
  for (int seen = 0; seen < poolSize && !isFull(); ++seen) {
    Worker *worker = getOrAddWorker(*link);
    if (!worker)
      break;
    link = &worker->next;
    if (worker->isHired || worker->isHired.exchange(true))
      continue;
    if (!worker->hasThread)
      worker->hasThread = startThread(serve, worker, /*workers=*/seen + 1);
    if (!worker->hasThread) {
      worker->isHired = false;
      break;
    }
    members.push_back(worker);
  }
  offerParts(firstNew);
}

void Team::offerParts(size_t firstNew) {
  std::span<Worker *> hired = std::span(members).subspan(firstNew);
  auto getPair = [&](size_t first) -> std::array<Worker *, 2> {
    return {first < hired.size() ? hired[first] : nullptr,
            first + 1 < hired.size() ? hired[first + 1] : nullptr};
  };
  // Backwards, so that no worker is woken before it has its offer.
  for (size_t i = hired.size(); i-- > 0;) {
    hired[i]->job = &job;
    hired[i]->part = firstNew + i + 1;
    hired[i]->toWake = getPair(2 * i + 2);
    hired[i]->state.replace(Idle, Offered);
  }
  wake(getPair(0));
}

Team::~Team() {
  for (Worker *worker : members)
    worker->state.replace(Offered, Idle);
  for (Worker *worker : members) {
    job.awaitZero(worker->state);
    worker->isHired.store(false, std::memory_order_release);
  }
}

void pane::runOnOwnPool(Job &job) {
  Team team(job);
  // Workers that serve another caller now may be free later.
  do
    team.fill();
  while (job.runSome(0));
}
