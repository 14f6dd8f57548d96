// One block of van Herk's method.

#include "VanHerk.h"
#include "Utils/Carry.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::pane;

void VanHerkBlock::build(function_ref<Values(Index)> locate, Index count,
                         const Writer &write) const {
  Carry carry(b, chain.window->getRegion(0).front(), length);
  auto keep = [&](Index j, Values suffix) {
    Value isNeeded = getConstantIntValue(Value(count)) == length
                         ? buildAll(b, {})
                         : j.isBelow(count);
    buildIf(b, isNeeded, [&] {
      scratch.store(suffixes, locate(j), carry.getState(suffix));
    });
    return suffix;
  };
  Index last(b, length - 1);
  buildFor(b, Index(b, 1), Index(b, length),
           keep(last, carry.begin(source(locate(last)))),
           [&](Index k, ValueRange suffix) {
             Index j = last - k;
             return keep(j,
                         carry.advance(suffix, source(locate(j)),
                                       [&](ValueRange later, ValueRange next) {
                                         return chain.combine(b, next, later);
                                       }));
           });

  auto combine = [&](ValueRange x, ValueRange y) {
    return chain.combine(b, x, y);
  };
  auto join = [&](Index j, Values prefix) {
    Values start = locate(j);
    write(start,
          combine(scratch.getReader(suffixes)(start), carry.getState(prefix)));
    return prefix;
  };
  Index first(b, 0);
  Values before = chain.hasConstants()
                      ? join(first, carry.begin(source(locate(first + length))))
                      : carry.begin(chain.identity);
  buildFor(b, first + chain.hasConstants(), count, before,
           [&](Index j, ValueRange prefix) {
             return join(
                 j, carry.advance(prefix, source(locate(j + length)), combine));
           });
}
