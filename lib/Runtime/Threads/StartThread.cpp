// Starts a worker's thread without harm to the process.

#include "StartThread.h"
#include "../CoarseClock.h"

#include <atomic>
#include <csignal>
#include <fstream>

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace std::chrono_literals;

/// Kernels keep their tables in scratch, and do not recurse.
static constexpr size_t stackBytes = 2 << 20;
/// A stack, scratch, and the 64 MiB that malloc reserves for a thread.
static constexpr uint64_t addressBytesPerWorker = 80 << 20;

/// Under `ulimit -v` or `-d`, stacks could take the last of the address space.
/// The C library then aborts as it sets up a new thread's variables.
static bool hasRoomFor(int workers) {
  uint64_t allPages = 0, dataPages = 0, unused = 0;
  auto fits = [&](auto resource, uint64_t pages) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return pages * getpagesize() + workers * addressBytesPerWorker <=
           limit.rlim_cur;
  };
  std::ifstream("/proc/self/statm") >> allPages >> unused >> unused >> unused >>
      unused >> dataPages;
  return fits(RLIMIT_AS, allPages) && fits(RLIMIT_DATA, dataPages);
}

/// Signals are for the host's threads, but for those that a fault raises.
static sigset_t getBlockedSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP})
    sigdelset(&signals, fault);
  return signals;
}

static bool createThread(void *(*serve)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigset_t blocked = getBlockedSignals(), previous;
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread;
  bool created = pthread_create(&thread, &attributes, serve, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  return created;
}

bool pane::startThread(void *(*serve)(void *), void *argument,
                       int workers) try {
  // A failure takes as long as a small kernel, and is likely to repeat.
  constexpr auto retryDelay = 100ms;
  static std::atomic<std::chrono::nanoseconds> nextTry;
  if (getCoarseTime() < nextTry.load())
    return false;
  if (hasRoomFor(workers) && createThread(serve, argument))
    return true;
  nextTry = getCoarseTime() + retryDelay;
  return false;
} catch (const std::bad_alloc &) {
  return false;
}
