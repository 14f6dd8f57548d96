// The descriptions of CPUs and GPUs.

#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::sched;

TargetAttr TargetAttr::getCpu(MLIRContext *context, StringRef chip,
                              int64_t vectorBytes, TypeRange native,
                              StringRef arch) {
  // The sizes of the caches leave room for what streams through them, on the
  // smallest cores in use. A schedule does not depend on the number of cores,
  // since the bracketing of a float sum must not.
  return get(context, chip, vectorBytes, /*warp_size=*/1, /*tile_threads=*/1,
             /*workers=*/2, /*line_bytes=*/64, /*cache_bytes=*/28 << 10,
             /*scratch_bytes=*/256 << 10, /*max_scratch_bytes=*/64 << 20,
             Builder(context).getTypeArrayAttr(native), arch);
}

TargetAttr TargetAttr::getGpu(MLIRContext *context, StringRef chip,
                              int64_t warpSize, TypeRange native) {
  // The most static shared memory that every supported GPU gives a block.
  constexpr int64_t sharedBytes = 48 << 10;
  return get(context, chip, /*vector_bytes=*/16, warpSize, /*tile_threads=*/256,
             /*workers=*/64, /*line_bytes=*/32, /*cache_bytes=*/0, sharedBytes,
             sharedBytes, Builder(context).getTypeArrayAttr(native),
             /*arch=*/"");
}

bool TargetAttr::paysToStage(double reuse) const {
  // In accesses to scratch. Without a cache, a load from memory counts as two.
  double load = hasCache() ? 1 : 2, store = 1;
  return load + store + reuse <= reuse * load;
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef, int64_t vectorBytes,
                                 int64_t warpSize, int64_t tileThreads,
                                 int64_t workers, int64_t lineBytes,
                                 int64_t cacheBytes, int64_t scratchBytes,
                                 int64_t maxScratchBytes, ArrayAttr native,
                                 StringRef arch) {
  for (auto [name, value, least, most] :
       {std::tuple{"vector_bytes", vectorBytes, 16, 256},
        {"warp_size", warpSize, 1, 64},
        {"tile_threads", tileThreads, static_cast<int>(warpSize), 1024},
        {"workers", workers, 1, 1 << 20},
        {"line_bytes", lineBytes, 16, 256}})
    if (value < least || value > most || !llvm::isPowerOf2_64(value))
      return emitError() << name << " is " << value
                         << ", but must be a power of two from " << least
                         << " to " << most;
  if (cacheBytes < 0 || scratchBytes < 1 || maxScratchBytes < scratchBytes ||
      maxScratchBytes > int64_t{1} << 40)
    return emitError() << "needs 0 <= cache_bytes and 1 <= scratch_bytes <= "
                          "max_scratch_bytes <= 2^40";
  if (!llvm::all_of(native, llvm::IsaPred<TypeAttr>))
    return emitError() << "native must list types";
  if (!arch.empty() && arch != "x86_64" && arch != "aarch64")
    return emitError() << "arch is \"" << arch
                       << "\", but must be x86_64 or aarch64";
  return success();
}

TargetAttr sched::getTarget(Operation *op, bool orElseGpu) {
  MLIRContext *context = op->getContext();
  for (; op; op = op->getParentOp())
    if (auto target = op->getAttrOfType<TargetAttr>(attrs::target))
      return target;
  return orElseGpu ? TargetAttr::getGpu(context) : TargetAttr::getCpu(context);
}
