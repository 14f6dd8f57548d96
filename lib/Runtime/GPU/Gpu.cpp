// One GPU, as a guest beside the libraries that also use it.

#include "Gpu.h"
#include "Runtime/Runtime.h"

#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

using namespace pane;

/// What the pool may hold unused after a wait. Mapping memory anew takes
/// milliseconds, but other libraries cannot have what Pane holds.
static constexpr uint64_t mostIdleBytes = uint64_t{512} << 20;

static std::mutex gpusMutex;

static std::vector<Gpu *> &getGpus() {
  static auto &gpus = *new std::vector<Gpu *>;
  return gpus;
}

Gpu *Gpu::open(const Driver &driver, int ordinal) {
  std::scoped_lock lock(gpusMutex);
  for (Gpu *gpu : getGpus())
    if (&gpu->driver == &driver && gpu->ordinal == ordinal)
      return gpu;
  std::unique_ptr<Gpu> gpu(new Gpu(driver, ordinal));
  if (!gpu->identify() || !gpu->prepare())
    return nullptr;
  return getGpus().emplace_back(gpu.release());
}

bool Gpu::identify() {
  if (!driver.isHip) {
    int device = 0, major = 0, minor = 0;
    const auto &cuda = driver.cuda;
    if (!driver.call(cuda.getDevice, &device, ordinal) ||
        !driver.call(cuda.getAttribute, &major, cudaMajorAttribute, device) ||
        !driver.call(cuda.getAttribute, &minor, cudaMinorAttribute, device))
      return false;
    chip = "sm_" + std::to_string(major * 10 + minor);
    return driver.call(cuda.retainContext, &context, device);
  }
  alignas(16) char properties[hipPropertiesBytes + 1] = {};
  if (!driver.call(driver.hip.getProperties, properties, ordinal))
    return false;
  // The field gcnArchName moves between releases, but it is the only one after
  // the 256-byte product name that reads like "gfx942:xnack-".
  size_t start =
      std::string_view(properties, hipPropertiesBytes).find("gfx", 256);
  chip = start == std::string_view::npos
             ? "unnamed"
             : std::string(properties + start,
                           std::strcspn(properties + start, ":"));
  return true;
}

bool Gpu::prepare() {
  SetupVisit visit(*this);
  // A pool of Pane's own leaves the settings of the device's default one alone.
  PoolProperties properties{.device = ordinal};
  if (driver.createPool && driver.createPool(&pool, &properties) != 0) {
    pool = nullptr;
    driver.forgetError();
  }
  uint64_t threshold = mostIdleBytes;
  return (!pool || driver.call(driver.configurePool, pool,
                               releaseThresholdAttribute, &threshold)) &&
         driver.call(driver.createStream, &ownStream, nonBlockingStream);
}

void Gpu::trimPools() {
  std::scoped_lock lock(gpusMutex);
  for (const Gpu *gpu : getGpus()) {
    if (!gpu->pool)
      continue;
    // A pool keeps a block until the host has seen its last use end.
    Visit visit(*gpu);
    gpu->driver.checkForFault(gpu->driver.synchronizeDevice());
    gpu->driver.trimPool(gpu->pool, 0);
  }
}

Gpu::Visit::Visit(const Gpu &gpu) : gpu(gpu) {
  const Driver &driver = gpu.driver;
  if (driver.isHip) {
    driver.getOrdinal(&previousOrdinal);
    if (previousOrdinal != gpu.ordinal)
      driver.hip.setDevice(gpu.ordinal);
  } else {
    driver.cuda.getContext(&previousContext);
    if (previousContext != gpu.context)
      driver.cuda.setContext(gpu.context);
  }
}

Gpu::Visit::~Visit() {
  if (gpu.driver.isHip && previousOrdinal != gpu.ordinal)
    gpu.driver.hip.setDevice(previousOrdinal);
  else if (previousContext != gpu.context)
    gpu.driver.cuda.setContext(previousContext);
}

Gpu::SetupVisit::SetupVisit(const Gpu &gpu) : Visit(gpu), driver(gpu.driver) {
  driver.exchangeCaptureMode(&captureMode);
}

Gpu::SetupVisit::~SetupVisit() { driver.exchangeCaptureMode(&captureMode); }

bool Gpu::makeCurrent() const {
  return driver.isHip ? driver.call(driver.hip.setDevice, ordinal)
                      : driver.call(driver.cuda.setContext, context);
}

void pane::failToAllocate(int64_t bytes) {
  fail(PaneBadInput, "out of device memory: cannot allocate " +
                         std::to_string(bytes) + " bytes");
}

void *Gpu::allocate(int64_t bytes, void *stream) const {
  Visit visit(*this);
  void *pointer = nullptr;
  // Drivers refuse empty blocks.
  size_t size = std::max<int64_t>(bytes, 1);
  int code = pool ? driver.allocateInOrder(&pointer, size, pool, stream)
                  : driver.allocate(&pointer, size);
  if (code == outOfMemoryCode) {
    driver.forgetError();
    failToAllocate(size);
  }
  const char *name = pool ? driver.allocateInOrder.name : driver.allocate.name;
  return driver.check(code, name) ? pointer : nullptr;
}

void *Gpu::allocateShared(int64_t bytes, const void *contents) const {
  SetupVisit visit(*this);
  void *pointer = allocate(bytes, ownStream);
  if (!pointer)
    return nullptr;
  if ((!contents ||
       driver.call(driver.copyToDevice, pointer, contents, bytes, ownStream)) &&
      driver.call(driver.synchronize, ownStream))
    return pointer;
  release(pointer, ownStream);
  return nullptr;
}

void Gpu::release(void *pointer, void *stream) const {
  if (!pool)
    return releaseWhenIdle(pointer);
  Visit visit(*this);
  driver.checkForFault(driver.releaseInOrder(pointer, stream));
}

void Gpu::releaseWhenIdle(void *pointer) const {
  SetupVisit visit(*this);
  driver.checkForFault(driver.synchronizeDevice());
  driver.checkForFault(driver.release(pointer));
}
