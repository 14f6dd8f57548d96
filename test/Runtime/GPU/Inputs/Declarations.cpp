// Checks, while it compiles, Pane's declarations against a vendor's header.

#include "DriverApi.h"

#ifdef CHECK_CUDA
#include <cuda.h>
#else
#include <hip/hip_runtime_api.h>
#endif

#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>

/// Whether the calling convention passes two types alike, and, for pointers to
/// numbers or pointers, whether they point to as many bytes.
template <typename Ours, typename Theirs> constexpr bool agree() {
  using OurTarget = std::remove_pointer_t<Ours>;
  using TheirTarget = std::remove_pointer_t<Theirs>;
  if constexpr (std::is_pointer_v<Ours> && std::is_scalar_v<OurTarget> &&
                std::is_scalar_v<TheirTarget>)
    return std::is_pointer_v<Theirs> && agree<OurTarget, TheirTarget>();
  else
    return sizeof(Ours) == sizeof(Theirs) &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
}

/// Deduction picks the C function from among its C++ overloads' templates.
template <typename Signature> struct Declared;
template <typename Result, typename... Ours> struct Declared<Result(Ours...)> {
  template <typename TheirResult, typename... Theirs>
  static constexpr bool matches(TheirResult (*)(Theirs...)) {
    return agree<Result, TheirResult>() && (agree<Ours, Theirs>() && ...);
  }
};

#define CHECK(member, symbol, ...)                                             \
  static_assert(Declared<int(__VA_ARGS__)>::matches(&symbol), #symbol);
#define SPELL(name) #name
#define EXPAND(name) std::string_view(SPELL(name))

#ifdef CHECK_CUDA
#define CHECK_COMMON(member, cuda, hip, ...) CHECK(member, cuda, __VA_ARGS__)
PANE_CUDA_FUNCTIONS(CHECK)
static_assert(pane::outOfMemoryCode == CUDA_ERROR_OUT_OF_MEMORY);
static_assert(pane::cudaMajorAttribute ==
              CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(pane::cudaMinorAttribute ==
              CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
using TheirPool = CUmemPoolProps;
constexpr std::tuple<int, int, int, int, unsigned> theirNumbers = {
    CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_LOCATION_TYPE_DEVICE,
    CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, CU_STREAM_CAPTURE_MODE_RELAXED,
    CU_STREAM_NON_BLOCKING};
// The symbols without a suffix take 32-bit pointers.
static_assert(EXPAND(cuMemAlloc) == "cuMemAlloc_v2");
static_assert(EXPAND(cuMemcpyDtoDAsync) == "cuMemcpyDtoDAsync_v2");
#else
#define CHECK_COMMON(member, cuda, hip, ...) CHECK(member, hip, __VA_ARGS__)
// Templates of the same name hide this one from deduction.
constexpr hipError_t (*allocateFromPool)(void **, size_t, hipMemPool_t,
                                         hipStream_t) = hipMallocFromPoolAsync;
#define hipMallocFromPoolAsync (*allocateFromPool)
PANE_HIP_FUNCTIONS(CHECK)
static_assert(Declared<const char *(int)>::matches(&hipGetErrorName));
static_assert(pane::outOfMemoryCode == hipErrorOutOfMemory);
static_assert(pane::hipPropertiesBytes >= sizeof(hipDeviceProp_t));
static_assert(offsetof(hipDeviceProp_t, gcnArchName) >= 256);
using TheirPool = hipMemPoolProps;
constexpr std::tuple<int, int, int, int, unsigned> theirNumbers = {
    hipMemAllocationTypePinned, hipMemLocationTypeDevice,
    hipMemPoolAttrReleaseThreshold, hipStreamCaptureModeRelaxed,
    hipStreamNonBlocking};
#endif

PANE_COMMON_FUNCTIONS(CHECK_COMMON)
PANE_POOL_FUNCTIONS(CHECK_COMMON)

constexpr pane::PoolProperties pool;
static_assert(sizeof pool == sizeof(TheirPool));
static_assert(offsetof(pane::PoolProperties, locationType) ==
              offsetof(TheirPool, location));
static_assert(std::tuple(pool.allocationType, pool.locationType,
                         pane::releaseThresholdAttribute,
                         pane::relaxedCaptureMode,
                         pane::nonBlockingStream) == theirNumbers);
