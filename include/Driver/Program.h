// A program that has been read, on its way to the core form.

#ifndef PANE_DRIVER_PROGRAM_H
#define PANE_DRIVER_PROGRAM_H

#include "Driver/Array.h"
#include "Driver/Compare.h"

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace mlir::pane {

class CacheEntry;
class Compilation;

struct LoadOptions {
  /// Empty for `main`, or the only public function.
  std::string entry;
  /// Runs the verifier after every pass.
  bool verifyEach = false;
  /// Shows optimisation remarks on standard error, beside warnings.
  bool remarks = false;
  /// Turns `check.expect_*` calls into results that the caller compares.
  /// Otherwise a failed one ends the call, with a shorter report.
  bool liftChecks = false;
  /// Lets `load`, `import` and `Executable::compile` use the disk cache that
  /// PANE_CACHE names. If all three find their results there, the text is never
  /// parsed. `verifyEach` and `remarks` turn it off.
  bool useCache = true;
};

/// A scalar appears here as a rank-0 array.
struct Signature {
  std::vector<ArrayType> arguments;
  std::vector<ArrayType> results;
  /// For each result, the donated argument that it succeeds.
  std::vector<std::optional<unsigned>> donors;

  bool isStatic() const;
};

/// A check that compares the result at `result` with the one after it.
struct Check {
  unsigned result;
  /// What a diagnostic starts with.
  std::string location;
  std::string name;
  Tolerance tolerance;
};

class Program {
public:
  /// Reads MLIR or HLO text, and keeps the entry function and what it calls.
  /// The path "-" is standard input.
  static llvm::Expected<Program> load(llvm::StringRef path,
                                      const LoadOptions &options);
  static llvm::Expected<Program> load(std::unique_ptr<llvm::MemoryBuffer> text,
                                      const LoadOptions &options);

  /// Such as "@main".
  const std::string &getName() const { return name; }
  const Signature &getSignature() const { return signature; }
  /// The chip that the text was lowered for, if it names one.
  llvm::StringRef getChip() const;

  /// Fails, naming both types, unless `actual` suits the argument at `index`.
  /// The message continues a sentence about the array.
  llvm::Error checkArgument(unsigned index, const ArrayType &actual) const;

  /// Parses and checks a type such as "2x3xf32" for each argument.
  llvm::Expected<std::vector<ArrayType>>
  parseArgumentTypes(llvm::ArrayRef<std::string> texts) const;

  /// Converts to the core form. Everything below needs this first, and once.
  ///
  /// The arguments get the types `arguments`. Any `?` in those is kept, and the
  /// code then suits every extent; `import(getSignature().arguments)` keeps
  /// all. So does a program that came with its schedules or as kernels.
  llvm::Error import(llvm::ArrayRef<ArrayType> arguments);

  /// The same text imported anew for static `arguments`, without any schedules.
  /// The interpreter takes no `?`, so this is what it runs.
  llvm::Expected<Program>
  importReference(llvm::ArrayRef<ArrayType> arguments) const;

  /// The checks' results follow the program's own in the signature.
  llvm::ArrayRef<Check> getChecks() const { return checks; }
  size_t getNumOwnResults() const {
    return signature.results.size() - 2 * checks.size();
  }

  /// Does any parsing and importing that the cache has let wait.
  llvm::Expected<std::shared_ptr<Compilation>> getCompilation() const;
  /// Null unless what is compiled from this program may be cached.
  const CacheEntry *getCacheEntry() const { return cacheEntry.get(); }

private:
  llvm::Error parse();
  llvm::Error convert(llvm::ArrayRef<ArrayType> arguments);
  llvm::Error recallOr(llvm::function_ref<llvm::Error()> work);

  std::shared_ptr<const llvm::MemoryBuffer> text;
  LoadOptions options;
  /// What `import` was given.
  std::optional<std::vector<ArrayType>> importedFor;
  std::shared_ptr<const CacheEntry> cacheEntry;
  /// Null as long as the cache has had every answer.
  mutable std::shared_ptr<Compilation> compilation;
  std::string name;
  Signature signature;
  std::vector<Check> checks;
};

} // namespace mlir::pane

#endif // PANE_DRIVER_PROGRAM_H
