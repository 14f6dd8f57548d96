// What only compiled programs call: for their modules, constants and launches.
// The mgpu names are those of MLIR's host code.

#include "Gpu.h"
#include "Runtime/Runtime.h"

#include <map>
#include <memory>
#include <mutex>
#include <utility>

using namespace pane;

namespace {

struct Kernel {
  const Gpu *gpu;
  void *handle;
  const char *name;
};

/// A program's binary. It reaches a device with its first launch there, so a
/// program can be loaded, and can fail cleanly, where there is no device.
struct Module {
  const char *image;
  /// PTX to try if the driver refuses the image, or null.
  const char *portableImage = nullptr;
  std::mutex mutex{};
  std::map<const Gpu *, void *> handles{};
  std::map<std::pair<const Gpu *, std::string_view>, Kernel> kernels{};
  bool isInGraph = false;
};

struct Constant {
  std::map<const Gpu *, void *> copies;
  bool isInGraph = false;
};
std::mutex constantMutex;

/// Whether a graph is capturing the running program. The graph may outlive the
/// program, so what it uses stays on the device for good.
thread_local bool isCaptured = false;

void *load(const Module &module, const Gpu &gpu) {
  const Driver &driver = gpu.driver;
  void *handle = nullptr;
  int code = driver.loadModule(&handle, module.image);
  if (code != 0 && module.portableImage)
    code = driver.loadModule(&handle, module.portableImage);
  return driver.check(code, driver.loadModule.name, " on this ",
                      gpu.chip.c_str())
             ? handle
             : nullptr;
}

} // namespace

extern "C" {

/// Begins a compiled function. `misalignment` is 0 if its buffers are aligned.
PANE_EXPORT bool paneDeviceBeginProgram(PaneDeviceKind kind,
                                        uint64_t misalignment) {
  if (misalignment != 0)
    return fail(PaneBadInput, "device buffers must be aligned to 16 bytes");
  isCaptured = paneDeviceEnter(kind) && isCapturing();
  return paneCallStatus() == PaneSuccess;
}

/// `block + offset`. A simulator keeps accesses through it within `bytes`.
PANE_EXPORT void *paneDeviceView(char *block, int64_t offset, int64_t bytes) {
  const Gpu *gpu = getSelectedGpu();
  void *view = gpu ? block + offset : nullptr;
  if (gpu && gpu->driver.isSimulated())
    gpu->driver.call(gpu->driver.simulator.view, &view, block, offset, bytes);
  return view;
}

/// The selected device's copy of a constant, made once. `slot` is the
/// program's, and starts as null.
PANE_EXPORT void *paneDeviceConstant(Constant **slot, const void *data,
                                     int64_t bytes) {
  const Gpu *gpu = getSelectedGpu();
  if (!gpu)
    return nullptr;
  std::scoped_lock lock(constantMutex);
  if (!*slot)
    *slot = new Constant;
  (*slot)->isInGraph |= isCaptured;
  void *&copy = (*slot)->copies[gpu];
  if (!copy)
    copy = gpu->allocateShared(bytes, data);
  return copy;
}

PANE_EXPORT void paneDeviceReleaseConstant(Constant **slot) {
  std::unique_ptr<Constant> constant(std::exchange(*slot, nullptr));
  if (constant && !constant->isInGraph)
    for (auto [gpu, copy] : constant->copies)
      if (copy)
        gpu->releaseWhenIdle(copy);
}

/// A cubin is followed by a zero, the PTX that it was made from, and a zero.
PANE_EXPORT Module *mgpuModuleLoad(const char *image, size_t bytes) {
  std::string_view all(image, bytes - 1);
  std::string_view tail = all.substr(all.rfind('\0') + 1);
  bool hasPtx = tail.find(".version") != std::string_view::npos;
  return new Module{image, hasPtx ? tail.data() : nullptr};
}

/// `text` is PTX, which the driver tells from a cubin and compiles.
PANE_EXPORT Module *mgpuModuleLoadJIT(const char *text, int32_t level) {
  return new Module{text};
}

PANE_EXPORT void mgpuModuleUnload(Module *module) {
  for (auto [gpu, handle] : module->handles) {
    if (!handle || module->isInGraph)
      continue;
    Gpu::SetupVisit visit(*gpu);
    gpu->driver.checkForFault(gpu->driver.synchronizeDevice());
    gpu->driver.unloadModule(handle);
  }
  delete module;
}

PANE_EXPORT Kernel *mgpuModuleGetFunction(Module *module, const char *name) {
  const Gpu *gpu = getSelectedGpu();
  if (!gpu)
    return nullptr;
  std::scoped_lock lock(module->mutex);
  module->isInGraph |= isCaptured;
  Kernel &kernel = module->kernels[{gpu, name}];
  if (kernel.handle)
    return &kernel;

  Gpu::SetupVisit visit(*gpu);
  const Driver &driver = gpu->driver;
  void *&loaded = module->handles[gpu];
  if (!loaded)
    loaded = load(*module, *gpu);
  void *handle = nullptr;
  if (!loaded || !driver.check(driver.findKernel(&handle, loaded, name),
                               driver.findKernel.name, " of ", name))
    return nullptr;
  kernel = {gpu, handle, name};
  return &kernel;
}

/// A launch of no blocks does nothing, though its kernel has been loaded.
PANE_EXPORT void mgpuLaunchKernel(Kernel *kernel, intptr_t gridX,
                                  intptr_t gridY, intptr_t gridZ,
                                  intptr_t blockX, intptr_t blockY,
                                  intptr_t blockZ, int32_t sharedBytes,
                                  void *stream, void **arguments, void **extra,
                                  size_t argumentCount) {
  if (!kernel || gridX == 0)
    return;
  Gpu::Visit visit(*kernel->gpu);
  const Driver &driver = kernel->gpu->driver;
  driver.check(driver.launch(kernel->handle, gridX, gridY, gridZ, blockX,
                             blockY, blockZ, sharedBytes, stream, arguments,
                             nullptr),
               driver.launch.name, " of ", kernel->name);
}

} // extern "C"
