// The default check of a result: two arrays match if both can be right.

#include "Driver/ResultChecker.h"
#include "Compilation.h"
#include "Interpreter/Bounds.h"
#include "Support/Error.h"

#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

/// Half of what a transcendental function is allowed. Targets seldom differ by
/// more unless a sum cancels, so most checks need no interpreter.
static constexpr uint64_t closeUlps = 4;

ResultChecker::ResultChecker(std::shared_ptr<Compilation> imported,
                             size_t numResults, ArrayRef<Array> arguments)
    : compilation(std::move(imported)), originals(arguments) {
  // Nothing is known of the rounding in kernels, so they must match exactly.
  if (auto entry = llvm::expectedToOptional(compilation->getReference()))
    freedoms = findFreedoms(*entry);
  freedoms.resize(numResults, Freedom::None);
  for (const Array &argument : arguments)
    this->arguments.push_back(argument.data());
}

ResultChecker::~ResultChecker() = default;

Error ResultChecker::keepArgument(unsigned index) {
  if (llvm::count(freedoms, Freedom::None) == std::ssize(freedoms))
    return Error::success();
  const Array &original = originals[index];
  Expected<Array> copy = Array::allocate(original.getType());
  if (!copy)
    return copy.takeError();
  std::memcpy(copy->data(), original.data(), original.getType().getBytes());
  arguments[index] = copies.emplace_back(std::move(*copy)).data();
  return Error::success();
}

Expected<std::optional<std::string>>
ResultChecker::compare(size_t index, const Array &actual,
                       const Array &expected) {
  Tolerance tolerance;
  // A step of a narrower float is far more than a free op may err by.
  if (freedoms[index] == Freedom::AllElements &&
      actual.getElement().getPartBytes() >= 4)
    tolerance = {.maxUlps = closeUlps, .zerosAreEqual = true};
  std::optional<std::string> difference =
      findDifference(actual, expected, tolerance);
  if (!difference || freedoms[index] == Freedom::None)
    return difference;
  if (bounds.empty()) {
    auto found =
        findBounds(llvm::cantFail(compilation->getReference()), arguments);
    if (failed(found)) {
      Failure why = Failure::from(compilation->takeFailure());
      return llvm::make_error<Failure>(
          why.status,
          why.message + "\nnote: the default tolerance needs the interpreter; "
                        "--rtol and --atol do not",
          why.isDiagnostic);
    }
    bounds = std::move(*found);
  }
  return findDifference(actual, expected, tolerance, bounds[index].get());
}
