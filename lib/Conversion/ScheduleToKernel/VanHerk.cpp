// One block of van Herk's method.

#include "VanHerk.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::pane;

void VanHerkBlock::build(function_ref<Values(Index)> locate, Index count,
                         const Writer &write) const {
  auto keep = [&](Index j, Values suffix) {
    Value isNeeded = getConstantIntValue(Value(count)) == length
                         ? buildAll(b, {})
                         : j.isBelow(count);
    buildIf(b, isNeeded, [&] { scratch.store(suffixes, locate(j), suffix); });
    return suffix;
  };
  Index last(b, length - 1);
  buildFor(b, Index(b, 1), Index(b, length), keep(last, source(locate(last))),
           [&](Index k, ValueRange suffix) {
             Index j = last - k;
             return keep(j, chain.combine(b, source(locate(j)), suffix));
           });

  auto join = [&](Index j, Values prefix) {
    Values start = locate(j);
    write(start, chain.combine(b, scratch.getReader(suffixes)(start), prefix));
    return prefix;
  };
  Index first(b, 0);
  Values before = chain.hasConstants()
                      ? join(first, source(locate(first + length)))
                      : chain.identity;
  buildFor(b, first + chain.hasConstants(), count, before,
           [&](Index j, ValueRange prefix) {
             return join(j,
                         chain.combine(b, prefix, source(locate(j + length))));
           });
}
