// The functions that Pane calls in the CUDA driver and the HIP runtime.
//
// They are declared here so that neither toolkit is needed to build. Handles
// and device pointers are all `void *`, and every function returns an int.

#ifndef PANE_RUNTIME_GPU_DRIVERAPI_H
#define PANE_RUNTIME_GPU_DRIVERAPI_H

#include <cstddef>

/// X(member, CUDA's symbol, HIP's symbol, parameters...)
#define PANE_COMMON_FUNCTIONS(X)                                               \
  X(initialize, cuInit, hipInit, unsigned)                                     \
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
  X(getDevice, hipGetDevice, int *)                                            \
  X(setDevice, hipSetDevice, int)                                              \
  X(getProperties, hipGetDeviceProperties, void *, int)                        \
  X(clearError, hipGetLastError)

namespace pane {

/// CUDA_ERROR_OUT_OF_MEMORY and hipErrorOutOfMemory.
constexpr int outOfMemoryCode = 2;
/// CU_STREAM_PER_THREAD and hipStreamPerThread.
constexpr size_t perThreadStream = 2;
constexpr int cudaMajorAttribute = 75;
constexpr int cudaMinorAttribute = 76;
/// Room for hipDeviceProp_t, whose layout changes between releases.
constexpr size_t hipPropertiesBytes = 8192;

} // namespace pane

#endif // PANE_RUNTIME_GPU_DRIVERAPI_H
