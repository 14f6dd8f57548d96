// The checks of a run's results: the program's own, --expected-output and
// --compare.

#include "Checks.h"
#include "Arrays.h"
#include "Driver/ArrayText.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::pane;
using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

Error Checks::readExpected() {
  for (auto [index, text] : llvm::enumerate(flags.expected)) {
    const ArrayType &type = types.results[index];
    std::string subject = describeArray("expected output", index, text);
    Expected<Array> array = readArray(text, type.element);
    if (!array)
      return about(subject, array.takeError());
    if (array->getType() != type)
      return badInput(subject + " is " + array->getType().str() + ", but " +
                      program.getName() + " gives " + type.str());
    expected.push_back(std::move(*array));
  }
  return Error::success();
}

bool Checks::needsChecker() const {
  return (flags.compare || !expected.empty()) &&
         !flags.rtol.getNumOccurrences() && !flags.atol.getNumOccurrences();
}

Error Checks::importReference() {
  if (!flags.compare && !needsChecker())
    return Error::success();
  if (program.getSignature().isStatic()) {
    referenceProgram = program;
    return Error::success();
  }
  if (Error error =
          program.importReference(types.arguments).moveInto(referenceProgram))
    return error;
  // Kernels keep their `?`.
  for (auto [index, own, fixed] :
       llvm::enumerate(types.results, referenceProgram.getSignature().results))
    if (!fixed.accepts(own))
      return makeFailure(PaneCheckFailed,
                         "result " + Twine(index) + " is " + own.str() +
                             ", but the interpreter gives " + fixed.str());
  return Error::success();
}

Error Checks::prepareChecker(const Executable &executable,
                             ArrayRef<Array> inputs) {
  if (!needsChecker())
    return Error::success();
  auto compilation = referenceProgram.getCompilation();
  if (!compilation)
    return compilation.takeError();
  checker.emplace(*compilation, types.results.size(), inputs);
  for (size_t i = 0; i < program.getSignature().results.size(); ++i)
    if (std::optional<unsigned> donor = executable.getAlias(i))
      if (Error error = checker->keepArgument(*donor))
        return about("input " + Twine(*donor), std::move(error));
  return Error::success();
}

Error Checks::interpret(ArrayRef<Array> inputs) {
  if (!flags.compare)
    return Error::success();
  Expected<Executable> interpreter = Executable::compile(
      referenceProgram,
      {.target = llvm::cantFail(Target::find("interpreter"))});
  if (!interpreter)
    return interpreter.takeError();
  Invocation call(*interpreter);
  // The reference has its shapes fixed, and so takes no extents.
  return callInto(call, {.results = types.results}, inputs, reference);
}

Error Checks::prepare(const Executable &executable, ArrayRef<Array> inputs) {
  if (Error error = importReference())
    return error;
  if (Error error = prepareChecker(executable, inputs))
    return error;
  return interpret(inputs);
}

Error Checks::compare(ArrayRef<Array> results, ArrayRef<Array> arrays,
                      StringRef source) {
  if (arrays.empty())
    return Error::success();
  for (size_t i = 0; i < program.getNumOwnResults(); ++i) {
    std::optional<std::string> difference;
    if (!checker)
      difference =
          findDifference(results[i], arrays[i],
                         {.relative = flags.rtol,
                          .absolute = flags.atol,
                          .zerosAreEqual = flags.rtol > 0 || flags.atol > 0});
    else if (Error error = checker->compare(i, results[i], arrays[i])
                               .moveInto(difference))
      return error;
    if (difference)
      failures.push_back(llvm::formatv(
          "error: result {0} does not match {1}: {2}", i, source, *difference));
  }
  return Error::success();
}

Error Checks::check(ArrayRef<Array> results) {
  for (const Check &check : program.getChecks())
    if (auto difference = findDifference(
            results[check.result], results[check.result + 1], check.tolerance))
      failures.push_back(check.location + "error: " + check.name +
                         " failed: " + *difference);
  if (Error error = compare(results, expected, "the expected output"))
    return error;
  return compare(results, reference, "the interpreter");
}

void Checks::spareEvidence(OutputFiles &files) {
  if (havePassed())
    return;
  for (StringRef text :
       llvm::concat<const std::string>(flags.inputs, flags.expected))
    if (text.consume_front("@") && files.spare(text))
      failures.push_back(llvm::formatv(
          "note: {0} is left as it was, since the failed check has read it",
          text == "-" ? "standard input" : text));
}

Error Checks::getVerdict() const {
  if (havePassed())
    return Error::success();
  return llvm::make_error<Failure>(PaneCheckFailed, llvm::join(failures, "\n"),
                                   /*isDiagnostic=*/true);
}
