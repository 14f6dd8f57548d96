// Uses the host runtime as compiled code does.

#include "Runtime/Runtime.h"

#include <atomic>
#include <cstdio>
#include <string>
#include <thread>

extern "C" {
int omp_get_thread_num();
// OpenMP's entry for GCC, which needs no support from the compiler.
void GOMP_parallel(void (*work)(void *), void *data, unsigned threads,
                   unsigned flags);
}

static std::atomic<int> mixedUp;

static void failOnWorkers(const std::string &message) {
  for (int round = 0; round < 200; ++round) {
    paneBeginCall();
    auto work = [](void *text) {
      if (text && omp_get_thread_num() == 1)
        paneFail(PaneCheckFailed, static_cast<char *>(text));
    };
    bool fails = round % 2;
    GOMP_parallel(work, fails ? const_cast<char *>(message.c_str()) : nullptr,
                  2, 0);
    mixedUp += paneEndCall() != fails ||
               paneLastError() != (fails ? message : std::string());
  }
}

int main() {
  auto isAligned = [](void *p) { return uintptr_t(p) % 64 == 0; };
  char *large = static_cast<char *>(paneAllocate(5 << 20));
  std::printf("aligned: %d %d\n", isAligned(paneThreadScratch(3)),
              isAligned(large));
  large[(5 << 20) - 1] = 42;
  paneFree(large);
  large = static_cast<char *>(paneAllocate(5 << 20));
  std::printf("reused: %d\n", large[(5 << 20) - 1] == 42);

  paneBeginCall();
  bool refused = !paneAllocate(paneMemoryLimit() - (1 << 20));
  int status = paneEndCall();
  std::printf("too large: %d %d %s\n", refused, status, paneLastError());

  paneBeginCall();
  paneFail(PaneCheckFailed, "first");
  paneFail(PaneBadInput, "second");
  status = paneEndCall();
  std::printf("first failure: %d %s\n", status, paneLastError());
  paneBeginCall();
  status = paneEndCall();
  std::printf("next call: %d '%s'\n", status, paneLastError());

  std::thread other(failOnWorkers, "other");
  failOnWorkers("main");
  other.join();
  std::printf("statuses mixed up between threads: %d\n", mixedUp.load());

  std::fflush(stdout);
  paneFail(PaneUnavailable, "outside any call");
}
