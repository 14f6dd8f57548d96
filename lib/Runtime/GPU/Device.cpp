// Each thread's current device and stream, and the pool of device memory.

#include "Backend.h"
#include "DriverApi.h"
#include "Runtime/Runtime.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

using namespace pane;

namespace {

struct OpenedDevice {
  std::unique_ptr<Backend> backend;
  std::string reason;
};

struct ThreadState {
  ~ThreadState() { releaseEvents(); }

  void releaseEvents() {
    for (void **event : {&start, &stop})
      if (*event)
        device->releaseEvent(std::exchange(*event, nullptr));
  }

  Backend *device = nullptr;
  PaneDeviceKind kind = PaneDeviceCuda;
  int32_t ordinal = 0;
  void *stream = nullptr;
  void *start = nullptr, *stop = nullptr;
};

thread_local ThreadState state;

/// Devices stay open until the process ends: programs are unloaded by
/// destructors that may run after this library's.
const OpenedDevice &openDevice(PaneDeviceKind kind) {
  static std::mutex mutex;
  static auto &devices = *new std::map<std::pair<int, int>, OpenedDevice>;
  std::lock_guard lock(mutex);
  auto [entry, isNew] = devices.try_emplace({kind, state.ordinal});
  OpenedDevice &device = entry->second;
  if (isNew)
    device.backend =
        kind == PaneDeviceCuda   ? openCuda(state.ordinal, device.reason)
        : kind == PaneDeviceRocm ? openHip(state.ordinal, device.reason)
                                 : openSimulator();
  return device;
}

/// Tells streams apart. One handle names another stream in each thread.
const void *identifyStream() {
  bool isOwn = reinterpret_cast<uintptr_t>(state.stream) == perThreadStream;
  return isOwn ? &state : state.stream;
}

/// A block may be freed while kernels still use it, because it is handed out
/// again only for the same stream, where later work waits for earlier work.
class MemoryPool {
public:
  void *allocate(Backend &device, int64_t bytes) {
    std::lock_guard lock(mutex);
    auto fit = std::ranges::find_if(idle, [&](const Block &block) {
      return block.device == &device && block.stream == identifyStream() &&
             block.bytes >= bytes && block.bytes / 2 <= bytes;
    });
    Block block{&device, nullptr, bytes, nullptr};
    if (fit != idle.end()) {
      block = *fit;
      idle.erase(fit);
    } else if (!allocateFresh(block)) {
      return nullptr;
    }
    used[block.pointer] = block;
    return block.pointer;
  }

  void release(void *pointer, bool mayKeep) {
    std::lock_guard lock(mutex);
    auto entry = used.extract(pointer);
    if (!entry)
      return;
    Block &block = entry.mapped();
    block.stream = identifyStream();
    idle.push_back(block);
    if (!mayKeep || !block.device->poolsMemory())
      drop(idle.end() - 1);
    else if (idle.size() > mostIdleBlocks)
      drop(idle.begin());
  }

private:
  struct Block {
    Backend *device;
    void *pointer;
    int64_t bytes;
    const void *stream;
  };
  static constexpr size_t mostIdleBlocks = 32;

  void drop(std::vector<Block>::iterator block) {
    block->device->release(block->pointer);
    idle.erase(block);
  }

  bool allocateFresh(Block &block) {
    while (block.device->allocate(block.bytes, block.pointer)) {
      if (block.pointer)
        return true;
      if (idle.empty())
        return fail(PaneBadInput, "out of device memory: cannot allocate " +
                                      std::to_string(block.bytes) + " bytes");
      drop(idle.begin());
    }
    return false;
  }

  std::mutex mutex;
  std::unordered_map<void *, Block> used;
  /// The oldest comes first.
  std::vector<Block> idle;
};

MemoryPool &memoryPool() {
  static auto &pool = *new MemoryPool;
  return pool;
}

} // namespace

bool pane::fail(int32_t status, const std::string &message) {
  paneFail(status, message.c_str());
  return false;
}

Backend *pane::currentDevice() {
  if (!state.device)
    fail(PaneUnavailable, "this thread has selected no device");
  return paneCallStatus() == PaneSuccess ? state.device : nullptr;
}

void pane::freeShared(void *pointer) {
  memoryPool().release(pointer, /*mayKeep=*/false);
}

PaneDeviceKind pane::currentKind() { return state.kind; }

const char *paneDeviceProbe(PaneDeviceKind kind) {
  const OpenedDevice &device = openDevice(kind);
  return device.backend ? nullptr : device.reason.c_str();
}

void paneDeviceSetOrdinal(int32_t ordinal) { state.ordinal = ordinal; }

bool paneDeviceSelect(PaneDeviceKind kind) {
  const OpenedDevice &device = openDevice(kind);
  if (!device.backend)
    return fail(PaneUnavailable, device.reason);
  if (state.device != device.backend.get())
    state.releaseEvents();
  state.device = device.backend.get();
  state.kind = kind;
  return state.device->activate();
}

const char *paneDeviceChip() {
  return state.device ? state.device->chip() : "";
}

void paneDeviceSetStream(void *stream) { state.stream = stream; }
void *paneDeviceStream() { return state.stream; }

bool paneDeviceSynchronize() {
  Backend *device = currentDevice();
  return device && device->synchronize(state.stream);
}

void *paneDeviceAllocate(int64_t bytes) {
  Backend *device = currentDevice();
  // Drivers refuse empty blocks.
  return device ? memoryPool().allocate(*device, std::max<int64_t>(bytes, 1))
                : nullptr;
}

void paneDeviceFree(void *pointer) {
  memoryPool().release(pointer, /*mayKeep=*/true);
}

bool paneDeviceCopy(void *to, const void *from, int64_t bytes,
                    PaneCopyKind kind) {
  Backend *device = currentDevice();
  return device && (to == from || bytes == 0 ||
                    device->copy(to, from, bytes, kind, state.stream));
}

bool paneDeviceStartTimer() {
  Backend *device = currentDevice();
  return device && device->recordEvent(state.start, state.stream);
}

double paneDeviceStopTimer() {
  Backend *device = currentDevice();
  double milliseconds = -1;
  if (device && !state.start)
    fail(PaneBadInput, "the device's timer was not started");
  else if (device && device->recordEvent(state.stop, state.stream))
    device->measure(state.start, state.stop, milliseconds);
  return milliseconds;
}
