// Checks the runtime's threads. The argument names the case to run. A case that
// goes wrong fails a check, or waits until the alarm ends it.

#include "Runtime/Runtime.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace std::chrono_literals;

#define EXPECT(condition)                                                      \
  if (!(condition))                                                            \
  std::fprintf(stderr, "line %d: not %s\n", __LINE__, #condition), std::_Exit(1)

static std::atomic<int> threadsThatMayStart = 1 << 20;
static std::atomic<bool> newThreadsStall;

static void waitUntil(const std::function<bool()> &holds) {
  while (!holds())
    std::this_thread::sleep_for(1ms);
}

/// Stands in for a system that refuses threads, or is slow to run them.
extern "C" int pthread_create(pthread_t *thread, const pthread_attr_t *how,
                              void *(*run)(void *), void *data) noexcept {
  if (--threadsThatMayStart < 0)
    return EAGAIN;
  using Start = std::pair<void *(*)(void *), void *>;
  auto create = reinterpret_cast<decltype(&pthread_create)>(
      dlsym(RTLD_NEXT, "pthread_create"));
  auto startLate = [](void *argument) {
    Start start = *static_cast<Start *>(argument);
    delete static_cast<Start *>(argument);
    waitUntil([] { return !newThreadsStall; });
    return start.first(start.second);
  };
  return create(thread, how, startLate, new (std::nothrow) Start(run, data));
}

/// Lets $MOCK_PROC stand in for the files that lead to the control groups.
extern "C" FILE *fopen64(const char *name, const char *mode) {
  std::filesystem::path path = name;
  if (const char *mock = std::getenv("MOCK_PROC");
      mock && path.parent_path() == "/proc/self")
    path = mock / path.filename();
  auto open = reinterpret_cast<decltype(&fopen64)>(dlsym(RTLD_NEXT, "fopen64"));
  return open(path.c_str(), mode);
}
/// Which of the two the C++ library calls depends on its version.
extern "C" FILE *fopen(const char *name, const char *mode) {
  return fopen64(name, mode);
}

using Range = std::function<void(int64_t, int64_t)>;

static int32_t call(int64_t tasks, Range run) {
  paneBeginCall();
  paneRunTasks([](void *run, int64_t begin,
                  int64_t end) { (*static_cast<Range *>(run))(begin, end); },
               &run, tasks);
  return paneEndCall();
}

/// Runs `work` once on each of `threads` threads, with the number of its part.
static int32_t onEach(int threads, const std::function<void(int)> &work) {
  paneSetThreads(threads);
  std::atomic<int> arrived = 0;
  return call(threads, [&](int64_t begin, int64_t) {
    ++arrived;
    waitUntil([&] { return arrived == threads; });
    work(begin);
  });
}

static void expectEachTaskOnce(int tasks) {
  std::vector<int> runs(tasks);
  int32_t status = call(tasks, [&](int64_t begin, int64_t end) {
    while (begin < end)
      ++runs.at(begin++);
  });
  EXPECT(status == PaneSuccess);
  EXPECT(std::ranges::count(runs, 1) == tasks);
}

/// The folders in /proc of all threads but the main one.
static std::vector<std::filesystem::path> findOtherThreads() {
  std::vector<std::filesystem::path> found;
  for (auto &entry : std::filesystem::directory_iterator("/proc/self/task"))
    if (entry.path().filename() != std::to_string(getpid()))
      found.push_back(entry);
  return found;
}

static std::string readStatus(const std::filesystem::path &thread,
                              const std::string &key) {
  std::ifstream file(thread / "status");
  std::string word;
  while (file >> word && word != key)
    continue;
  file >> word;
  return word;
}

static void expectInChild(const std::function<void()> &work) {
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    work();
    std::_Exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT(status == 0);
}

static void spinUntilStopped(int) {
  while (panePoll() == PaneSuccess)
    std::this_thread::yield();
}

static void tasks() {
  for (int threads : {0, 1, 2, 3, 16})
    for (int count : {0, 1, 2, 5, 16, 17, 1000}) {
      paneSetThreads(threads);
      for (int round = 0; round < 50; ++round)
        expectEachTaskOnce(count);
    }
  constexpr int64_t many = (int64_t{1} << 40) + 7;
  std::atomic<int64_t> done = 0;
  call(many, [&](int64_t begin, int64_t end) { done += end - begin; });
  EXPECT(done == many);
}

static void sameParts() {
  std::vector<pid_t> first(8), later(8);
  onEach(8, [&](int part) { first[part] = gettid(); });
  EXPECT(first[0] == gettid());
  for (int round = 0; round < 20; ++round) {
    onEach(8, [&](int part) { later[part] = gettid(); });
    EXPECT(later == first);
  }
}

static void callers() {
  auto failEveryOther = [](const std::string &message) {
    paneSetThreads(3);
    for (int round = 0; round < 2000; ++round) {
      expectEachTaskOnce(100);
      int32_t status = call(3, [&](int64_t begin, int64_t) {
        if (begin == 2 && round % 2)
          paneFail(PaneCheckFailed, message.c_str());
      });
      EXPECT(status == round % 2);
      EXPECT(paneLastError() == (round % 2 ? message : ""));
    }
  };
  std::jthread one(failEveryOther, "one"), two(failEveryOther, "two");
  failEveryOther("three");
}

static void status() {
  EXPECT(onEach(3, [](int part) {
           if (part == 2)
             paneFail(PaneBadInput, "from a worker");
           spinUntilStopped(part);
         }) == PaneBadInput);
  EXPECT(paneLastError() == std::string("from a worker"));

  paneBeginCall();
  paneFail(PaneCheckFailed, "earlier");
  call(100, [](int64_t, int64_t) { EXPECT(false); });
  EXPECT(paneEndCall() == PaneCheckFailed);
}

static bool roundsUp() {
  volatile float one = 1, tiny = 1e-20F;
  return one + tiny > one;
}

static void floatMode() {
  // New threads inherit this.
  std::fesetround(FE_UPWARD);
  onEach(3, [](int) { EXPECT(!roundsUp()); });
  EXPECT(roundsUp());
}

static void sleeps() {
  onEach(2, [](int) {});
  std::filesystem::path worker = findOtherThreads().at(0);
  // Its time on a core, unlike the time that passes, is the same under load.
  auto getBusyTime = [&] {
    int64_t nanoseconds = 0;
    std::ifstream(worker / "schedstat") >> nanoseconds;
    return std::chrono::nanoseconds(nanoseconds);
  };
  auto isAsleep = [&] { return readStatus(worker, "State:") == "S"; };
  std::chrono::nanoseconds before = getBusyTime();
  constexpr int calls = 20;
  for (int round = 0; round < calls; ++round) {
    onEach(2, [](int) {});
    waitUntil(isAsleep);
  }
  EXPECT(getBusyTime() - before < calls * 5ms);

  std::this_thread::sleep_for(20ms);
  waitUntil(isAsleep);
  std::string sleeps = readStatus(worker, "voluntary_ctxt_switches:");
  std::this_thread::sleep_for(200ms);
  EXPECT(readStatus(worker, "voluntary_ctxt_switches:") == sleeps);
}

static void affinity() {
  onEach(2, [](int) {});
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
  // The runtime reads the mask again once its copy is old.
  std::this_thread::sleep_for(50ms);
  onEach(2, [&](int) {
    cpu_set_t own;
    sched_getaffinity(0, sizeof own, &own);
    EXPECT(CPU_EQUAL(&own, &one));
  });
  expectInChild([] {
    paneSetThreads(0);
    expectEachTaskOnce(1000);
    EXPECT(findOtherThreads().empty());
  });
}

static void quotaOfOneCore() {
  expectEachTaskOnce(1000);
  EXPECT(findOtherThreads().empty());
  // An explicit count still holds.
  onEach(3, [](int) {});
}

static void refused() {
  threadsThatMayStart = 2;
  paneSetThreads(64);
  expectEachTaskOnce(1000);
  EXPECT(findOtherThreads().size() == 2);
  threadsThatMayStart = 3;
  waitUntil([] {
    expectEachTaskOnce(1000);
    return findOtherThreads().size() == 5;
  });
}

static void littleAddressSpace() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlim_t bytes = pages * getpagesize() + (400 << 20);
  rlimit limit{bytes, bytes};
  EXPECT(setrlimit(RLIMIT_AS, &limit) == 0);
  paneSetThreads(1000);
  for (int round = 0; round < 20; ++round)
    EXPECT(call(1000, [](int64_t, int64_t) { paneThreadScratch(4 << 20); }) ==
           PaneSuccess);
  EXPECT(!findOtherThreads().empty());
  EXPECT(paneTryAllocate(32 << 20));
}

static void stalled() {
  newThreadsStall = true;
  paneSetThreads(4);
  for (int round = 0; round < 10; ++round)
    expectEachTaskOnce(1000);
  EXPECT(findOtherThreads().size() == 3);
  newThreadsStall = false;
  onEach(4, [](int) {});
}

static void signals() {
  onEach(3, [](int part) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    for (int signal : {SIGINT, SIGTERM, SIGCHLD, SIGUSR1})
      EXPECT(sigismember(&blocked, signal) == (part != 0));
    // Guard pages rely on it.
    EXPECT(!sigismember(&blocked, SIGSEGV));
  });
}

static void forks() {
  std::jthread busy([](std::stop_token token) {
    paneSetThreads(3);
    while (!token.stop_requested())
      call(3, [](int64_t, int64_t) { paneFree(paneAllocate(1 << 20)); });
  });
  for (int round = 0; round < 40; ++round)
    expectInChild([] {
      onEach(3, [](int) { paneFree(paneAllocate(1 << 20)); });
      expectEachTaskOnce(1000);
    });
}

static void exits() {
  static std::atomic<int> working;
  std::thread([] {
    onEach(3, [](int part) {
      ++working;
      spinUntilStopped(part);
    });
  }).detach();
  waitUntil([] { return working == 3; });
  paneSetThreads(8);
  expectEachTaskOnce(1000);
  std::atexit([] { expectEachTaskOnce(1000); });
}

/// A host's pool that runs its tasks only when told to.
struct HeldPool {
  explicit HeldPool(int32_t count) {
    PaneWorkers workers{count, schedule, this};
    paneSetWorkers(&workers);
  }
  static void schedule(void *pool, void (*task)(void *), void *data) {
    static_cast<HeldPool *>(pool)->queue.push_back([=] { task(data); });
  }
  std::vector<std::function<void()>> queue;
};

static void borrowedLate() {
  paneSetThreads(8);
  std::vector<std::function<void()>> late;
  std::thread([&] {
    paneSetThreads(8);
    HeldPool pool(4);
    for (int round = 0; round < 100; ++round)
      expectEachTaskOnce(1000);
    late = pool.queue;
  }).join();
  EXPECT(late.size() == 3);
  for (auto &task : late)
    task();

  PaneWorkers atOnce{
      4, [](void *, void (*task)(void *), void *data) { task(data); }, nullptr};
  paneSetWorkers(&atOnce);
  expectEachTaskOnce(1000);
  waitUntil([] { return findOtherThreads().empty(); });
  paneSetWorkers(nullptr);
  onEach(2, [](int) {});
}

static void borrowed() {
  std::vector<std::jthread> threads;
  auto schedule = [](void *threads, void (*task)(void *), void *data) {
    static_cast<std::vector<std::jthread> *>(threads)->emplace_back([=] {
      std::fesetround(FE_UPWARD);
      task(data);
      EXPECT(roundsUp());
      EXPECT(paneCallStatus() == PaneSuccess);
    });
  };
  PaneWorkers workers{3, schedule, &threads};
  paneSetWorkers(&workers);
  EXPECT(onEach(3, [](int part) {
           EXPECT(!roundsUp());
           if (part == 2)
             paneFail(PaneCheckFailed, "borrowed");
         }) == PaneCheckFailed);
  EXPECT(threads.size() == 2);
  for (int round = 0; round < 300; ++round)
    expectEachTaskOnce(10000);
}

static void interrupts() {
  static int asked;
  paneSetInterruptCheck(
      [](void *) {
        EXPECT(gettid() == getpid());
        return ++asked % 2 == 0;
      },
      nullptr);
  EXPECT(onEach(3, spinUntilStopped) == PaneInterrupted);
  EXPECT(asked == 2);
  // The caller has nothing left to do but wait.
  EXPECT(onEach(3, [](int part) {
           if (part != 0)
             spinUntilStopped(part);
         }) == PaneInterrupted);

  // The first poll of a call only starts the clock.
  for (int round = 0; round < 100; ++round) {
    paneBeginCall();
    panePoll();
    paneEndCall();
    std::this_thread::sleep_for(1ms);
  }
  paneSetInterruptCheck(nullptr, nullptr);
  onEach(1, [](int) {
    panePoll();
    std::this_thread::sleep_for(100ms);
    EXPECT(panePoll() == PaneSuccess);
  });
  EXPECT(asked == 4);
}

static void callsFromCheck() {
  static void *outerScratch;
  paneSetInterruptCheck(
      [](void *) {
        paneSetInterruptCheck(nullptr, nullptr);
        expectEachTaskOnce(1000);
        EXPECT(paneThreadScratch(64) != outerScratch);
        EXPECT(onEach(1, [](int) { paneFail(PaneBadInput, "inner"); }) ==
               PaneBadInput);
        return true;
      },
      nullptr);
  outerScratch = paneThreadScratch(64);
  for (int round = 0; round < 2; ++round)
    EXPECT(onEach(2, spinUntilStopped) == PaneInterrupted);
  EXPECT(paneThreadScratch(64) == outerScratch);
}

static void forksFromCheck() {
  static pid_t child = -1;
  paneSetInterruptCheck([](void *) { return (child = fork()) != 0; }, nullptr);
  EXPECT(onEach(2, [](int part) {
           if (part != 0)
             spinUntilStopped(part);
         }) == PaneInterrupted);
  if (child == 0)
    std::_Exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT(status == 0);
}

int main(int argc, char **argv) {
  alarm(120);
  const std::map<std::string, void (*)()> cases = {
      {"affinity", affinity},
      {"borrowed", borrowed},
      {"borrowed-late", borrowedLate},
      {"callers", callers},
      {"calls-from-check", callsFromCheck},
      {"exits", exits},
      {"float-mode", floatMode},
      {"forks", forks},
      {"forks-from-check", forksFromCheck},
      {"interrupts", interrupts},
      {"little-address-space", littleAddressSpace},
      {"quota-of-one-core", quotaOfOneCore},
      {"refused", refused},
      {"same-parts", sameParts},
      {"signals", signals},
      {"sleeps", sleeps},
      {"stalled", stalled},
      {"status", status},
      {"tasks", tasks}};
  cases.at(argv[1])();
}
