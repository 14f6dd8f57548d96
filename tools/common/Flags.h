// The flags that pane-runner and pane-compile share.

#ifndef PANE_TOOLS_COMMON_FLAGS_H
#define PANE_TOOLS_COMMON_FLAGS_H

#include "Driver/Program.h"
#include "Driver/Target.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::pane {

namespace cl = llvm::cl;

/// Removes LLVM's own flags, whose names clash with ours. As a first base, it
/// acts before any flag of a tool is made.
struct WithoutLlvmFlags {
  WithoutLlvmFlags();
};

/// LLVM's own parser for an enum does not say what it would take.
template <typename Enum> struct ChoiceParser : cl::parser<Enum> {
  using cl::parser<Enum>::parser;

  std::string listChoices() const {
    std::string text = "the choices are ";
    for (unsigned i = 0; i < this->getNumOptions(); ++i)
      text += (i ? ", " : "") + this->getOption(i).str();
    return text;
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): LLVM's way.
  bool parse(cl::Option &option, llvm::StringRef name, llvm::StringRef text,
             Enum &value) {
    if (this->findOption(text) == this->getNumOptions())
      return option.error("unknown value '" + text + "'; " + listChoices());
    return cl::parser<Enum>::parse(option, name, text, value);
  }
};

struct CommonFlags : WithoutLlvmFlags {
  cl::opt<std::string> program{cl::Positional, cl::desc("PROGRAM")};
  cl::opt<std::string> target{
      "target", cl::init("auto"), cl::value_desc("name"),
      cl::desc("auto, cpu, cuda, rocm, cuda-sim, rocm-sim or interpreter")};
  cl::opt<std::string> chip{
      "chip", cl::value_desc("name"),
      cl::desc("Such as x86-64-v3, neoverse-v1, sm_90 or gfx942")};
  cl::opt<std::string> entry{
      "entry", cl::value_desc("name"),
      cl::desc("The function (default: main, or the only public one)")};
  cl::opt<std::string> windowMethod{
      "window-method", cl::value_desc("method"),
      cl::desc("Overrides the cost model's method for windows")};
  cl::opt<bool> remarks{"remarks", cl::desc("Shows what the optimiser chose")};
  cl::opt<bool> verifyEach{"verify-each",
                           cl::desc("Verifies the IR after every pass")};

  /// Gives false after a message. --help and --version exit.
  bool parse(int argc, char **argv, llvm::StringRef overview);

  llvm::Expected<Program> loadProgram(bool liftChecks, bool useCache) const;
  /// Without --chip, "auto" follows the chip that a program names, if it does.
  llvm::Expected<CompileOptions>
  getCompileOptions(llvm::StringRef targetName,
                    llvm::StringRef programChip) const;
};

} // namespace mlir::pane

#endif // PANE_TOOLS_COMMON_FLAGS_H
