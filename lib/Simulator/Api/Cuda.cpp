// What only the simulated CUDA driver has: contexts, attributes and PTX.

#include "Simulator/Api/Driver.h"
#include "Simulator/Ptx/Ptx.h"
#include "llvm/ADT/StringExtras.h"

#include <cstdio>

using namespace pane;
using namespace pane::sim;

/// Such as 90 for sm_90.
static int getCapability(const Gpu &gpu) {
  int capability = 0;
  if (!llvm::to_integer(getChip(gpu).drop_front(3), capability))
    throw Error{Code::InvalidDevice, "PANE_SIM_DEVICES names no such chip"};
  return capability;
}

/// CUDA 12.4 brought PTX 8.4, and so on, except that 12.6 brought none.
static int getNewestPtx() {
  int major = getDriverVersion() / 1000, minor = getDriverVersion() % 1000 / 10;
  return (major - 4) * 10 + minor - (major == 12 && minor >= 6);
}

static std::unique_ptr<Module> load(llvm::StringRef text, const Gpu &gpu) {
  return loadPtx(
      text, {gpu.chip.empty() ? INT_MAX : getCapability(gpu), getNewestPtx()});
}

const Vendor sim::vendor = {.prefix = "sm_",
                            .usualChip = "sm_90",
                            .limits = {.block = {1024, 1024, 64},
                                       .sharedBytes = 48 << 10,
                                       .countsThreads = false},
                            .hasDefaultDevice = false,
                            .load = load};

PANE_SIM_EXPORT int cuGetErrorName(Code code, const char **name) {
  *name = nullptr;
#define PANE_NAME_ERROR(own, number, cuda, hip)                                \
  if (code == Code::own)                                                       \
    *name = #cuda;
  PANE_SIMULATOR_ERRORS(PANE_NAME_ERROR)
  return *name == nullptr;
}

/// Says what the thread's latest call ran into, if that gave `code`.
PANE_SIM_EXPORT int cuGetErrorString(Code code, const char **text) {
  const Error &latest = getLatestError();
  if (latest.code != code || latest.explanation.empty())
    return cuGetErrorName(code, text);
  *text = latest.explanation.c_str();
  return 0;
}

PANE_SIM_EXPORT int cuDeviceGet(int *device, int ordinal) {
  return serve(__func__, [&] { *device = getGpu(ordinal).ordinal; });
}

PANE_SIM_EXPORT int cuDeviceGetName(char *name, int room, int device) {
  return serve(__func__, [&] {
    std::snprintf(name, room, "Pane's simulated sm_%d",
                  getCapability(getGpu(device)));
  });
}

PANE_SIM_EXPORT int cuDeviceGetAttribute(int *value, int attribute,
                                         int device) {
  constexpr int major = 75, minor = 76;
  return serve(__func__, [&] {
    int capability = getCapability(getGpu(device));
    if (attribute != major && attribute != minor)
      throw Error{Code::NotSupported, "the attribute is not modelled"};
    *value = attribute == major ? capability / 10 : capability % 10;
  });
}

// A device has one context, its primary one, whose handle is the device.

PANE_SIM_EXPORT int cuDevicePrimaryCtxRetain(Gpu **context, int device) {
  return serve(__func__, [&] { *context = &getGpu(device); });
}

PANE_SIM_EXPORT int cuDevicePrimaryCtxRelease_v2(int device) {
  return serve(__func__, [&] { getGpu(device); });
}

PANE_SIM_EXPORT int cuCtxGetCurrent(Gpu **context) {
  return serve(__func__, [&] { *context = getCurrent(); });
}

PANE_SIM_EXPORT int cuCtxSetCurrent(Gpu *context) {
  return serve(__func__, [&] { getCurrent() = context; });
}

static thread_local std::vector<Gpu *> coveredContexts;

PANE_SIM_EXPORT int cuCtxPushCurrent_v2(Gpu *context) {
  return serve(__func__, [&] {
    coveredContexts.push_back(std::exchange(getCurrent(), context));
  });
}

PANE_SIM_EXPORT int cuCtxPopCurrent_v2(Gpu **context) {
  return serve(__func__, [&] {
    Gpu &popped = current();
    getCurrent() = coveredContexts.empty() ? nullptr : coveredContexts.back();
    if (!coveredContexts.empty())
      coveredContexts.pop_back();
    if (context)
      *context = &popped;
  });
}
