// Runs a program in several ways, and compares each with the interpreter.
// docs/contributing/testing.md has the flags.

#include "Callee.h"
#include "Driver/ArrayText.h"
#include "Driver/Npy.h"
#include "Driver/ResultChecker.h"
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

namespace {

/// One set of inputs, and what the interpreter makes of them.
struct Case {
  SmallVector<StringRef> inputTexts;
  Arrays inputs, expected;
  SmallVector<ArrayType> resultTypes;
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
  Expected<std::unique_ptr<Callee>> compile(Way way) const;
  Error specialize(Program &subject) const;
  Error checkCall(const Callee &callee, const Way &way, Case &sample,
                  PaneGuardPages guard);
  Error writeOutputs(const Arrays &results) const;
  Error checkCalls(const Callee &callee, const Way &way, PaneGuardPages guard);
  LoadOptions getLoadOptions() const {
    return {.verifyEach = verifiesEach, .useCache = false};
  }

  StringRef path;
  SmallVector<StringRef> outputPaths;
  bool isExact = false, verifiesEach = false, printsRewritten = false,
       keepsDynamic = false;
  Program program;
  std::deque<Case> cases = std::deque<Case>(1);
};

} // namespace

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

Expected<std::unique_ptr<Callee>> Comparison::compile(Way way) const {
  auto *compileFor = way.emulatedChip.empty() ? compileForHost : compileForQemu;
  if (!way.stage && !way.rewrites.imports && !way.rewrites.canonicalizes)
    return compileFor(program, way);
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
    Expected<std::unique_ptr<Callee>> callee = compileFor(*subject, way);
    if (callee || !way.rewrites.scheduleSeed)
      return callee;
    std::string reason = toString(callee.takeError());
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

static Error copyInputs(const Case &sample, Arrays &arguments) {
  if (Error error = allocate(sample.getTypes(), arguments))
    return error;
  for (auto [argument, input] : llvm::zip_equal(arguments, sample.inputs))
    std::memcpy(argument.data(), input.data(), input.getType().getBytes());
  return Error::success();
}

/// Calls on copies of the inputs, and fails if one changes that must not.
static Error call(const Callee &callee, const Way &way, const Case &sample,
                  PaneGuardPages guard, Arrays &results) {
  Arrays arguments;
  if (Error error = joinErrors(copyInputs(sample, arguments),
                               allocate(sample.resultTypes, results)))
    return error;
  if (Error error = callee.call(arguments, results, guard))
    return error;
  for (auto [index, argument, input] :
       llvm::enumerate(arguments, sample.inputs)) {
    bool isDonated = way.donates && llvm::is_contained(callee.aliases, index);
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
  sample.resultTypes = llvm::to_vector(reference->getSignature().results);
  if (!outputPaths.empty())
    return Error::success();
  Expected<std::unique_ptr<Callee>> callee = compileForHost(*reference, way);
  return callee ? call(**callee, way, sample, PaneGuardNone, sample.expected)
                : callee.takeError();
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

static Error checkRefusal(const Callee &callee, Case &sample) {
  Error refusal = callee.callWithoutResults(sample.inputs);
  if (!refusal)
    return badInput("the shapes were accepted, but: " + *sample.misfit);
  Failure failure = Failure::from(std::move(refusal));
  if (failure.status == PaneBadInput &&
      StringRef(failure.message).contains("do not fit"))
    return Error::success();
  return badInput("the call was not refused: " + failure.message);
}

/// Only with `?` is it an error to read from an empty tensor.
static Error allowEmptyReads(Error error) {
  Failure failure = Failure::from(std::move(error));
  if (StringRef(failure.message).contains("the tensor has no element"))
    return Error::success();
  return llvm::make_error<Failure>(std::move(failure));
}

Error Comparison::writeOutputs(const Arrays &results) const {
  if (outputPaths.size() != results.size())
    return badInput("the program has " + countOf(results.size(), "result"));
  for (size_t i : llvm::seq(results.size()))
    if (std::error_code code =
            writeFile(outputPaths[i], [&](llvm::raw_ostream &out) {
              writeNpy(results[i], out);
            }))
      return llvm::createFileError(outputPaths[i], code);
  return Error::success();
}

Error Comparison::checkCall(const Callee &callee, const Way &way, Case &sample,
                            PaneGuardPages guard) {
  // Upstream may fold the very op that the shapes do not fit.
  bool losesChecks =
      way.rewrites.canonicalizes && !way.rewrites.imports && !way.stage;
  if (sample.misfit)
    return losesChecks ? Error::success() : checkRefusal(callee, sample);
  Arrays results;
  if (Error error = call(callee, way, sample, guard, results))
    return keepsDynamic ? allowEmptyReads(std::move(error)) : std::move(error);
  if (!outputPaths.empty())
    return writeOutputs(results);
  for (auto [index, result, right] :
       llvm::enumerate(results, sample.expected)) {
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

Error Comparison::checkCalls(const Callee &callee, const Way &way,
                             PaneGuardPages guard) {
  for (auto [index, sample] : llvm::enumerate(cases))
    if (Error error = checkCall(callee, way, sample, guard))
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
  Expected<std::unique_ptr<Callee>> callee = compile(*way);
  if (!callee)
    return callee.takeError();
  if (!way->options.separateTemporaries)
    return checkCalls(**callee, *way, PaneGuardNone);
  llvm::scope_exit restore([] { paneSetGuardPages(PaneGuardNone); });
  for (PaneGuardPages side : {PaneGuardAfter, PaneGuardBefore}) {
    paneSetGuardPages(side);
    if (Error error = checkCalls(**callee, *way, side))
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
    else if (word.consume_front("--output=@"))
      outputPaths.push_back(word);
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
