// A vendor's library, loaded with dlopen.

#include "Driver.h"
#include "Runtime/Runtime.h"

#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

#include <dlfcn.h>
#include <link.h>

using namespace pane;

bool pane::fail(int32_t status, const std::string &message) {
  paneFail(status, message.c_str());
  return false;
}

/// The file of a loaded library whose name starts with `stem`, or nothing.
/// Wheels bring their own, perhaps with a hash in the name.
static std::string findLoaded(std::string_view stem) {
  std::pair<std::string_view, std::string> search = {stem, ""};
  dl_iterate_phdr(
      [](dl_phdr_info *library, size_t, void *data) -> int {
        auto &[stem, found] = *static_cast<decltype(search) *>(data);
        std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with(stem))
          found = path;
        return !found.empty();
      },
      &search);
  return search.second;
}

static std::string getSimulatorPath(const char *name) {
  Dl_info own{};
  dladdr(reinterpret_cast<void *>(&paneAbiVersion), &own);
  return std::filesystem::path(own.dli_fname).parent_path() / "sim" / name;
}

static std::vector<std::string> getCandidates(PaneDeviceKind kind) {
  if (kind == PaneDeviceCudaSim)
    return {getSimulatorPath("libpane_sim_cuda.so")};
  if (kind == PaneDeviceRocmSim)
    return {getSimulatorPath("libpane_sim_hip.so")};
  if (kind == PaneDeviceCuda)
    return {"libcuda.so.1"};
  // A second HIP runtime would know none of the first one's streams or memory.
  if (std::string loaded = findLoaded("libamdhip64"); !loaded.empty())
    return {loaded};
  return {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6",
          "libamdhip64.so.5", "/opt/rocm/lib/libamdhip64.so"};
}

std::string Driver::bind(void *library) {
  std::string missing;
  auto find = [&]<typename Signature>(Function<Signature> &function,
                                      const char *name) {
    function = {reinterpret_cast<Signature *>(dlsym(library, name)), name};
    if (!function && missing.empty())
      missing = std::string(getTitle()) + " lacks " + name;
  };
#define PANE_FIND_COMMON(member, cuda, hip, ...)                               \
  find(member, isHip ? #hip : #cuda);
#define PANE_FIND_CUDA(member, symbol, ...) find(cuda.member, #symbol);
#define PANE_FIND_HIP(member, symbol, ...) find(hip.member, #symbol);
#define PANE_FIND_SIMULATOR(member, symbol, ...)                               \
  find(simulator.member, #symbol);
  PANE_COMMON_FUNCTIONS(PANE_FIND_COMMON)
  if (isHip) {
    PANE_HIP_FUNCTIONS(PANE_FIND_HIP)
    find(hip.errorName, "hipGetErrorName");
  } else {
    PANE_CUDA_FUNCTIONS(PANE_FIND_CUDA)
  }
  // The others are optional.
  std::string reason = missing;
  PANE_POOL_FUNCTIONS(PANE_FIND_COMMON)
  if (!missing.empty())
    createPool = {};
  PANE_SIMULATOR_FUNCTIONS(PANE_FIND_SIMULATOR)
  return reason;
}

std::string Driver::start() {
  if (int code = initialize(0))
    return describe(code, initialize.name);
  if (int code = countDevices(&deviceCount))
    return describe(code, countDevices.name);
  if (int code = getVersion(&version))
    return describe(code, getVersion.name);
  return "";
}

const Driver *Driver::open(PaneDeviceKind kind, std::string &reason) {
  static std::mutex mutex;
  static const Driver *opened[deviceKinds];
  std::scoped_lock lock(mutex);
  // A failure is not remembered, since a package may yet bring the library.
  if (opened[kind])
    return opened[kind];

  auto driver = std::make_unique<Driver>();
  driver->isHip = kind == PaneDeviceRocm || kind == PaneDeviceRocmSim;
  void *library = nullptr;
  std::string loadError;
  for (const std::string &name : getCandidates(kind)) {
    library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library)
      break;
    if (loadError.empty())
      loadError = dlerror();
  }
  reason = library ? driver->bind(library)
                   : std::string("cannot load ") + driver->getTitle() + ": " +
                         loadError;
  if (reason.empty())
    reason = driver->start();
  if (reason.empty())
    opened[kind] = driver.release();
  return opened[kind];
}

std::string Driver::describe(int code, const std::string &action) const {
  const char *name = nullptr, *explanation = "";
  if (isHip)
    name = hip.errorName(code);
  else if (cuda.errorName(code, &name) != 0)
    name = nullptr;
  if (isSimulated())
    simulator.explain(&explanation);
  return action +
         " failed: " + (name ? name : "error " + std::to_string(code)) +
         (*explanation ? ": " : "") + explanation;
}

bool Driver::check(int code, const char *function, const char *link,
                   const char *subject) const {
  if (code == 0)
    return true;
  // Of two failures, the first counts.
  checkForFault(code);
  return fail(PaneUnavailable,
              describe(code, std::string(function) + link + subject));
}

void Driver::checkForFault(int code) const {
  if (const char *fault = nullptr;
      code != 0 && isSimulated() && simulator.explain(&fault))
    paneFail(PaneCheckFailed, fault);
}

void Driver::forgetError() const {
  if (isHip)
    hip.clearError();
}
