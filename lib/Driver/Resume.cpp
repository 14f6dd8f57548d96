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
    auto scatter = dyn_cast<sched::ScatterOp>(op);
    if (isa_and_present<PaneDialect>(op->getDialect()) ||
        (scatter && !scatter.getTile()) || (window && !window.getSchedule()))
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
  return getStaticBytes(shaped);
}

static bool holdsTensor(Type buffer, Type type) {
  auto memory = dyn_cast<MemRefType>(buffer);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!memory || !tensor)
    return false;
  if (!tensor.hasStaticShape())
    return memory.getRank() == 1 && !memory.hasStaticShape();
  return countBytes(buffer) && countBytes(buffer) == countBytes(tensor);
}

static int64_t countExtents(TypeRange types) {
  int64_t count = 0;
  for (Type type : types)
    count += cast<ShapedType>(type).getNumDynamicDims();
  return count;
}

/// Whether `entry` names a function from `extents` to `sizes` numbers.
static bool hasShapeFunction(func::FuncOp entry, int64_t extents,
                             int64_t sizes) {
  auto name = entry->getAttrOfType<FlatSymbolRefAttr>(kernel::attrs::shapes);
  auto function =
      name ? SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(entry, name)
           : nullptr;
  Builder b(entry);
  SmallVector<Type> parameters(extents, b.getIndexType());
  parameters.push_back(MemRefType::get({sizes}, b.getI64Type()));
  return function && !function.isExternal() &&
         function.getFunctionType() == b.getFunctionType(parameters, {});
}

FailureOr<FunctionType> pane::readKernelSignature(func::FuncOp entry) {
  auto type = cast<FunctionType>(
      entry->getAttrOfType<TypeAttr>(kernel::attrs::signature).getValue());
  auto refuse = [&](StringRef rule) {
    return emitError(entry.getLoc())
           << "@" << entry.getName() << " must " << rule << " of its "
           << kernel::attrs::signature
           << ", as pane-compile --emit=kernel writes it";
  };
  SmallVector<Type> tensors(type.getInputs());
  llvm::append_range(tensors, type.getResults());
  ArrayRef<Type> parameters = entry.getArgumentTypes();
  int64_t sized = llvm::count_if(tensors, [](Type each) {
    auto tensor = dyn_cast<RankedTensorType>(each);
    return tensor && !tensor.hasStaticShape();
  });
  if (entry.getNumResults() != 0 ||
      !llvm::equal(sized ? parameters.take_front(tensors.size()) : parameters,
                   tensors, holdsTensor))
    return refuse(
        "take one buffer of the right size for each argument and result");
  int64_t extents = countExtents(type.getInputs());
  ArrayRef<Type> sizes = parameters.drop_front(tensors.size());
  if (std::ssize(sizes) != extents + sized ||
      !llvm::all_of(sizes, llvm::IsaPred<IndexType>))
    return refuse("take an index for each ? of an argument, and then for each "
                  "tensor with a ?");
  if (sized ? !hasShapeFunction(entry, extents,
                                countExtents(type.getResults()) + sized)
            : entry->hasAttr(kernel::attrs::shapes))
    return refuse("have a kernel.shapes only for a ?, and one that fits those");
  return type;
}
