// The geometry of a window along one axis.

#include "Utils/Window.h"

#include <initializer_list>

using namespace mlir::pane;

std::optional<int64_t> WindowAxis::getResultSize(int64_t inputSize) const {
  using Wide = __int128;
  constexpr Wide limit = Wide{1} << 60;
  Wide dilated = inputSize == 0 ? 0 : Wide{inputSize - 1} * baseDilation + 1;
  Wide span = Wide{size - 1} * windowDilation + 1;
  for (Wide length : {dilated, span, Wide{low}, Wide{high}, Wide{stride},
                      Wide{baseDilation}, Wide{windowDilation}})
    if (length > limit || length < -limit)
      return std::nullopt;
  Wide padded = low + dilated + high;
  return padded < span ? 0 : static_cast<int64_t>((padded - span) / stride + 1);
}
