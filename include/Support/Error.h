// Errors that carry the status which a tool exits with.

#ifndef PANE_SUPPORT_ERROR_H
#define PANE_SUPPORT_ERROR_H

#include "Runtime/Runtime.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace mlir::pane {

class Failure : public llvm::ErrorInfo<Failure> {
public:
  Failure(PaneStatus status, std::string message, bool isDiagnostic = false)
      : status(status), message(std::move(message)),
        isDiagnostic(isDiagnostic) {}

  /// Any other kind of error counts as bad input.
  static Failure from(llvm::Error error);

  void log(llvm::raw_ostream &out) const override { out << message; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  PaneStatus status;
  std::string message;
  /// Whether the message already starts with a location and "error:".
  bool isDiagnostic;
  static char ID; // NOLINT(readability-identifier-naming): LLVM's name.
};

llvm::Error makeFailure(PaneStatus status, const llvm::Twine &message);
llvm::Error badInput(const llvm::Twine &message);

/// Puts "`subject` " before the message.
llvm::Error about(const llvm::Twine &subject, llvm::Error error);

/// The failure that the runtime recorded, given the status of the call.
llvm::Error checkCall(int32_t status);

/// Reports `error` as a diagnostic, from which `getStatus` reads its status.
LogicalResult emitFailure(Location location, llvm::Error error);
PaneStatus getStatus(Diagnostic &diagnostic);

/// Prints an error, if there is one, and gives the exit code.
int report(llvm::Error error);

/// "1 input", "2 inputs".
std::string countOf(int64_t count, llvm::StringRef noun);

} // namespace mlir::pane

#endif // PANE_SUPPORT_ERROR_H
