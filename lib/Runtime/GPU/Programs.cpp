// What a compiled program keeps on devices, its module and constants, and the
// mgpu entry points through which MLIR's host code launches kernels.

#include "Backend.h"
#include "Runtime/Runtime.h"

#include <map>
#include <mutex>
#include <utility>

using namespace pane;

namespace {

struct Kernel {
  Hardware *device;
  void *handle;
  const char *name;
};

/// A program's binary. It reaches a device with its first launch there, so a
/// program can be loaded, and can fail cleanly, where there is no device.
struct Module {
  const void *image;
  std::mutex mutex{};
  std::map<Hardware *, void *> handles{};
  /// Names are the program's own constants, so their addresses tell them apart.
  std::map<std::pair<Hardware *, const char *>, Kernel> kernels{};
};

/// The copies of one constant.
using Constant = std::map<Backend *, void *>;
std::mutex constantMutex;

Hardware *currentHardware() {
  Backend *device = currentDevice();
  auto *hardware = dynamic_cast<Hardware *>(device);
  if (device && !hardware)
    fail(PaneUnavailable, "a simulator cannot run a GPU binary");
  return hardware;
}

} // namespace

extern "C" {

/// Begins a compiled function. `misalignment` is 0 if its buffers are aligned.
PANE_EXPORT bool paneDeviceEnter(PaneDeviceKind kind, uint64_t misalignment) {
  if (misalignment != 0)
    return fail(PaneBadInput, "device buffers must be aligned to 16 bytes");
  return paneDeviceSelect(kind);
}

/// The current device's copy of a constant, made once. `slot` is the
/// program's, and starts as null.
PANE_EXPORT void *paneDeviceConstant(Constant **slot, const void *data,
                                     int64_t bytes) {
  Backend *device = currentDevice();
  if (!device)
    return nullptr;
  std::lock_guard lock(constantMutex);
  if (!*slot)
    *slot = new Constant;
  void *&copy = (**slot)[device];
  if (!copy) {
    copy = paneDeviceAllocate(bytes);
    if (!paneDeviceCopy(copy, data, bytes, PaneCopyToDevice))
      paneDeviceFree(std::exchange(copy, nullptr));
  }
  return copy;
}

PANE_EXPORT void paneDeviceReleaseConstant(Constant **slot) {
  std::unique_ptr<Constant> constant(std::exchange(*slot, nullptr));
  if (constant)
    for (auto [device, copy] : *constant)
      freeShared(copy);
}

PANE_EXPORT Module *mgpuModuleLoad(const void *image, size_t bytes) {
  return new Module{image};
}

/// `text` is PTX, which the driver tells from a cubin and compiles.
PANE_EXPORT Module *mgpuModuleLoadJIT(const void *text, int32_t level) {
  return new Module{text};
}

PANE_EXPORT void mgpuModuleUnload(Module *module) {
  for (auto [device, handle] : module->handles)
    if (handle)
      device->unloadModule(handle);
  delete module;
}

PANE_EXPORT Kernel *mgpuModuleGetFunction(Module *module, const char *name) {
  Hardware *device = currentHardware();
  if (!device)
    return nullptr;
  std::lock_guard lock(module->mutex);
  Kernel &kernel = module->kernels[{device, name}];
  if (kernel.handle)
    return &kernel;

  void *&loaded = module->handles[device];
  void *handle = loaded;
  if (!loaded && !device->loadModule(module->image, handle))
    return nullptr;
  loaded = handle;
  if (!device->findKernel(loaded, name, handle))
    return nullptr;
  kernel = {device, handle, name};
  return &kernel;
}

PANE_EXPORT void mgpuLaunchKernel(Kernel *kernel, intptr_t gridX,
                                  intptr_t gridY, intptr_t gridZ,
                                  intptr_t blockX, intptr_t blockY,
                                  intptr_t blockZ, int32_t sharedBytes,
                                  void *stream, void **arguments, void **extra,
                                  size_t argumentCount) {
  if (kernel)
    kernel->device->launch(kernel->handle, kernel->name, {gridX, gridY, gridZ},
                           {blockX, blockY, blockZ}, sharedBytes, stream,
                           arguments);
}

} // extern "C"
