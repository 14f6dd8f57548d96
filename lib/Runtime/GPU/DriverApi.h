// The functions that Pane calls in the CUDA driver and the HIP runtime.
//
// They are declared here so that neither toolkit is needed to build. Handles
// and device pointers are all `void *`, and every function returns an int.

#ifndef PANE_RUNTIME_GPU_DRIVERAPI_H
#define PANE_RUNTIME_GPU_DRIVERAPI_H

#include <cstddef>
#include <cstdint>

/// X(member, CUDA's symbol, HIP's symbol, parameters...)
#define PANE_COMMON_FUNCTIONS(X)                                               \
  X(initialize, cuInit, hipInit, unsigned)                                     \
  X(getVersion, cuDriverGetVersion, hipDriverGetVersion, int *)                \
  X(getOrdinal, cuCtxGetDevice, hipGetDevice, int *)                           \
  X(synchronizeDevice, cuCtxSynchronize, hipDeviceSynchronize)                 \
  X(countDevices, cuDeviceGetCount, hipGetDeviceCount, int *)                  \
  X(allocate, cuMemAlloc_v2, hipMalloc, void **, size_t)                       \
  X(release, cuMemFree_v2, hipFree, void *)                                    \
  X(copyToDevice, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, void *,            \
    const void *, size_t, void *)                                              \
  X(copyToHost, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, void *,              \
    const void *, size_t, void *)                                              \
  X(copyOnDevice, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, void *,            \
    const void *, size_t, void *)                                              \
  X(synchronize, cuStreamSynchronize, hipStreamSynchronize, void *)            \
  X(createStream, cuStreamCreate, hipStreamCreateWithFlags, void **, unsigned) \
  X(getCaptureStatus, cuStreamIsCapturing, hipStreamIsCapturing, void *,       \
    int *)                                                                     \
  X(exchangeCaptureMode, cuThreadExchangeStreamCaptureMode,                    \
    hipThreadExchangeStreamCaptureMode, int *)                                 \
  X(loadModule, cuModuleLoadData, hipModuleLoadData, void **, const void *)    \
  X(unloadModule, cuModuleUnload, hipModuleUnload, void *)                     \
  X(findKernel, cuModuleGetFunction, hipModuleGetFunction, void **, void *,    \
    const char *)                                                              \
  X(launch, cuLaunchKernel, hipModuleLaunchKernel, void *, unsigned, unsigned, \
    unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **,         \
    void **)                                                                   \
  X(createEvent, cuEventCreate, hipEventCreateWithFlags, void **, unsigned)    \
  X(destroyEvent, cuEventDestroy_v2, hipEventDestroy, void *)                  \
  X(recordEvent, cuEventRecord, hipEventRecord, void *, void *)                \
  X(awaitEvent, cuEventSynchronize, hipEventSynchronize, void *)               \
  X(elapsedTime, cuEventElapsedTime, hipEventElapsedTime, float *, void *,     \
    void *)

/// The same, for allocation in stream order. CUDA has these since 11.2.
#define PANE_POOL_FUNCTIONS(X)                                                 \
  X(createPool, cuMemPoolCreate, hipMemPoolCreate, void **, const void *)      \
  X(configurePool, cuMemPoolSetAttribute, hipMemPoolSetAttribute, void *, int, \
    void *)                                                                    \
  X(trimPool, cuMemPoolTrimTo, hipMemPoolTrimTo, void *, size_t)               \
  X(allocateInOrder, cuMemAllocFromPoolAsync, hipMallocFromPoolAsync, void **, \
    size_t, void *, void *)                                                    \
  X(releaseInOrder, cuMemFreeAsync, hipFreeAsync, void *, void *)

/// X(member, symbol, parameters...)
#define PANE_CUDA_FUNCTIONS(X)                                                 \
  X(errorName, cuGetErrorName, int, const char **)                             \
  X(getDevice, cuDeviceGet, int *, int)                                        \
  X(getAttribute, cuDeviceGetAttribute, int *, int, int)                       \
  X(retainContext, cuDevicePrimaryCtxRetain, void **, int)                     \
  X(getContext, cuCtxGetCurrent, void **)                                      \
  X(setContext, cuCtxSetCurrent, void *)

/// X(member, symbol, parameters...). hipGetErrorName, which returns a string,
/// is declared where it is used.
#define PANE_HIP_FUNCTIONS(X)                                                  \
  X(setDevice, hipSetDevice, int)                                              \
  X(getProperties, hipGetDeviceProperties, void *, int)                        \
  X(clearError, hipGetLastError)

/// X(member, symbol, parameters...). Only the simulated drivers have these:
/// an address for a part of a block, with bounds of its own; the counterparts
/// of paneSimulatorConfigure and paneSimulatorTakeStatistics; and what the
/// thread's latest error was about, with a result of 1 if a check found it.
#define PANE_SIMULATOR_FUNCTIONS(X)                                            \
  X(view, paneSimView, void **, void *, int64_t, int64_t)                      \
  X(configure, paneSimConfigure, uint64_t, bool)                               \
  X(takeStatistics, paneSimTakeStatistics, void *)                             \
  X(explain, paneSimExplain, const char **)

namespace pane {

/// CUDA_ERROR_OUT_OF_MEMORY and hipErrorOutOfMemory.
constexpr int outOfMemoryCode = 2;
constexpr unsigned nonBlockingStream = 1;
constexpr int relaxedCaptureMode = 2;
constexpr int releaseThresholdAttribute = 4;
constexpr int cudaMajorAttribute = 75;
constexpr int cudaMinorAttribute = 76;
/// Room for hipDeviceProp_t, whose layout changes between releases.
constexpr size_t hipPropertiesBytes = 8192;

/// CUmemPoolProps and hipMemPoolProps, for memory that stays on one device.
struct PoolProperties {
  int allocationType = 1, handleTypes = 0, locationType = 1, device = 0;
  uint64_t reserved[9] = {};
};

} // namespace pane

#endif // PANE_RUNTIME_GPU_DRIVERAPI_H
