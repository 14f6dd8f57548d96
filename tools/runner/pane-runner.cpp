// Compiles and runs a program.

#include "Run.h"
#include "Support/Error.h"
#include "Tool.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::pane;

static void listTargets() {
  for (const Target &target : Target::getAll()) {
    llvm::Error problem = target.probe();
    std::string detail = target.description.str();
    if (!problem && !target.isInterpreter()) {
      llvm::Expected<Chip> chip = target.findChip("");
      if (chip)
        detail = chip->name + ": " + detail;
      if (target.isSimulated() && !target.isSimulator())
        detail += ", simulated";
      problem = chip.takeError();
    }
    bool works = !problem;
    llvm::outs() << llvm::formatv(
        "{0,-12} {1,-4} {2}\n", target.name, works ? "yes" : "no",
        works ? detail : toString(std::move(problem)));
  }
}

int main(int argc, char **argv) {
  InitTool init(argc, argv);
  RunnerFlags flags;
  if (!flags.parse(argc, argv, "Runs a Pane, StableHLO or HLO program\n"))
    return PaneBadInput;
  if (!flags.listTargets)
    return report(runProgram(flags));
  listTargets();
  return PaneSuccess;
}
