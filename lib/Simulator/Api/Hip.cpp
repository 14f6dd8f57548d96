// What only the simulated HIP runtime has.

#include "Simulator/Amd/Amdgcn.h"
#include "Simulator/Api/Driver.h"

#include <cstring>

using namespace pane;
using namespace pane::sim;

const Vendor sim::vendor = {
    .prefix = "gfx",
    .usualChip = "gfx942",
    .limits = {.block = {1024, 1024, 1024},
               .sharedBytes = 64 << 10,
               .countsThreads = true},
    .hasDefaultDevice = true,
    .load = [](llvm::StringRef text, const Gpu &) { return loadAmdgcn(text); }};

PANE_SIM_EXPORT const char *hipGetErrorName(Code code) {
#define PANE_NAME_ERROR(own, number, cuda, hip)                                \
  if (code == Code::own)                                                       \
    return #hip;
  PANE_SIMULATOR_ERRORS(PANE_NAME_ERROR)
  return "hipErrorUnknown";
}

PANE_SIM_EXPORT int hipGetLastError() {
  return serve(__func__, [] {});
}

PANE_SIM_EXPORT int hipSetDevice(int device) {
  return serve(__func__, [&] { getCurrent() = &getGpu(device); });
}

/// Fills only the field gcnArchName of hipDeviceProp_t, as ROCm 5 lays it out.
PANE_SIM_EXPORT int hipGetDeviceProperties(char *properties, int device) {
  constexpr size_t offset = 396, room = 256;
  return serve(__func__, [&] {
    std::string name = getChip(getGpu(device)).str() + ":xnack-";
    std::strncpy(properties + offset, name.c_str(), room - 1);
  });
}
