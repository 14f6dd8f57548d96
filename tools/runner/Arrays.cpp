// What a run and its checks both do with arrays.

#include "Arrays.h"
#include "Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::pane;
using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

std::string mlir::pane::describeArray(StringRef role, size_t index,
                                      StringRef text) {
  constexpr size_t longest = 40;
  bool abridged = !text.consume_front("@") && text.size() > longest;
  return llvm::formatv("{0} {1} ({2}{3})", role, index,
                       abridged ? text.take_front(longest) : text,
                       abridged ? "..." : "");
}

Error mlir::pane::callInto(Invocation &call, const CallTypes &types,
                           ArrayRef<Array> inputs,
                           std::vector<Array> &results) {
  for (auto [index, type] : llvm::enumerate(types.results)) {
    Expected<Array> array = Array::allocate(type);
    if (!array)
      return about("result " + Twine(index), array.takeError());
    results.push_back(std::move(*array));
  }
  std::vector<Buffer> memory;
  for (const Array &array : llvm::concat<const Array>(inputs, results))
    memory.push_back({array.data()});
  if (Error error = call.bind(memory, types.extents))
    return error;
  if (Error error = call.run())
    return error;
  return call.fetch();
}
