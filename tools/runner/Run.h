// The flags of pane-runner, and the run that they describe.

#ifndef PANE_TOOLS_RUNNER_RUN_H
#define PANE_TOOLS_RUNNER_RUN_H

#include "Flags.h"
#include "Runtime/GuardPages.h"

namespace mlir::pane {

struct RunnerFlags : CommonFlags {
  cl::opt<bool> listTargets{"list-targets",
                            cl::desc("Says which targets can run here")};
  cl::opt<int> threads{"threads", cl::value_desc("count"),
                       cl::desc("CPU threads (default: all cores)")};
  cl::list<std::string> inputs{
      "input", cl::value_desc("array"),
      cl::desc("One for each argument: @x.npy, 2x2xf32=1,2,3,4 or 4xi8=7")};
  cl::opt<std::string> randomInputs{
      "random-inputs", cl::ValueOptional, cl::value_desc("seed"),
      cl::desc("Fills the arguments that were not given")};
  cl::opt<bool> keepDynamic{
      "keep-dynamic",
      cl::desc(
          "Compiles for every extent, and does not fix ? from the inputs")};
  cl::list<std::string> outputs{
      "output", cl::value_desc("@y.npy"),
      cl::desc("One for each result; without it, results are printed")};
  cl::list<std::string> expected{
      "expected-output", cl::value_desc("array"),
      cl::desc("One for each result, in the forms of --input")};
  cl::opt<bool> compare{"compare",
                        cl::desc("Checks the results against the interpreter")};
  cl::opt<double> rtol{"rtol", cl::desc("Relative tolerance of both checks")};
  cl::opt<double> atol{"atol", cl::desc("Absolute tolerance of both checks")};
  cl::opt<bool> benchmark{"benchmark",
                          cl::desc("Warms up, then times whole calls")};
  cl::opt<bool> stats{
      "stats", cl::desc("On a simulator, counts launches and memory traffic")};
  cl::opt<uint64_t> threadOrder{
      "thread-order", cl::init(1), cl::value_desc("seed"),
      cl::desc("How a simulator shuffles threads; 0 runs them in order")};
  cl::opt<PaneGuardPages, false, ChoiceParser<PaneGuardPages>> guardPages{
      "guard-pages", cl::init(PaneGuardNone),
      cl::desc("On a CPU, puts every buffer against an inaccessible page"),
      cl::values(clEnumValN(PaneGuardBefore, "before", "at its start"),
                 clEnumValN(PaneGuardAfter, "after", "at its end"))};
  cl::opt<bool> json{"json",
                     cl::desc("Prints one object of figures, and no results")};
};

llvm::Error runProgram(const RunnerFlags &flags);

} // namespace mlir::pane

#endif // PANE_TOOLS_RUNNER_RUN_H
