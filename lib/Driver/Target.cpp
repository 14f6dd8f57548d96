// The places where a program can run.

#include "Driver/Target.h"
#include "Driver/Error.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

ArrayRef<Target> Target::getAll() {
  static const Target targets[] = {
      {"cpu", "vector code on all cores"},
      {"cuda", "an NVIDIA GPU", Vendor::NVIDIA, PaneDeviceCuda},
      {"rocm", "an AMD GPU", Vendor::AMD, PaneDeviceRocm},
      {"cuda-sim", "NVVM kernels, simulated on the CPU", Vendor::NVIDIA,
       PaneDeviceCudaSim},
      {"rocm-sim", "ROCDL kernels, simulated on the CPU", Vendor::AMD,
       PaneDeviceRocmSim},
      {"interpreter", "the reference semantics, slowly"},
  };
  return targets;
}

Expected<const Target *> Target::find(StringRef name, StringRef chip) {
  if (name == "auto" && chip.starts_with("sm_"))
    return find("cuda");
  if (name == "auto" && chip.starts_with("gfx"))
    return find("rocm");
  if (name == "auto") {
    for (const Target &target : getAll())
      if (chip.empty() && target.device && !target.isSimulator() &&
          !paneDeviceProbe(*target.device))
        return &target;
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

Expected<Chip> Target::findChip(StringRef chip) const {
  Expected<Chip> named = lookupChip(vendor, chip);
  if (!named || !device)
    return named;
  if (Error error = probe())
    return about("target " + name + " cannot run here:", std::move(error));
  if (!chip.empty())
    return named;
  paneBeginCall();
  std::string own = paneDeviceSelect(*device) ? paneDeviceChip() : "";
  if (Error error = checkCall(paneEndCall()))
    return error;
  Expected<Chip> found = lookupChip(vendor, own);
  if (!found)
    return makeFailure(PaneUnavailable, toString(found.takeError()));
  return found;
}
