// Creating and placing the buffers of the kernel form.

#include "Buffers.h"
#include "Analysis/Aliasing.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Utils/MergeEqualOps.h"
#include "Utils/Types.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::pane;

MemRefType pane::getBufferType(Type type) {
  auto shaped = cast<ShapedType>(type);
  return MemRefType::get(shaped.hasStaticShape() ? shaped.getNumElements()
                                                 : ShapedType::kDynamic,
                         getStorageType(shaped.getElementType()));
}

Value pane::allocateLike(ImplicitLocOpBuilder &b, Value buffer) {
  return kernel::buildAlloc(b, kernel::buildSize(b, buffer),
                            getElementTypeOrSelf(buffer));
}

/// Whether `kernel` is a map that stores each element of `source` once it has
/// read that element of `place`, and reads no other.
static bool replacesElements(Operation *kernel, Value source, Value place) {
  auto isInKernel = [&](Operation *user) { return kernel->isAncestor(user); };
  auto stores = llvm::filter_to_vector(source.getUsers(), isInKernel);
  auto store = dyn_cast<memref::StoreOp>(stores.front());
  if (!isa<kernel::LaunchOp>(kernel) || stores.size() != 1 || !store ||
      store->getParentOp() != kernel)
    return false;
  return llvm::all_of(llvm::make_filter_range(place.getUsers(), isInKernel),
                      [&](Operation *user) {
                        auto load = dyn_cast<memref::LoadOp>(user);
                        return load && load->getParentOp() == kernel &&
                               load->isBeforeInBlock(store) &&
                               areSameValues(load.getIndices(),
                                             store.getIndices());
                      });
}

/// Computes `source` in `place`, if that overwrites nothing that is needed.
static bool relocate(Value source, Value place, Block *block) {
  auto alloc = source.getDefiningOp<memref::AllocOp>();
  if (!alloc || alloc->getBlock() != block)
    return false;
  Operation *born = getLifetime(source, block).first;
  Operation *vacated = getLifetime(place, block).second;
  if (born && vacated && !vacated->isBeforeInBlock(born)) {
    if (vacated != born || !replacesElements(born, source, place))
      return false;
    cast<kernel::LaunchOp>(born).setRepeatable(false);
  }
  source.replaceAllUsesWith(place);
  alloc.erase();
  return true;
}

void pane::moveInto(ImplicitLocOpBuilder &b, ValueRange sourceRange,
                    ValueRange places) {
  Values sources = sourceRange;
  DenseSet<Value> changing;
  for (auto [source, place] : llvm::zip_equal(sources, places))
    if (source != place)
      changing.insert(place);
  // A source that is another value's place is saved before that is overwritten.
  for (auto [source, place] : llvm::zip_equal(sources, places)) {
    if (!changing.contains(source))
      continue;
    Value saved = allocateLike(b, place);
    kernel::buildCopy(b, source, saved);
    source = saved;
  }
  DenseMap<Value, Value> relocated;
  for (auto [original, place] : llvm::zip_equal(sources, places)) {
    Value source = relocated.lookup_or(original, original);
    if (source == place)
      continue;
    if (relocate(source, place, b.getInsertionBlock()))
      relocated[source] = place;
    else
      kernel::buildCopy(b, source, place);
  }
}
