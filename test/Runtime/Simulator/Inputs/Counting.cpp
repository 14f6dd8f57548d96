// Drives the simulator with kernels whose traffic and order are known.

#include "Runtime/Device.h"
#include "Runtime/Simulator.h"

#include <cstdio>
#include <vector>

namespace {
uint64_t buffer;
int64_t stride;
int32_t width;
std::vector<int> order;

int32_t thread() { return paneSimRead(pane::SimRegister::ThreadX); }

void loadGlobal(void *) {
  paneSimGlobal(0, buffer + thread() * stride, width, /*isStore=*/0);
}

void storeTwice(void *) {
  for (int64_t turn = 0; turn < 2; ++turn)
    paneSimGlobal(0, buffer + turn * width + thread() * stride, width, 1);
}

void loadShared(void *) {
  paneSimShared(0, pane::makeSharedPointer(0, 8192) + thread() * stride, width,
                /*isStore=*/0);
}

void signIn(void *) {
  order.push_back(paneSimRead(pane::SimRegister::BlockX) * 64 + thread());
}

void launch(void (*kernel)(void *), int64_t blocks, int32_t warpSize = 32) {
  const int64_t sizes[] = {blocks, 1, 1, 64, 1, 1};
  paneSimLaunch("test", kernel, nullptr, sizes, warpSize, 8192);
}

void count(const char *name, void (*kernel)(void *), int32_t bytes,
           int64_t step, int32_t warpSize = 32) {
  width = bytes;
  stride = step;
  launch(kernel, 1, warpSize);
  PaneSimulatorStatistics seen = paneSimulatorTakeStatistics();
  std::printf("%s: launches %ld loaded %ld stored %ld sectors %ld shared %ld "
              "conflicts %ld\n",
              name, seen.launches, seen.globalLoadBytes, seen.globalStoreBytes,
              seen.sectorBytes, seen.sharedRequests, seen.bankConflicts);
}

std::vector<int> orderOf(uint64_t seed) {
  paneSimulatorConfigure(seed, /*countTraffic=*/false);
  order.clear();
  launch(signIn, 12);
  return order;
}
} // namespace

int main() {
  paneDeviceSelect(PaneDeviceCudaSim);
  buffer = reinterpret_cast<uint64_t>(paneDeviceAllocate(8192));
  paneSimulatorConfigure(/*seed=*/5, /*countTraffic=*/true);
  count("coalesced", loadGlobal, 16, 16);
  count("strided", loadGlobal, 4, 64);
  count("broadcast", loadGlobal, 4, 0);
  count("wide warp", loadGlobal, 4, 0, 64);
  count("interleaved", storeTwice, 16, 32);
  count("rows", loadShared, 16, 16);
  count("columns", loadShared, 4, 128);
  count("one word", loadShared, 4, 0);

  std::vector<int> plain = orderOf(0), seeded = orderOf(1), visits(12 * 64);
  bool inOrder = true;
  for (int number = 0; number < 12 * 64; ++number) {
    inOrder &= plain.at(number) == number;
    ++visits.at(seeded.at(number));
  }
  std::printf("in order %d, shuffled %d, each once %d, repeats %d, varies %d\n",
              inOrder, seeded != plain, visits == std::vector<int>(12 * 64, 1),
              seeded == orderOf(1), seeded != orderOf(2));
}
