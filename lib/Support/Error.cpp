// Errors that carry the status which a tool exits with.

#include "Support/Error.h"
#include "mlir/Support/LLVM.h"

using namespace mlir;
using llvm::Error;

char pane::Failure::ID;

pane::Failure pane::Failure::from(Error error) {
  Failure result(PaneBadInput, "");
  llvm::handleAllErrors(
      std::move(error), [&](const Failure &failure) { result = failure; },
      [&](const llvm::ErrorInfoBase &other) {
        result.message = other.message();
      });
  return result;
}

Error pane::makeFailure(PaneStatus status, const Twine &message) {
  return llvm::make_error<Failure>(status, message.str());
}

Error pane::badInput(const Twine &message) {
  return makeFailure(PaneBadInput, message);
}

Error pane::about(const Twine &subject, Error error) {
  Failure failure = Failure::from(std::move(error));
  return makeFailure(failure.status, subject + " " + failure.message);
}

Error pane::checkCall(int32_t status) {
  if (status == PaneSuccess)
    return Error::success();
  return makeFailure(static_cast<PaneStatus>(status), paneLastError());
}

LogicalResult pane::emitFailure(Location location, Error error) {
  Failure failure = Failure::from(std::move(error));
  InFlightDiagnostic diagnostic = emitError(location, failure.message);
  diagnostic.getUnderlyingDiagnostic()->getMetadata().emplace_back(
      static_cast<int64_t>(failure.status));
  return diagnostic;
}

PaneStatus pane::getStatus(Diagnostic &diagnostic) {
  ArrayRef<DiagnosticArgument> metadata = diagnostic.getMetadata();
  return metadata.empty() ? PaneBadInput
                          : static_cast<PaneStatus>(metadata[0].getAsInteger());
}

int pane::report(Error error) {
  if (!error)
    return PaneSuccess;
  Failure failure = Failure::from(std::move(error));
  llvm::errs() << (failure.isDiagnostic ? "" : "error: ") << failure.message
               << "\n";
  return failure.status;
}

std::string pane::countOf(int64_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}
