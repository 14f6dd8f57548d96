// The steps of a run: read, compile, call, check and report.

#include "Run.h"
#include "Arrays.h"
#include "Checks.h"
#include "Driver/ArrayText.h"
#include "Driver/Npy.h"
#include "Driver/OutputFiles.h"
#include "Driver/RandomArray.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace mlir::pane;
using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace {

class Run {
public:
  explicit Run(const RunnerFlags &flags) : flags(flags) {}

  Error perform() {
    for (auto step :
         {&Run::checkFlags, &Run::load, &Run::chooseTarget, &Run::checkCounts,
          &Run::checkMemory, &Run::readInputs, &Run::import, &Run::findTypes,
          &Run::checkMemoryOfCall, &Run::readExpected, &Run::openOutputs,
          &Run::compile, &Run::prepareChecks, &Run::call, &Run::checkResults,
          &Run::writeResults, &Run::benchmark, &Run::finish})
      if (Error error = (this->*step)())
        return error;
    return Error::success();
  }

private:
  Error checkFlags();
  Error load();
  Error chooseTarget();
  Error checkCounts();
  Error checkMemory();
  Error readInputs();
  Error import();
  Error findTypes();
  Error checkMemoryOfCall();
  Error readExpected() { return checks.readExpected(); }
  Error openOutputs();
  Error compile();
  Error prepareChecks() { return checks.prepare(executable, inputs); }
  Error call();
  Error checkResults() { return checks.check(results); }
  Error writeResults();
  Error benchmark();
  Error finish();

  Expected<Array> readInput(unsigned index);
  Error checkFits(std::vector<ArrayType> arrays);
  /// Adds the time that `work` takes to the compile time.
  Error timeCompiling(llvm::function_ref<Error()> work);
  const Signature &getSignature() const { return program.getSignature(); }

  const RunnerFlags &flags;
  CompileOptions options;
  uint64_t seed = 0;
  Program program;
  CallTypes types;
  Executable executable;
  std::vector<Array> inputs, results;
  Invocation invocation{executable};
  Checks checks{flags, program, types};
  OutputFiles files{flags.program};
  bool isCompiled = false;
  double compileMs = 0;
  /// Names and numbers, for --json.
  std::vector<std::pair<StringRef, std::string>> figures;
};

} // namespace

Error Run::timeCompiling(llvm::function_ref<Error()> work) {
  auto start = std::chrono::steady_clock::now();
  Error error = work();
  compileMs += std::chrono::duration<double, std::milli>(
                   std::chrono::steady_clock::now() - start)
                   .count();
  return error;
}

Error Run::checkFlags() {
  constexpr int mostThreads = 1024;
  if (flags.threads < 0 || flags.threads > mostThreads)
    return badInput("--threads is " + Twine(flags.threads) +
                    ", but must be from 1 to " + Twine(mostThreads) +
                    ", or 0 for all cores");
  if (!(flags.rtol >= 0 && flags.atol >= 0))
    return badInput("--rtol and --atol must be 0 or more");
  if (!flags.randomInputs.empty() &&
      StringRef(flags.randomInputs).getAsInteger(10, seed))
    return badInput("the seed '" + flags.randomInputs +
                    "' of --random-inputs is not a whole number");
  return Error::success();
}

Error Run::chooseTarget() {
  if (Error error = flags.getCompileOptions(flags.target, program.getChip())
                        .moveInto(options))
    return error;
  if (flags.stats && !options.target->isSimulated())
    return badInput("--stats needs the target cuda-sim or rocm-sim, not " +
                    options.target->name);
  options.separateTemporaries = flags.guardPages != PaneGuardNone;
  if (options.separateTemporaries && options.target->name != "cpu")
    return badInput("--guard-pages needs the target cpu, not " +
                    options.target->name);
  paneSetGuardPages(flags.guardPages);
  paneSetThreads(flags.threads);
  return options.target->findChip(options.chip).takeError();
}

Error Run::load() {
  bool useCache = !flags.json && !flags.benchmark;
  return timeCompiling([&] {
    return flags.loadProgram(/*liftChecks=*/true, useCache).moveInto(program);
  });
}

Error Run::checkCounts() {
  ArrayRef<ArrayType> arguments = getSignature().arguments;
  size_t given = flags.inputs.size();
  if (given > arguments.size() ||
      (given < arguments.size() && !flags.randomInputs.getNumOccurrences())) {
    auto names = llvm::map_range(arguments, std::mem_fn(&ArrayType::str));
    return badInput(
        program.getName() + " takes " + countOf(arguments.size(), "input") +
        " (" + llvm::join(names, ", ") + "), but got " + Twine(given) +
        (given < arguments.size() ? "; add --input or --random-inputs" : ""));
  }
  size_t count = getSignature().results.size();
  for (const auto *list :
       {std::addressof(flags.outputs), std::addressof(flags.expected)})
    if (!list->empty() && list->size() != count)
      return badInput(
          program.getName() + " has " + countOf(count, "result") +
          ", but got " +
          countOf(list->size(), "--" + list->ArgStr.str() + " flag"));
  return Error::success();
}

Error Run::checkFits(std::vector<ArrayType> arrays) {
  std::erase_if(arrays, std::not_fn(&ArrayType::isStatic));
  if (Error error = checkFitsInMemory(arrays))
    return about(program.getName(), std::move(error));
  return Error::success();
}

Error Run::checkMemory() {
  std::vector<ArrayType> arrays = getSignature().arguments;
  llvm::append_range(arrays, getSignature().results);
  return checkFits(std::move(arrays));
}

Error Run::checkMemoryOfCall() {
  auto arrays = llvm::concat<ArrayType>(types.arguments, types.results);
  return checkFits({arrays.begin(), arrays.end()});
}

Expected<Array> Run::readInput(unsigned index) {
  const ArrayType &type = getSignature().arguments[index];
  if (index < flags.inputs.size())
    return readArray(flags.inputs[index], type.element);
  if (!type.isStatic())
    return badInput("needs a shape, since it is " + type.str() +
                    "; give it with --input");
  // Each input has a seed of its own.
  return makeRandomArray(type, seed << 16 ^ index);
}

Error Run::readInputs() {
  for (size_t i = 0; i < getSignature().arguments.size(); ++i) {
    Expected<Array> array = readInput(i);
    if (Error error = array ? program.checkArgument(i, array->getType())
                            : array.takeError())
      return about(
          describeArray("input", i,
                        i < flags.inputs.size() ? flags.inputs[i] : "random"),
          std::move(error));
    inputs.push_back(std::move(*array));
  }
  return Error::success();
}

Error Run::import() {
  for (const Array &input : inputs)
    types.arguments.push_back(input.getType());
  return timeCompiling([&] {
    if (options.target->isInterpreter() && !getSignature().isStatic())
      return program.importReference(types.arguments).moveInto(program);
    return flags.keepDynamic ? program.import(getSignature().arguments)
                             : program.import(types.arguments);
  });
}

/// With `?`, only the compiled code knows the shapes of the results.
Error Run::findTypes() {
  if (getSignature().isStatic()) {
    llvm::append_range(types.results, getSignature().results);
    return Error::success();
  }
  if (Error error = compile())
    return error;
  return executable.findTypes(llvm::to_vector(types.arguments), types);
}

Error Run::openOutputs() {
  for (StringRef path : flags.outputs) {
    if (!path.consume_front("@"))
      return badInput("--output=" + path + " must have the form @FILE.npy");
    if (Error error = files.add(path))
      return error;
  }
  if ((flags.json || flags.benchmark) && files.hasStandardOutput())
    return badInput(
        "standard output holds the figures, so --output needs a file");
  return Error::success();
}

Error Run::compile() {
  if (std::exchange(isCompiled, true))
    return Error::success();
  return timeCompiling([&] {
    return Executable::compile(program, options).moveInto(executable);
  });
}

Error Run::call() {
  paneSimulatorConfigure(flags.threadOrder, flags.stats);
  if (Error error = callInto(invocation, types, inputs, results))
    return error;
  if (!flags.stats)
    return Error::success();
  PaneSimulatorStatistics counts = paneSimulatorTakeStatistics();
  double used = counts.globalLoadBytes + counts.globalStoreBytes;
  figures = {
      {"launches", std::to_string(counts.launches)},
      {"global_load_bytes", std::to_string(counts.globalLoadBytes)},
      {"global_store_bytes", std::to_string(counts.globalStoreBytes)},
      {"sector_use",
       llvm::formatv("{0:F4}",
                     counts.sectorBytes ? used / counts.sectorBytes : 1.0)},
      {"shared_requests", std::to_string(counts.sharedRequests)},
      {"bank_conflicts", std::to_string(counts.bankConflicts)}};
  return Error::success();
}

Error Run::writeResults() {
  bool prints = flags.outputs.empty() && !flags.json && !flags.benchmark;
  for (size_t i = 0; i < program.getNumOwnResults(); ++i) {
    if (prints) {
      files.print() << "result " << i << ": ";
      printArray(results[i], files.print());
      files.print() << "\n";
    } else if (!flags.outputs.empty()) {
      if (Error error = files.write(
              i, [&](llvm::raw_ostream &out) { writeNpy(results[i], out); }))
        return error;
    }
  }
  return Error::success();
}

Error Run::benchmark() {
  if (flags.json || flags.benchmark)
    figures.emplace_back("compile_ms", llvm::formatv("{0:F3}", compileMs));
  if (!flags.benchmark || !checks.havePassed())
    return Error::success();
  paneSimulatorConfigure(flags.threadOrder, /*countTraffic=*/false);
  Expected<double> median = invocation.benchmark();
  if (!median)
    return median.takeError();
  figures.emplace_back("median_ms", llvm::formatv("{0:F6}", *median));
  return Error::success();
}

Error Run::finish() {
  llvm::ListSeparator comma;
  files.print() << (flags.json ? "{" : "");
  for (const auto &[name, value] : figures) {
    if (flags.json)
      files.print() << comma << '"' << name << "\": " << value;
    else
      files.print() << name << ": " << value << "\n";
  }
  files.print() << (flags.json ? "}\n" : "");
  checks.spareEvidence(files);
  if (Error error = files.commit())
    return error;
  return checks.getVerdict();
}

Error mlir::pane::runProgram(const RunnerFlags &flags) {
  return Run(flags).perform();
}
