// The checks of a run's results: the program's own, --expected-output and
// --compare.

#ifndef PANE_TOOLS_RUNNER_CHECKS_H
#define PANE_TOOLS_RUNNER_CHECKS_H

#include "Driver/Executable.h"
#include "Driver/OutputFiles.h"
#include "Driver/ResultChecker.h"
#include "Run.h"

namespace mlir::pane {

/// A result that is wrong does not end the run; only `getVerdict` fails for it.
class Checks {
public:
  /// The run fills these in before it calls any method.
  Checks(const RunnerFlags &flags, const Program &program,
         const CallTypes &types)
      : flags(flags), program(program), types(types) {}

  llvm::Error readExpected();
  /// Comes before the call, which may overwrite a donated input. `inputs` must
  /// outlive the checks.
  llvm::Error prepare(const Executable &executable,
                      llvm::ArrayRef<Array> inputs);
  llvm::Error check(llvm::ArrayRef<Array> results);

  bool havePassed() const { return failures.empty(); }
  /// Drops the outputs that would replace a file which a failed check has read.
  /// Otherwise the same command would not fail in the same way again.
  void spareEvidence(OutputFiles &files);
  llvm::Error getVerdict() const;

private:
  bool needsChecker() const;
  llvm::Error importReference();
  llvm::Error prepareChecker(const Executable &executable,
                             llvm::ArrayRef<Array> inputs);
  llvm::Error interpret(llvm::ArrayRef<Array> inputs);
  llvm::Error compare(llvm::ArrayRef<Array> results,
                      llvm::ArrayRef<Array> arrays, llvm::StringRef source);

  const RunnerFlags &flags;
  const Program &program;
  const CallTypes &types;
  /// What the interpreter runs.
  Program referenceProgram;
  std::vector<Array> expected, reference;
  /// Only for a check with the default tolerance.
  std::optional<ResultChecker> checker;
  std::vector<std::string> failures;
};

} // namespace mlir::pane

#endif // PANE_TOOLS_RUNNER_CHECKS_H
