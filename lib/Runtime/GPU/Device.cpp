// The C interface to GPUs: what each thread has selected, and its work there.

#include "Gpu.h"
#include "Runtime/Runtime.h"

#include <mutex>
#include <unordered_map>
#include <utility>

using namespace pane;

namespace {

/// It has no destructor, so those of programs can still use it.
thread_local struct {
  PaneDeviceSettings settings = {-1, nullptr, nullptr, nullptr};
  Gpu *gpu = nullptr;
  /// The event that started the timer, and whose it is.
  void *timer = nullptr;
  const Gpu *timedGpu = nullptr;
  uint64_t simulatorSeed = 0;
  bool countsTraffic = false;
} state;

/// The GPU of each block that paneDeviceAllocate has given.
class Owners {
public:
  static Owners &get() {
    static auto &owners = *new Owners;
    return owners;
  }

  void add(void *block, const Gpu *gpu) {
    std::scoped_lock lock(mutex);
    gpus[block] = gpu;
  }

  const Gpu *remove(void *block) {
    std::scoped_lock lock(mutex);
    auto entry = gpus.extract(block);
    return entry ? entry.mapped() : nullptr;
  }

private:
  std::mutex mutex;
  std::unordered_map<void *, const Gpu *> gpus;
};

/// Finds the thread's device of `kind`, or else says why there is none.
const Driver *findDevice(PaneDeviceKind kind, int &ordinal,
                         std::string &reason) {
  const Driver *driver = Driver::open(kind, reason);
  if (!driver)
    return nullptr;
  ordinal = state.settings.ordinal;
  // CUDA gives an error if the thread has no context yet.
  if (ordinal == -1 && driver->getOrdinal(&ordinal) != 0)
    ordinal = 0;
  if (ordinal >= 0 && ordinal < driver->deviceCount)
    return driver;
  reason = std::string(driver->getTitle()) + " has no device " +
           std::to_string(ordinal) + "; it sees " +
           std::to_string(driver->deviceCount);
  return nullptr;
}

void configureSimulator() {
  if (state.gpu && state.gpu->driver.isSimulated())
    state.gpu->driver.simulator.configure(state.simulatorSeed,
                                          state.countsTraffic);
}

/// Calls the driver with the thread's GPU current.
template <typename Signature, typename... Arguments>
bool callDriver(Function<Signature> Driver::*function, Arguments... arguments) {
  const Gpu *gpu = getSelectedGpu();
  if (!gpu)
    return false;
  Gpu::Visit visit(*gpu);
  return gpu->driver.call(gpu->driver.*function, arguments...);
}

/// The driver would refuse too, but would spoil the caller's capture.
bool checkMayWait() {
  return !isCapturing() ||
         fail(PaneBadInput,
              "a graph cannot capture this call, which waits for the device: "
              "it has an array on the host, or the device's data steers its "
              "control flow");
}

void *recordEvent() {
  void *event = nullptr;
  if (callDriver(&Driver::createEvent, &event, 0))
    callDriver(&Driver::recordEvent, event, state.settings.stream);
  return event;
}

void dropTimer() {
  if (state.timer)
    state.timedGpu->driver.destroyEvent(std::exchange(state.timer, nullptr));
}

} // namespace

Gpu *pane::getSelectedGpu() {
  if (!state.gpu)
    fail(PaneUnavailable, "this thread has selected no device");
  return paneCallStatus() == PaneSuccess ? state.gpu : nullptr;
}

bool pane::isCapturing() {
  int status = 0;
  callDriver(&Driver::getCaptureStatus, state.settings.stream, &status);
  return status != 0;
}

const char *paneDeviceProbe(PaneDeviceKind kind) {
  thread_local std::string reasons[deviceKinds];
  int ordinal = 0;
  return findDevice(kind, ordinal, reasons[kind]) ? nullptr
                                                  : reasons[kind].c_str();
}

bool paneDeviceEnter(PaneDeviceKind kind) {
  int ordinal = 0;
  std::string reason;
  const Driver *driver = findDevice(kind, ordinal, reason);
  if (!driver)
    return fail(PaneUnavailable, reason);
  state.gpu = Gpu::open(*driver, ordinal);
  configureSimulator();
  return state.gpu != nullptr;
}

bool paneDeviceSelect(PaneDeviceKind kind) {
  return paneDeviceEnter(kind) && state.gpu->makeCurrent();
}

PaneDeviceInfo paneDeviceInfo() {
  const Gpu *gpu = state.gpu;
  if (!gpu)
    return {"", 0, 0, false};
  return {gpu->chip.c_str(), gpu->ordinal, gpu->driver.version,
          gpu->driver.isSimulated()};
}

const char *paneDeviceChip() { return paneDeviceInfo().chip; }

void paneDeviceSetOrdinal(int32_t ordinal) { state.settings.ordinal = ordinal; }
void paneDeviceSetStream(void *stream) { state.settings.stream = stream; }
void *paneDeviceStream() { return state.settings.stream; }

PaneDeviceSettings paneDeviceExchangeSettings(PaneDeviceSettings settings) {
  return std::exchange(state.settings, settings);
}

bool paneDeviceSynchronize() {
  return checkMayWait() &&
         callDriver(&Driver::synchronize, state.settings.stream);
}

void *paneDeviceAllocate(int64_t bytes) {
  const Gpu *gpu = getSelectedGpu();
  void *block = gpu ? gpu->allocateShared(bytes) : nullptr;
  if (block)
    Owners::get().add(block, gpu);
  return block;
}

void paneDeviceFree(void *pointer) {
  const Gpu *owner = Owners::get().remove(pointer);
  if (owner && owner == state.gpu)
    owner->release(pointer, state.settings.stream);
  else if (owner)
    owner->releaseWhenIdle(pointer);
}

void paneDeviceFreeWhenIdle(void *pointer) {
  if (const Gpu *owner = Owners::get().remove(pointer))
    owner->releaseWhenIdle(pointer);
}

void *paneDeviceAllocateTemporary(int64_t bytes) {
  const Gpu *gpu = getSelectedGpu();
  const PaneDeviceSettings &settings = state.settings;
  if (!gpu || !settings.allocate)
    return gpu ? gpu->allocate(bytes, settings.stream) : nullptr;
  void *block =
      settings.allocate(settings.context, std::max<int64_t>(bytes, 1));
  if (!block)
    failToAllocate(bytes);
  return block;
}

void paneDeviceFreeTemporary(void *pointer) {
  if (pointer && !state.settings.allocate)
    state.gpu->release(pointer, state.settings.stream);
}

bool paneDeviceCopy(void *to, const void *from, int64_t bytes,
                    PaneCopyKind kind) {
  void *stream = state.settings.stream;
  if (to == from || bytes == 0)
    return getSelectedGpu() != nullptr;
  if (kind == PaneCopyOnDevice)
    return callDriver(&Driver::copyOnDevice, to, from, bytes, stream);
  return checkMayWait() &&
         callDriver(kind == PaneCopyToHost ? &Driver::copyToHost
                                           : &Driver::copyToDevice,
                    to, from, bytes, stream) &&
         callDriver(&Driver::synchronize, stream);
}

bool paneDeviceStartTimer() {
  dropTimer();
  state.timer = recordEvent();
  state.timedGpu = state.gpu;
  return paneCallStatus() == PaneSuccess;
}

double paneDeviceStopTimer() {
  if (!state.timer || state.timedGpu != state.gpu)
    fail(PaneBadInput, "the device's timer was not started");
  float milliseconds = -1;
  if (void *stop = recordEvent()) {
    if (callDriver(&Driver::awaitEvent, stop))
      callDriver(&Driver::elapsedTime, &milliseconds, state.timer, stop);
    state.gpu->driver.destroyEvent(stop);
  }
  return milliseconds;
}

void paneSimulatorConfigure(uint64_t seed, bool countTraffic) {
  state.simulatorSeed = seed;
  state.countsTraffic = countTraffic;
  configureSimulator();
}

PaneSimulatorStatistics paneSimulatorTakeStatistics() {
  PaneSimulatorStatistics statistics{};
  if (state.gpu && state.gpu->driver.isSimulated())
    state.gpu->driver.simulator.takeStatistics(&statistics);
  return statistics;
}
