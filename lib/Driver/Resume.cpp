// Programs that pane-compile wrote at a later form, and that go on from there.

#include "Resume.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Support/Error.h"
#include "Utils/Builders.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::pane;

std::optional<Resumption> pane::findResumption(func::FuncOp entry) {
  auto module = entry->getParentOfType<ModuleOp>();
  Resumption resumption{Form::Scheduled, "", std::nullopt};
  if (auto target =
          module->getAttrOfType<sched::TargetAttr>(sched::attrs::target))
    resumption = {Form::Scheduled, target.getChip().str(),
                  target.lanesCanDiverge()};
  if (entry->hasAttr(kernel::attrs::signature)) {
    auto chip = module->getAttrOfType<StringAttr>(sched::attrs::chip);
    if (!module.getOps<gpu::GPUModuleOp>().empty())
      return Resumption{Form::Gpu, chip ? chip.str() : "", true};
    resumption.form = Form::Kernel;
    return resumption;
  }
  if (!resumption.isForGpu && !holds<sched::WindowOp>(module))
    return std::nullopt;
  module.walk([&](Operation *op) {
    auto window = dyn_cast<sched::WindowOp>(op);
    if (isa_and_present<PaneDialect>(op->getDialect()) ||
        (window && !window.getSchedule()))
      resumption.form = Form::Core;
  });
  return resumption;
}

llvm::Expected<std::string> Resumption::chooseChip(Vendor vendor,
                                                   StringRef asked) const {
  bool fits = chip.empty() ? !isForGpu || *isForGpu == (vendor != Vendor::CPU)
                           : getVendorOf(chip) == vendor &&
                                 (asked.empty() || asked == chip);
  if (fits)
    return chip.empty() ? asked.str() : chip;
  StringRef own = !chip.empty() ? StringRef(chip)
                  : *isForGpu   ? "a GPU"
                                : "a CPU";
  return badInput("the program was lowered for " +
                  (own == "native" ? "this CPU" : own) +
                  "; for another target or chip, start from its source");
}

static std::optional<int64_t> countBytes(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasStaticShape() ||
      !isElementType(shaped.getElementType()))
    return std::nullopt;
  return shaped.getNumElements() * getElementBytes(shaped.getElementType());
}

FailureOr<FunctionType> pane::readKernelSignature(func::FuncOp entry) {
  auto type = cast<FunctionType>(
      entry->getAttrOfType<TypeAttr>(kernel::attrs::signature).getValue());
  auto holdsTensor = [](Type buffer, Type tensor) {
    return isa<MemRefType>(buffer) && isa<RankedTensorType>(tensor) &&
           countBytes(buffer) && countBytes(buffer) == countBytes(tensor);
  };
  SmallVector<Type> tensors(type.getInputs());
  llvm::append_range(tensors, type.getResults());
  if (entry.getNumResults() == 0 &&
      llvm::equal(entry.getArgumentTypes(), tensors, holdsTensor))
    return type;
  return emitError(entry.getLoc())
         << "@" << entry.getName() << " must take one buffer of the right size "
         << "for each argument and result of its " << kernel::attrs::signature
         << ", as pane-compile --emit=kernel writes it";
}
