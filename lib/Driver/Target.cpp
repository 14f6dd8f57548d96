// The places where a program can run.

#include "Driver/Target.h"
#include "Support/Error.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

ArrayRef<Target> Target::getAll() {
  static const Target targets[] = {
      {"cpu", "vector code on all cores"},
      {"cuda", "an NVIDIA GPU", Vendor::NVIDIA, PaneDeviceCuda},
      {"rocm", "an AMD GPU", Vendor::AMD, PaneDeviceRocm},
      {"cuda-sim", "PTX, on a simulated CUDA driver", Vendor::NVIDIA,
       PaneDeviceCudaSim},
      {"rocm-sim", "AMD kernels, on a simulated HIP runtime", Vendor::AMD,
       PaneDeviceRocmSim},
      {"interpreter", "the reference semantics, slowly"},
  };
  return targets;
}

Expected<const Target *> Target::find(StringRef name, StringRef chip) {
  if (name == "auto" && getVendorOf(chip) == Vendor::NVIDIA)
    return find("cuda");
  if (name == "auto" && getVendorOf(chip) == Vendor::AMD)
    return find("rocm");
  if (name == "auto") {
    for (const Target &target : getAll())
      if (chip.empty() && target.device && !target.isSimulator() &&
          !paneDeviceProbe(*target.device))
        return &target.orElseCpu();
    return find("cpu");
  }
  for (const Target &target : getAll())
    if (target.name == name)
      return &target;
  auto names =
      llvm::map_range(getAll(), [](const Target &each) { return each.name; });
  return badInput("unknown target '" + name + "'; the targets are auto, " +
                  llvm::join(names, ", "));
}

Error Target::probe() const {
  if (const char *reason = device ? paneDeviceProbe(*device) : nullptr)
    return makeFailure(PaneUnavailable, reason);
  return Error::success();
}

Expected<PaneDeviceInfo> Target::findDevice() const {
  paneBeginCall();
  paneDeviceEnter(*device);
  if (Error error = checkCall(paneEndCall()))
    return error;
  return paneDeviceInfo();
}

bool Target::isSimulated() const {
  if (isSimulator() || !device)
    return isSimulator();
  std::optional<PaneDeviceInfo> own = llvm::expectedToOptional(findDevice());
  return own && own->isSimulated;
}

const Target &Target::orElseCpu() const {
  Error problem = device ? findChip("").takeError() : Error::success();
  if (!problem)
    return *this;
  std::string reason = toString(std::move(problem));
  static std::once_flag once;
  std::call_once(once, [&] {
    llvm::errs() << "note: Pane runs on the CPU, as it cannot use this GPU: "
                 << reason << "\n";
  });
  return *llvm::cantFail(find("cpu"));
}

Expected<Chip> Target::findChip(StringRef chip) const {
  Expected<Chip> named = lookupChip(vendor, chip);
  if (!named || !device)
    return named;
  if (Error error = probe())
    return about("target " + name + " cannot run here:", std::move(error));
  if (!chip.empty() || isSimulator())
    return named;
  Expected<PaneDeviceInfo> own = findDevice();
  if (!own)
    return own.takeError();
  Expected<Chip> found = matchDevice(vendor, own->chip, own->driverVersion);
  if (!found)
    return makeFailure(PaneUnavailable, toString(found.takeError()));
  return found;
}
