// Stands in for both libcuda and libamdhip64. It runs no kernels, names each
// call on standard error, and fails on request: STAND_IN_FAILS=symbol:code.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int answer(const char *symbol) {
  const char *request = getenv("STAND_IN_FAILS");
  size_t length = strlen(symbol);
  fprintf(stderr, "called %s\n", symbol);
  return request && strncmp(request, symbol, length) == 0 &&
                 request[length] == ':'
             ? atoi(request + length + 1)
             : 0;
}

#define DEFINE(symbol, effect, ...)                                            \
  int symbol(__VA_ARGS__) {                                                    \
    int code = answer(#symbol);                                                \
    if (code == 0)                                                             \
      effect;                                                                  \
    return code;                                                               \
  }
#define BOTH(cuda, hip, effect, ...)                                           \
  DEFINE(cuda, effect, __VA_ARGS__) DEFINE(hip, effect, __VA_ARGS__)
#define COPY(cuda, hip)                                                        \
  BOTH(cuda, hip, memcpy(to, from, bytes), void *to, const void *from,         \
       size_t bytes, void *stream)
#define NOTHING (void)0

static char handle;
static _Thread_local void *currentContext;

BOTH(cuInit, hipInit, NOTHING, unsigned flags)
BOTH(cuDeviceGetCount, hipGetDeviceCount,
     *count = getenv("STAND_IN_EMPTY") ? 0 : 1, int *count)
BOTH(cuMemAlloc_v2, hipMalloc, *pointer = calloc(bytes, 1), void **pointer,
     size_t bytes)
BOTH(cuMemFree_v2, hipFree, free(pointer), void *pointer)
COPY(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync)
COPY(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync)
COPY(cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync)
BOTH(cuStreamSynchronize, hipStreamSynchronize, NOTHING, void *stream)
BOTH(cuModuleLoadData, hipModuleLoadData,
     (*module = &handle,
      fprintf(stderr, "  of %s\n",
              memcmp(image, "\177ELF", 4) == 0 ? "an ELF file"
              : strstr(image, ".entry")        ? "PTX"
                                               : "rubbish")),
     void **module, const char *image)
BOTH(cuModuleUnload, hipModuleUnload, NOTHING, void *module)
BOTH(cuModuleGetFunction, hipModuleGetFunction, *kernel = &handle,
     void **kernel, void *module, const char *name)
BOTH(cuLaunchKernel, hipModuleLaunchKernel,
     fprintf(stderr, "  %u blocks of %u on stream %zu\n", gridX, blockX,
             (size_t)stream),
     void *kernel, unsigned gridX, unsigned gridY, unsigned gridZ,
     unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
     void *stream, void **arguments, void **extra)
BOTH(cuEventCreate, hipEventCreateWithFlags, *event = &handle, void **event,
     unsigned flags)
BOTH(cuEventDestroy_v2, hipEventDestroy, NOTHING, void *event)
BOTH(cuEventRecord, hipEventRecord, NOTHING, void *event, void *stream)
BOTH(cuEventSynchronize, hipEventSynchronize, NOTHING, void *event)
BOTH(cuEventElapsedTime, hipEventElapsedTime, *milliseconds = 250,
     float *milliseconds, void *start, void *stop)

DEFINE(cuDeviceGet, *device = ordinal, int *device, int ordinal)
DEFINE(cuDeviceGetAttribute, *value = attribute == 75 ? 9 : 0, int *value,
       int attribute, int device)
DEFINE(cuDevicePrimaryCtxRetain, *context = &handle, void **context, int device)
DEFINE(cuCtxGetCurrent, *context = currentContext, void **context)
DEFINE(hipGetDevice, *device = 0, int *device)
#ifndef INCOMPLETE
DEFINE(cuCtxSetCurrent, currentContext = context, void *context)
DEFINE(hipSetDevice, NOTHING, int device)
#endif
DEFINE(hipGetDeviceProperties, strcpy(properties + 396, "gfx942:xnack-"),
       char *properties, int device)
DEFINE(hipGetLastError, NOTHING, void)

int cuGetErrorName(int code, const char **name) {
  *name = code == 100   ? "CUDA_ERROR_NO_DEVICE"
          : code == 209 ? "CUDA_ERROR_NO_BINARY_FOR_GPU"
          : code == 700 ? "CUDA_ERROR_ILLEGAL_ADDRESS"
          : code == 701 ? "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"
                        : NULL;
  return *name == NULL;
}

const char *hipGetErrorName(int code) {
  return code == 100   ? "hipErrorNoDevice"
         : code == 209 ? "hipErrorNoBinaryForGpu"
         : code == 700 ? "hipErrorIllegalAddress"
         : code == 701 ? "hipErrorLaunchOutOfResources"
                       : "hipErrorUnknown";
}
