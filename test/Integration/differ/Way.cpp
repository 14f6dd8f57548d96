// One way to compile and call a program.

#include "Way.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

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
    else if (name == "qemu")
      way.emulatedChip = value;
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
