// The simulator's global and shared memory, and the checks on accesses.

#include "Memory.h"
#include "../GPU/Backend.h"
#include "Runtime/Runtime.h"
#include "Runtime/Simulator.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <utility>

using namespace pane;

namespace {

/// What fresh memory holds, so that reading it shows in the results.
constexpr char poison = 0x5B;
constexpr int64_t widestAccess = 16;

// A device address is a tag that no host address has, an allocation's number,
// and a position that is biased so that it may be negative.
constexpr int positionBits = 40;
constexpr int64_t positionBias = int64_t{1} << (positionBits - 1);
constexpr uint64_t firstNumber = 0x5A0000;
constexpr uint64_t mostAllocations = 1 << 16;

struct Allocation {
  char *data;
  int64_t bytes;
};
Allocation allocations[mostAllocations];
/// The numbers of the views of each allocation.
auto &viewsOf = *new std::unordered_map<uint64_t, std::vector<uint64_t>>;
std::mutex allocationMutex;

uint64_t numberOf(uint64_t address) {
  return (address >> positionBits) - firstNumber;
}

/// The device's address for `allocation`, or null if all numbers are taken.
void *enter(Allocation allocation) {
  // Numbers come round as late as possible, so that stale pointers fault.
  static uint64_t number = 0;
  for (uint64_t tried = 0; tried < mostAllocations; ++tried) {
    number = (number + 1) % mostAllocations;
    if (allocations[number].data)
      continue;
    allocations[number] = allocation;
    return reinterpret_cast<void *>((firstNumber + number) << positionBits |
                                    positionBias);
  }
  return nullptr;
}

int64_t lowBits(uint64_t value, int count) {
  return value & ((uint64_t{1} << count) - 1);
}

[[gnu::cold]] char *reportBounds(int64_t position, int64_t size,
                                 std::string &fault) {
  fault = "is out of bounds, at offset " + std::to_string(position) + " of " +
          std::to_string(size) + " bytes";
  return nullptr;
}

class SimulatedDevice final : public Backend {
  using Clock = std::chrono::steady_clock;

  bool activate() override { return true; }
  const char *chip() const override { return ""; }
  bool synchronize(void *stream) override { return true; }
  /// A pooled block would be larger than asked for, and outlive its release.
  bool poolsMemory() const override { return false; }

  bool allocate(int64_t bytes, void *&pointer) override {
    pointer = nullptr;
    auto *data = static_cast<char *>(paneTryAllocate(bytes));
    if (!data)
      return true;
    std::memset(data, poison, bytes);
    std::lock_guard lock(allocationMutex);
    pointer = enter({data, bytes});
    if (!pointer)
      paneFree(data);
    return true;
  }

  void release(void *pointer) override {
    std::lock_guard lock(allocationMutex);
    uint64_t number = numberOf(reinterpret_cast<uint64_t>(pointer));
    paneFree(std::exchange(allocations[number], {}).data);
    if (auto views = viewsOf.extract(number))
      for (uint64_t view : views.mapped())
        allocations[view] = {};
  }

  bool copy(void *to, const void *from, int64_t bytes, PaneCopyKind kind,
            void *stream) override {
    std::string fault;
    if (kind != PaneCopyToHost)
      to = resolveGlobal(reinterpret_cast<uint64_t>(to), bytes, fault);
    if (kind != PaneCopyToDevice)
      from = resolveGlobal(reinterpret_cast<uint64_t>(from), bytes, fault);
    if (!fault.empty())
      return fail(PaneCheckFailed,
                  "a copy of " + std::to_string(bytes) + " bytes " + fault);
    std::memmove(to, from, bytes);
    return true;
  }

  bool recordEvent(void *&event, void *stream) override {
    if (!event)
      event = new Clock::time_point;
    *static_cast<Clock::time_point *>(event) = Clock::now();
    return true;
  }

  bool measure(void *start, void *stop, double &milliseconds) override {
    milliseconds = std::chrono::duration<double, std::milli>(
                       *static_cast<Clock::time_point *>(stop) -
                       *static_cast<Clock::time_point *>(start))
                       .count();
    return true;
  }

  void releaseEvent(void *event) override {
    delete static_cast<Clock::time_point *>(event);
  }
};

// A stamp is an interval, a flag for several threads, and a thread's number.
constexpr uint32_t severalThreads = 1 << 10;
constexpr uint32_t intervalUnit = 1 << 11;

/// Whether `other` is of the same interval as `stamp`, but not the same thread.
bool clashes(uint32_t stamp, uint32_t other) {
  return (stamp ^ other) - 1 < intervalUnit - 1;
}

[[gnu::cold]] char *reportRace(uint32_t other, const char *access,
                               int64_t position, std::string &fault) {
  fault = "at offset " + std::to_string(position) + " races with a " + access +
          " by " +
          (other & severalThreads
               ? "other threads"
               : "thread " + std::to_string(other % severalThreads));
  return nullptr;
}

} // namespace

std::unique_ptr<Backend> pane::openSimulator() {
  return std::make_unique<SimulatedDevice>();
}

char *pane::resolveGlobal(uint64_t address, int64_t bytes, std::string &fault) {
  uint64_t number = numberOf(address);
  if (number >= mostAllocations || !allocations[number].data) {
    fault = number < mostAllocations ? "is of device memory that was freed"
                                     : "is not of device memory";
    return nullptr;
  }
  auto [data, size] = allocations[number];
  int64_t position = lowBits(address, positionBits) - positionBias;
  if (position < 0 || position + bytes > size)
    return reportBounds(position, size, fault);
  return data + position;
}

void *paneSimView(void *block, int64_t offset, int64_t bytes) {
  if (!currentDevice())
    return nullptr;
  auto address = reinterpret_cast<uint64_t>(block);
  std::string fault = "is misaligned";
  char *data = offset % widestAccess == 0
                   ? resolveGlobal(address + offset, bytes, fault)
                   : nullptr;
  if (!data) {
    fail(PaneCheckFailed,
         "a temporary of " + std::to_string(bytes) + " bytes " + fault);
    return nullptr;
  }
  std::lock_guard lock(allocationMutex);
  std::vector<uint64_t> &views = viewsOf[numberOf(address)];
  // The rest share the block's bounds, and leave numbers for allocations.
  void *view =
      views.size() < mostAllocations / 2 ? enter({data, bytes}) : nullptr;
  if (!view)
    return reinterpret_cast<void *>(address + offset);
  views.push_back(numberOf(reinterpret_cast<uint64_t>(view)));
  return view;
}

void SharedMemory::beginBlock() {
  std::ranges::fill(data, poison);
  passBarrier();
}

void SharedMemory::passBarrier() {
  interval += intervalUnit;
  if (interval != 0)
    return;
  std::ranges::fill(writers, 0);
  std::ranges::fill(readers, 0);
  interval = intervalUnit;
}

char *SharedMemory::resolve(uint64_t pointer, int64_t bytes, bool isStore,
                            uint32_t thread, std::string &fault) {
  int64_t position = lowBits(pointer, sharedPositionBits) -
                     (int64_t{1} << (sharedPositionBits - 1));
  int64_t size = lowBits(pointer >> sharedPositionBits, sharedBoundBits);
  int64_t first = (pointer >> sharedPositionBits >> sharedBoundBits) + position;
  if (position < 0 || position + bytes > size ||
      first + bytes > std::ssize(data))
    return reportBounds(position, size, fault);

  uint32_t stamp = interval | thread;
  for (int64_t byte = first; byte < first + bytes; ++byte) {
    if (clashes(stamp, writers[byte]))
      return reportRace(writers[byte], "store", position, fault);
    bool readByOthers = clashes(stamp, readers[byte]);
    if (!isStore)
      readers[byte] = readByOthers ? stamp | severalThreads : stamp;
    else if (readByOthers)
      return reportRace(readers[byte], "load", position, fault);
    else
      writers[byte] = stamp;
  }
  return &data[first];
}
