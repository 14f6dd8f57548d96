// How a call of a simulated driver fails.

#ifndef PANE_SIMULATOR_DEVICE_ERROR_H
#define PANE_SIMULATOR_DEVICE_ERROR_H

#include <string>

/// X(name, number, CUDA's name, HIP's name). The vendors share the numbers.
#define PANE_SIMULATOR_ERRORS(X)                                               \
  X(Success, 0, CUDA_SUCCESS, hipSuccess)                                      \
  X(InvalidValue, 1, CUDA_ERROR_INVALID_VALUE, hipErrorInvalidValue)           \
  X(OutOfMemory, 2, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory)             \
  X(NoDevice, 100, CUDA_ERROR_NO_DEVICE, hipErrorNoDevice)                     \
  X(InvalidDevice, 101, CUDA_ERROR_INVALID_DEVICE, hipErrorInvalidDevice)      \
  X(InvalidContext, 201, CUDA_ERROR_INVALID_CONTEXT, hipErrorInvalidContext)   \
  X(NoBinary, 209, CUDA_ERROR_NO_BINARY_FOR_GPU, hipErrorNoBinaryForGpu)       \
  X(InvalidCode, 218, CUDA_ERROR_INVALID_PTX, hipErrorInvalidKernelFile)       \
  X(NewerCode, 222, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, hipErrorUnknown)       \
  X(InvalidHandle, 400, CUDA_ERROR_INVALID_HANDLE, hipErrorInvalidHandle)      \
  X(IllegalState, 401, CUDA_ERROR_ILLEGAL_STATE, hipErrorIllegalState)         \
  X(NotFound, 500, CUDA_ERROR_NOT_FOUND, hipErrorNotFound)                     \
  X(NotReady, 600, CUDA_ERROR_NOT_READY, hipErrorNotReady)                     \
  X(IllegalAddress, 700, CUDA_ERROR_ILLEGAL_ADDRESS, hipErrorIllegalAddress)   \
  X(OutOfResources, 701, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,                   \
    hipErrorLaunchOutOfResources)                                              \
  X(LaunchFailed, 719, CUDA_ERROR_LAUNCH_FAILED, hipErrorLaunchFailure)        \
  X(NotSupported, 801, CUDA_ERROR_NOT_SUPPORTED, hipErrorNotSupported)         \
  X(CaptureUnsupported, 900, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,            \
    hipErrorStreamCaptureUnsupported)                                          \
  X(CaptureInvalidated, 901, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED,            \
    hipErrorStreamCaptureInvalidated)                                          \
  X(CaptureImplicit, 906, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,                  \
    hipErrorStreamCaptureImplicit)

namespace pane::sim {

#define PANE_DECLARE_ERROR(name, number, cuda, hip) name = (number),
enum class Code { PANE_SIMULATOR_ERRORS(PANE_DECLARE_ERROR) };
#undef PANE_DECLARE_ERROR

/// Thrown up to the driver's entry point, which returns the code.
struct Error {
  Code code;
  std::string explanation = "";
  /// Whether one of the checks found it, so that the program is to blame.
  bool isFault = false;
};

[[noreturn]] inline void throwFault(std::string explanation,
                                    Code code = Code::LaunchFailed) {
  throw Error{code, std::move(explanation), /*isFault=*/true};
}

} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_ERROR_H
