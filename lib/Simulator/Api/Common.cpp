// The functions that CUDA's driver and HIP share but for their names, and the
// simulator's own. Each library compiles this file for its vendor.

#include "Simulator/Api/Driver.h"

#include <cstring>

using namespace pane::sim;

#ifdef PANE_SIMULATE_HIP
#define NAME(cuda, hip) hip
#else
#define NAME(cuda, hip) cuda
#endif
#define SERVE(...) return serve(__func__, [&] { __VA_ARGS__; })

namespace {

struct Function {
  const std::shared_ptr<const Kernel> &kernel;
  const Gpu &gpu;
};

struct LoadedModule {
  std::unique_ptr<Module> code;
  Gpu &gpu;
  std::deque<Function> functions = {};
};

struct DeviceEvent : Event {
  Gpu *gpu;
};

/// The start of CUmemPoolProps and of hipMemPoolProps.
struct PoolProperties {
  int allocationType, handleTypes, locationType, device;
};

Stream &on(void *stream) { return current().findStream(stream); }

void copyAndWait(uint64_t to, uint64_t from, size_t bytes,
                 Direction direction) {
  current().copy(to, from, bytes, direction, on(nullptr));
  current().synchronize(on(nullptr));
}

/// The first query of pending work says so. The second lets it finish, so that
/// a loop which polls ends.
void query(Gpu &gpu, const Clock &clock) {
  static auto &asked = *new Clock;
  if (isPending(clock) && std::exchange(asked, clock) != clock)
    throw Error{Code::NotReady};
  gpu.streams.await(Clock(clock));
}

} // namespace

//===- Devices ------------------------------------------------------------===//

PANE_SIM_EXPORT int NAME(cuInit, hipInit)(unsigned flags) {
  SERVE(if (getGpus().empty()) throw Error{Code::NoDevice});
}

PANE_SIM_EXPORT int NAME(cuDriverGetVersion,
                         hipDriverGetVersion)(int *version) {
  SERVE(*version = getDriverVersion());
}

PANE_SIM_EXPORT int NAME(cuDeviceGetCount, hipGetDeviceCount)(int *count) {
  SERVE(*count = getGpus().size());
}

PANE_SIM_EXPORT int NAME(cuCtxGetDevice, hipGetDevice)(int *device) {
  SERVE(*device = current().ordinal);
}

PANE_SIM_EXPORT int NAME(cuCtxSynchronize, hipDeviceSynchronize)() {
  SERVE(current().synchronize());
}

//===- Memory -------------------------------------------------------------===//

PANE_SIM_EXPORT int NAME(cuMemGetInfo_v2, hipMemGetInfo)(size_t *free,
                                                         size_t *total) {
  SERVE(*free = current().getFreeBytes(), *total = Gpu::getTotalBytes());
}

PANE_SIM_EXPORT int NAME(cuMemAlloc_v2, hipMalloc)(uint64_t *address,
                                                   size_t bytes) {
  SERVE(*address = current().allocate(bytes));
}

PANE_SIM_EXPORT int NAME(cuMemFree_v2, hipFree)(uint64_t address) {
  SERVE(if (address) Gpu::findOwner(getGpus(), address).release(address));
}

PANE_SIM_EXPORT int NAME(cuMemPoolCreate,
                         hipMemPoolCreate)(Pool **pool,
                                           const PoolProperties *properties) {
  SERVE(*pool = &getGpu(properties->device).createPool());
}

PANE_SIM_EXPORT int NAME(cuMemPoolSetAttribute,
                         hipMemPoolSetAttribute)(Pool *pool, int attribute,
                                                 const uint64_t *value) {
  constexpr int releaseThreshold = 4;
  SERVE(if (attribute != releaseThreshold) throw Error{Code::NotSupported};
        pool->releaseThreshold = *value);
}

PANE_SIM_EXPORT int NAME(cuMemPoolTrimTo, hipMemPoolTrimTo)(Pool *pool,
                                                            size_t bytes) {
  SERVE(pool->trim(bytes));
}

PANE_SIM_EXPORT int NAME(cuMemAllocFromPoolAsync,
                         hipMallocFromPoolAsync)(uint64_t *address,
                                                 size_t bytes, Pool *pool,
                                                 void *stream) {
  SERVE(*address = current().allocate(bytes, *pool, on(stream)));
}

PANE_SIM_EXPORT int NAME(cuMemAllocAsync, hipMallocAsync)(uint64_t *address,
                                                          size_t bytes,
                                                          void *stream) {
  SERVE(*address =
            current().allocate(bytes, current().getDefaultPool(), on(stream)));
}

PANE_SIM_EXPORT int NAME(cuMemFreeAsync, hipFreeAsync)(uint64_t address,
                                                       void *stream) {
  SERVE(current().release(address, on(stream)));
}

#define DEFINE_COPY(way, direction)                                            \
  PANE_SIM_EXPORT int NAME(cuMemcpy##way##_v2, hipMemcpy##way)(                \
      uint64_t to, uint64_t from, size_t bytes) {                              \
    SERVE(copyAndWait(to, from, bytes, Direction::direction));                 \
  }                                                                            \
  PANE_SIM_EXPORT int NAME(cuMemcpy##way##Async_v2, hipMemcpy##way##Async)(    \
      uint64_t to, uint64_t from, size_t bytes, void *stream) {                \
    SERVE(current().copy(to, from, bytes, Direction::direction, on(stream)));  \
  }
DEFINE_COPY(HtoD, ToDevice)
DEFINE_COPY(DtoH, ToHost)
DEFINE_COPY(DtoD, OnDevice)

#define DEFINE_FILL(bits)                                                      \
  PANE_SIM_EXPORT int NAME(cuMemsetD##bits##_v2, hipMemsetD##bits)(            \
      uint64_t to, uint##bits##_t value, size_t count) {                       \
    SERVE(current().fill(to, value, sizeof value, count, on(nullptr)));        \
  }                                                                            \
  PANE_SIM_EXPORT int NAME(cuMemsetD##bits##Async, hipMemsetD##bits##Async)(   \
      uint64_t to, uint##bits##_t value, size_t count, void *stream) {         \
    SERVE(current().fill(to, value, sizeof value, count, on(stream)));         \
  }
DEFINE_FILL(8)
DEFINE_FILL(32)

//===- Streams and events -------------------------------------------------===//

PANE_SIM_EXPORT int NAME(cuStreamCreate,
                         hipStreamCreateWithFlags)(Stream **stream,
                                                   unsigned flags) {
  constexpr unsigned nonBlocking = 1;
  SERVE(*stream = &current().streams.create(!(flags & nonBlocking)));
}

PANE_SIM_EXPORT int NAME(cuStreamDestroy_v2, hipStreamDestroy)(void *stream) {
  SERVE(on(stream));
}

PANE_SIM_EXPORT int NAME(cuStreamSynchronize,
                         hipStreamSynchronize)(void *stream) {
  SERVE(current().synchronize(on(stream)));
}

PANE_SIM_EXPORT int NAME(cuStreamQuery, hipStreamQuery)(void *stream) {
  SERVE(current().streams.checkWait(on(stream));
        query(current(), on(stream).clock));
}

PANE_SIM_EXPORT int NAME(cuStreamWaitEvent,
                         hipStreamWaitEvent)(void *stream, DeviceEvent *event,
                                             unsigned flags) {
  SERVE(on(stream).waitFor(*event));
}

PANE_SIM_EXPORT int NAME(cuEventCreate,
                         hipEventCreateWithFlags)(DeviceEvent **event,
                                                  unsigned flags) {
  SERVE(*event = new DeviceEvent{{}, &current()});
}

PANE_SIM_EXPORT int NAME(cuEventDestroy_v2,
                         hipEventDestroy)(DeviceEvent *event) {
  SERVE(delete event);
}

PANE_SIM_EXPORT int NAME(cuEventRecord, hipEventRecord)(DeviceEvent *event,
                                                        void *stream) {
  SERVE(event->gpu->findStream(stream).record(*event));
}

PANE_SIM_EXPORT int NAME(cuEventSynchronize,
                         hipEventSynchronize)(DeviceEvent *event) {
  SERVE(event->gpu->streams.checkUnorderedCall();
        event->gpu->streams.await(event->clock));
}

PANE_SIM_EXPORT int NAME(cuEventQuery, hipEventQuery)(DeviceEvent *event) {
  SERVE(query(*event->gpu, event->clock));
}

PANE_SIM_EXPORT int NAME(cuEventElapsedTime,
                         hipEventElapsedTime)(float *milliseconds,
                                              DeviceEvent *start,
                                              DeviceEvent *stop) {
  return serve(__func__, [&] {
    if (!start->time || !stop->time)
      throw Error{Code::InvalidHandle};
    if (isPending(start->clock) || isPending(stop->clock))
      throw Error{Code::NotReady};
    *milliseconds =
        std::chrono::duration<float, std::milli>(*stop->time - *start->time)
            .count();
  });
}

//===- Graphs -------------------------------------------------------------===//

PANE_SIM_EXPORT int NAME(cuStreamBeginCapture_v2,
                         hipStreamBeginCapture)(void *stream,
                                                CaptureMode mode) {
  SERVE(on(stream).beginCapture(mode));
}

PANE_SIM_EXPORT int NAME(cuStreamEndCapture,
                         hipStreamEndCapture)(void *stream, Graph **graph) {
  SERVE(*graph = nullptr; *graph = new Graph(on(stream).endCapture()));
}

PANE_SIM_EXPORT int NAME(cuStreamIsCapturing,
                         hipStreamIsCapturing)(void *stream, int *status) {
  constexpr int none = 0, active = 1, invalidated = 2;
  return serve(__func__, [&] {
    Capture *capture = on(stream).capture.get();
    *status = !capture ? none : capture->isValid ? active : invalidated;
  });
}

PANE_SIM_EXPORT int
NAME(cuThreadExchangeStreamCaptureMode,
     hipThreadExchangeStreamCaptureMode)(CaptureMode *mode) {
  SERVE(*mode = exchangeCaptureMode(*mode));
}

PANE_SIM_EXPORT int NAME(cuGraphInstantiateWithFlags,
                         hipGraphInstantiateWithFlags)(Graph **executable,
                                                       const Graph *graph,
                                                       uint64_t flags) {
  SERVE(*executable = new Graph(*graph));
}

PANE_SIM_EXPORT int NAME(cuGraphLaunch, hipGraphLaunch)(const Graph *graph,
                                                        void *stream) {
  SERVE(for (const Work &work : *graph) on(stream).enqueue(work));
}

PANE_SIM_EXPORT int NAME(cuGraphDestroy, hipGraphDestroy)(Graph *graph) {
  SERVE(delete graph);
}

PANE_SIM_EXPORT int NAME(cuGraphExecDestroy,
                         hipGraphExecDestroy)(Graph *graph) {
  SERVE(delete graph);
}

//===- Modules and launches -----------------------------------------------===//

PANE_SIM_EXPORT int NAME(cuModuleLoadData,
                         hipModuleLoadData)(LoadedModule **module,
                                            const char *image) {
  return serve(__func__, [&] {
    if (std::strncmp(image, "\177ELF", 4) == 0)
      throw Error{Code::NoBinary, "the simulator runs no machine code"};
    *module = new LoadedModule{vendor.load(image, current()), current()};
  });
}

PANE_SIM_EXPORT int NAME(cuModuleUnload,
                         hipModuleUnload)(LoadedModule *module) {
  SERVE(std::unique_ptr<LoadedModule> owner(module);
        module->gpu.streams.await(module->gpu.streams.getClock()));
}

PANE_SIM_EXPORT int NAME(cuModuleGetFunction,
                         hipModuleGetFunction)(Function **function,
                                               LoadedModule *module,
                                               const char *name) {
  return serve(__func__, [&] {
    const std::shared_ptr<const Kernel> *kernel = module->code->find(name);
    if (!kernel)
      throw Error{Code::NotFound};
    *function = &module->functions.emplace_back(*kernel, module->gpu);
  });
}

PANE_SIM_EXPORT int NAME(cuLaunchKernel, hipModuleLaunchKernel)(
    Function *function, unsigned gridX, unsigned gridY, unsigned gridZ,
    unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
    void *stream, void **arguments, void **extra) {
  return serve(__func__, [&] {
    if (&function->gpu != &current())
      throw Error{Code::InvalidHandle, "the kernel is another device's"};
    if (sharedBytes != 0 || extra)
      throw Error{Code::NotSupported, "dynamic shared memory and packed "
                                      "arguments are not modelled"};
    current().launch(function->kernel, {gridX, gridY, gridZ},
                     {blockX, blockY, blockZ}, arguments, on(stream),
                     getSettings());
  });
}

//===- The simulator's own, which lib/Runtime/GPU/DriverApi.h describes ---===//

PANE_SIM_EXPORT int paneSimView(uint64_t *view, uint64_t block, int64_t offset,
                                int64_t bytes) {
  SERVE(*view = Gpu::view(block, offset, bytes));
}

PANE_SIM_EXPORT int paneSimConfigure(uint64_t seed, bool countTraffic) {
  getSettings().seed = seed;
  getSettings().countTraffic = countTraffic;
  return 0;
}

PANE_SIM_EXPORT int paneSimTakeStatistics(PaneSimulatorStatistics *statistics) {
  SERVE(*statistics = std::exchange(*getSettings().statistics, {}));
}

PANE_SIM_EXPORT int paneSimExplain(const char **explanation) {
  *explanation = getLatestError().explanation.c_str();
  return getLatestError().isFault;
}
