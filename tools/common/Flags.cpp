// The flags that pane-runner and pane-compile share.

#include "Flags.h"
#include "Support/Error.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir::pane;
using llvm::Expected;
using llvm::StringRef;

WithoutLlvmFlags::WithoutLlvmFlags() {
  llvm::SmallPtrSet<cl::Option *, 32> foreign;
  for (auto &[name, option] : cl::getRegisteredOptions())
    if (name != "help" && name != "h" && name != "version")
      foreign.insert(option);
  for (cl::Option *option : foreign)
    option->removeArgument();
}

bool CommonFlags::parse(int argc, char **argv, StringRef overview) {
  cl::SetVersionPrinter([](llvm::raw_ostream &out) {
    out << "Pane " PANE_VERSION ", with LLVM " LLVM_VERSION_STRING "\n";
  });
  // LLVM would read the value in "--input @x.npy" as a file of more flags.
  std::vector<std::string> words = {argv[0]};
  for (StringRef word : llvm::ArrayRef(argv + 1, argv + argc)) {
    StringRef previous = words.back();
    if (word.starts_with("@") && previous.starts_with("-") && previous != "-" &&
        !previous.contains('='))
      words.back() += "=" + word.str();
    else
      words.push_back(word.str());
  }
  auto pointers = llvm::to_vector(
      llvm::map_range(words, [](std::string &word) { return word.c_str(); }));
  return cl::ParseCommandLineOptions(pointers.size(), pointers.data(), overview,
                                     &llvm::errs());
}

Expected<Program> CommonFlags::loadProgram(bool liftChecks,
                                           bool useCache) const {
  if (program.empty())
    return badInput("no program was given; --help shows the usage");
  return Program::load(program,
                       {entry, verifyEach, remarks, liftChecks, useCache});
}

Expected<CompileOptions>
CommonFlags::getCompileOptions(StringRef targetName,
                               StringRef programChip) const {
  Expected<const Target *> found =
      Target::find(targetName, chip.empty() ? programChip : chip);
  if (!found)
    return found.takeError();
  return CompileOptions{*found, chip, windowMethod};
}
