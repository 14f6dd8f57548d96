// Runs a program in several ways, and compares each with the interpreter.
// docs/contributing/testing.md has the flags.

#include "Driver/ArrayText.h"
#include "Driver/Emit.h"
#include "Driver/Invocation.h"
#include "Driver/ResultChecker.h"
#include "Rewrites.h"
#include "Runtime/GuardPages.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstring>
#include <deque>
#include <iostream>

#include <sys/time.h>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;
using Arrays = std::vector<Array>;

namespace {

/// One way to run the program.
struct Way {
  /// Reads the form "cpu,chip=x86-64,guard".
  static Expected<Way> parse(StringRef text);

  CompileOptions options;
  /// The stage whose text is written and read again, with `rewrites` between.
  std::optional<Stage> stage;
  Rewrites rewrites;
  bool donates = false, takesScalarsByValue = false;
  int threads = 1;
  uint64_t threadOrder = 1;
};

/// One set of inputs, and what the interpreter makes of them.
struct Case {
  SmallVector<StringRef> inputTexts;
  Arrays inputs, expected;
  std::optional<ResultChecker> checker;
  /// Why the importer refuses these shapes, if it does.
  std::optional<std::string> misfit;

  SmallVector<ArrayType> getTypes() const {
    return llvm::map_to_vector(inputs, std::mem_fn(&Array::getType));
  }
};

class Comparison {
public:
  /// Prints a line for the interpreter and then for each way, as it ends.
  /// Returns whether all of them were "ok".
  bool perform(ArrayRef<StringRef> words);

private:
  Error load();
  Error readInputs(Case &sample) const;
  Error interpret(Case &sample) const;
  Error compare(StringRef text);
  Expected<std::string> getText(const Way &way) const;
  Expected<Executable> compile(Way way) const;
  Error specialize(Program &subject) const;
  Error checkCall(const Executable &executable, const Way &way, Case &sample);
  Error checkCalls(const Executable &executable, const Way &way);
  LoadOptions getLoadOptions() const {
    return {.verifyEach = verifiesEach, .useCache = false};
  }

  StringRef path;
  bool isExact = false, verifiesEach = false, printsRewritten = false,
       keepsDynamic = false;
  Program program;
  std::deque<Case> cases = std::deque<Case>(1);
};

} // namespace

Expected<Way> Way::parse(StringRef text) {
  static constexpr std::pair<StringLiteral, Stage> stages[] = {
      {"pane", Stage::Pane},
      {"linalg", Stage::Linalg},
      {"kernel", Stage::Kernel},
      {"vector", Stage::Vector},
      {"gpu", Stage::Gpu}};
  auto [target, settings] = text.split(',');
  Way way;
  if (Error error = Target::find(target).moveInto(way.options.target))
    return error;
  for (StringRef setting : llvm::split(settings, ',')) {
    auto [name, value] = setting.split('=');
    if (name == "chip")
      way.options.chip = value;
    else if (name == "window-method")
      way.options.windowMethod = value;
    else if (setting == "guard")
      way.options.separateTemporaries = true;
    else if (setting == "donate")
      way.donates = true;
    else if (setting == "by-value")
      way.takesScalarsByValue = true;
    else if (setting == "import")
      way.rewrites.imports = true;
    else if (setting == "canonicalize")
      way.rewrites.canonicalizes = true;
    else if (const auto *stage =
                 llvm::find(llvm::make_first_range(stages), value).getCurrent();
             name == "resume" && stage != std::end(stages))
      way.stage = stage->second;
    else if (uint64_t seed = 0;
             name == "schedule" && llvm::to_integer(value, seed))
      way.rewrites.scheduleSeed = seed;
    else if (!setting.empty() &&
             !(name == "threads" && llvm::to_integer(value, way.threads)) &&
             !(name == "order" && llvm::to_integer(value, way.threadOrder)))
      return badInput("cannot understand '" + setting + "' in --run=" + text);
  }
  return way;
}

/// The program's text, or that of the stage which `way` resumes from.
Expected<std::string> Comparison::getText(const Way &way) const {
  if (!way.stage) {
    auto file = readProgramFile(path);
    if (!file)
      return file.takeError();
    return (*file)->getBuffer().str();
  }
  CompileOptions options = way.options;
  if (options.target->isInterpreter())
    options.target = llvm::cantFail(Target::find("cpu"));
  Expected<Artifact> artifact = emit(program, options, *way.stage, "");
  if (!artifact)
    return artifact.takeError();
  return artifact->contents;
}

Expected<Executable> Comparison::compile(Way way) const {
  if (!way.stage && !way.rewrites.imports && !way.rewrites.canonicalizes)
    return Executable::compile(program, way.options);
  Expected<std::string> text = getText(way);
  if (!text)
    return text.takeError();
  if (way.stage > Stage::Pane)
    way.options.windowMethod.clear();
  // A random tile may pass the target's scratch, which is rightly refused.
  constexpr unsigned mostShrinkage = 24;
  for (;; way.rewrites.shrinkage += 2) {
    Expected<std::string> edited = way.rewrites.apply(*text);
    if (!edited)
      return edited.takeError();
    if (printsRewritten)
      llvm::errs() << *edited;
    Expected<Program> subject = Program::load(
        llvm::MemoryBuffer::getMemBufferCopy(*edited, "rewritten"),
        getLoadOptions());
    if (Error error = subject ? specialize(*subject) : subject.takeError())
      return error;
    Expected<Executable> executable =
        Executable::compile(*subject, way.options);
    if (executable || !way.rewrites.scheduleSeed)
      return executable;
    std::string reason = toString(executable.takeError());
    if (!StringRef(reason).contains("bytes of scratch"))
      return badInput(reason);
    if (way.rewrites.shrinkage < mostShrinkage)
      ++*way.rewrites.scheduleSeed;
    else
      way.rewrites.scheduleSeed.reset();
  }
}

/// Imports `subject` for the types of the inputs, or for all.
Error Comparison::specialize(Program &subject) const {
  return keepsDynamic ? subject.import(subject.getSignature().arguments)
                      : subject.import(cases.front().getTypes());
}

static Error allocate(ArrayRef<ArrayType> types, Arrays &arrays) {
  for (const ArrayType &type : types) {
    Expected<Array> array = Array::allocate(type);
    if (!array)
      return array.takeError();
    arrays.push_back(std::move(*array));
  }
  return Error::success();
}

/// Calls on copies of the inputs, and fails if one changes that must not.
static Error call(const Executable &executable, const Way &way,
                  const Case &sample, Arrays &results) {
  CallTypes types;
  if (Error error = executable.findTypes(sample.getTypes(), types))
    return error;
  const Arrays &inputs = sample.inputs;
  Arrays arguments;
  if (Error error = joinErrors(allocate(types.arguments, arguments),
                               allocate(types.results, results)))
    return error;
  for (auto [argument, input] : llvm::zip_equal(arguments, inputs))
    std::memcpy(argument.data(), input.data(), input.getType().getBytes());
  std::vector<Buffer> memory;
  for (const Array &array : llvm::concat<Array>(arguments, results))
    memory.push_back({.data = array.data(), .writable = way.donates});

  paneSetThreads(way.threads);
  paneSimulatorConfigure(way.threadOrder, /*countTraffic=*/false);
  Invocation invocation(executable);
  if (Error error = invocation.bind(memory, types.extents))
    return error;
  if (Error error = invocation.run())
    return error;
  if (Error error = invocation.fetch())
    return error;

  for (auto [index, argument, input] : llvm::enumerate(arguments, inputs)) {
    bool isDonated =
        way.donates && llvm::any_of(llvm::seq(results.size()), [&](size_t i) {
          return executable.getAlias(i) == index;
        });
    if (!isDonated && std::memcmp(argument.data(), input.data(),
                                  input.getType().getBytes()) != 0)
      return badInput("argument " + Twine(index) + " was overwritten");
  }
  return Error::success();
}

Error Comparison::readInputs(Case &sample) const {
  ArrayRef<ArrayType> types = program.getSignature().arguments;
  if (types.size() != sample.inputTexts.size())
    return badInput("the program takes " + countOf(types.size(), "input"));
  for (auto [index, type, text] : llvm::enumerate(types, sample.inputTexts)) {
    Expected<Array> array = readArray(text, type.element);
    if (Error error = array ? program.checkArgument(index, array->getType())
                            : array.takeError())
      return about("input " + Twine(index), std::move(error));
    sample.inputs.push_back(std::move(*array));
  }
  return Error::success();
}

Error Comparison::interpret(Case &sample) const {
  Expected<Program> reference =
      keepsDynamic ? program.importReference(sample.getTypes()) : program;
  if (!reference && &sample != &cases.front()) {
    sample.misfit = toString(reference.takeError());
    return Error::success();
  }
  if (!reference)
    return reference.takeError();
  sample.checker.emplace(llvm::cantFail(reference->getCompilation()),
                         reference->getSignature().results.size(),
                         sample.inputs);
  Way way = llvm::cantFail(Way::parse("interpreter"));
  Expected<Executable> executable =
      Executable::compile(*reference, way.options);
  return executable ? call(*executable, way, sample, sample.expected)
                    : executable.takeError();
}

Error Comparison::load() {
  if (cases.size() > 1 && !keepsDynamic)
    return badInput("--next needs --keep-dynamic");
  if (Error error = Program::load(path, getLoadOptions()).moveInto(program))
    return error;
  for (Case &sample : cases)
    if (Error error = readInputs(sample))
      return error;
  if (Error error = specialize(program))
    return error;
  for (Case &sample : cases)
    if (Error error = interpret(sample))
      return error;
  return Error::success();
}

/// The call gets no memory for its results, so it would crash if it wrote any.
static Error checkRefusal(const Executable &executable, const Case &sample) {
  CallTypes types;
  Error refusal = executable.findTypes(sample.getTypes(), types);
  if (!refusal)
    return badInput("the shapes were accepted, but: " + *sample.misfit);
  llvm::consumeError(std::move(refusal));
  std::vector<void *> buffers;
  for (const Array &input : sample.inputs)
    buffers.push_back(input.data());
  buffers.resize(buffers.size() + executable.getSignature().results.size());
  Failure failure =
      Failure::from(executable.call(buffers.data(), types.extents));
  if (failure.status == PaneBadInput &&
      StringRef(failure.message).contains("do not fit"))
    return Error::success();
  return badInput("the call was not refused: " + failure.message);
}

/// Only with `?` is it an error to read from an empty tensor.
static bool readsEmptyTensor(const Executable &executable, const Case &sample) {
  CallTypes types;
  return StringRef(toString(executable.findTypes(sample.getTypes(), types)))
      .contains("the tensor has no element");
}

Error Comparison::checkCall(const Executable &executable, const Way &way,
                            Case &sample) {
  // Upstream may fold the very op that the shapes do not fit.
  bool losesChecks =
      way.rewrites.canonicalizes && !way.rewrites.imports && !way.stage;
  if (sample.misfit)
    return losesChecks ? Error::success() : checkRefusal(executable, sample);
  if (readsEmptyTensor(executable, sample))
    return Error::success();
  Arrays results;
  if (Error error = call(executable, way, sample, results))
    return error;
  for (auto [index, result, right] :
       llvm::enumerate(results, sample.expected)) {
    if (result.getType() != right.getType())
      return badInput("result " + Twine(index) + " is " +
                      result.getType().str() + ", and not " +
                      right.getType().str());
    std::optional<std::string> difference;
    if (isExact)
      difference = findDifference(result, right, {});
    else if (Error error = sample.checker->compare(index, result, right)
                               .moveInto(difference))
      return error;
    if (difference)
      return badInput("result " + Twine(index) + " is wrong: " + *difference);
  }
  return Error::success();
}

Error Comparison::checkCalls(const Executable &executable, const Way &way) {
  for (auto [index, sample] : llvm::enumerate(cases))
    if (Error error = checkCall(executable, way, sample))
      return keepsDynamic
                 ? about("with inputs " + Twine(index) + ",", std::move(error))
                 : std::move(error);
  return Error::success();
}

Error Comparison::compare(StringRef text) {
  Expected<Way> way = Way::parse(text);
  if (!way)
    return way.takeError();
  way->options.isOnHost.assign(cases.front().inputs.size(),
                               way->takesScalarsByValue);
  Expected<Executable> executable = compile(*way);
  if (!executable)
    return executable.takeError();
  if (!way->options.separateTemporaries)
    return checkCalls(*executable, *way);
  llvm::scope_exit restore([] { paneSetGuardPages(PaneGuardNone); });
  for (PaneGuardPages side : {PaneGuardAfter, PaneGuardBefore}) {
    paneSetGuardPages(side);
    if (Error error = checkCalls(*executable, *way))
      return error;
  }
  return Error::success();
}

static bool printOutcome(Error error) {
  bool passed = !error;
  std::string line = passed ? "ok" : toString(std::move(error));
  std::ranges::replace(line, '\n', ' ');
  llvm::outs() << line << "\n";
  llvm::outs().flush();
  return passed;
}

bool Comparison::perform(ArrayRef<StringRef> words) {
  // A program that never ends is killed. Waiting for a core does not count.
  itimerval limit = {.it_interval = {}, .it_value = {120, 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
  SmallVector<StringRef> ways;
  for (StringRef word : words) {
    if (word.consume_front("--input="))
      cases.back().inputTexts.push_back(word);
    else if (word == "--next")
      cases.emplace_back();
    else if (word == "--keep-dynamic")
      keepsDynamic = true;
    else if (word.consume_front("--run="))
      ways.push_back(word);
    else if (word == "--exact")
      isExact = true;
    else if (word == "--verify-each")
      verifiesEach = true;
    else if (word == "--print-rewritten")
      printsRewritten = true;
    else if (path.empty() && !word.starts_with("-"))
      path = word;
    else
      return printOutcome(badInput("cannot understand '" + word + "'"));
  }
  return printOutcome(load()) && llvm::all_of(ways, [&](StringRef way) {
           return printOutcome(compare(way));
         });
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  if (argc > 1)
    return !Comparison().perform(SmallVector<StringRef>(argv + 1, argv + argc));
  // Starting a process takes as long as a comparison.
  for (std::string line; std::getline(std::cin, line);)
    Comparison().perform(llvm::to_vector(llvm::split(line, '\t')));
  return 0;
}
