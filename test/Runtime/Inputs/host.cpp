// Uses the host runtime as compiled code does.

#include "Runtime/Runtime.h"

#include <cstdio>

int main() {
  auto isAligned = [](void *p) { return uintptr_t(p) % 64 == 0; };
  char *large = static_cast<char *>(paneAllocate(5 << 20));
  std::printf("aligned: %d %d\n", isAligned(paneThreadScratch(3)),
              isAligned(large));
  large[(5 << 20) - 1] = 42;
  paneFree(large);
  large = static_cast<char *>(paneAllocate(5 << 20));
  std::printf("reused: %d\n", large[(5 << 20) - 1] == 42);
  paneFree(large);
  void *front = paneAllocate(1 << 20), *back = paneAllocate(2 << 20);
  std::printf("split: %d %d\n", front == large,
              back > front && back < large + (3 << 20));
  paneFree(front);
  paneFree(back);
  large = static_cast<char *>(paneAllocate(7 << 20));
  large[(7 << 20) - 1] = 1;
  std::printf("joined and grown: %d\n", large[(5 << 20) - 1] == 42);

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

  std::fflush(stdout);
  paneFail(PaneUnavailable, "outside any call");
}
