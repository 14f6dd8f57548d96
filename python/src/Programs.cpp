// Loading and compiling, for Python.

#include "Arrays.h"
#include "Compile.h"
#include "Driver/Invocation.h"
#include "Gil.h"
#include "Interrupts.h"
#include "Support/Error.h"
#include "Support/Limits.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

using namespace mlir::pane;
using namespace mlir::pane::python;

static std::vector<std::string> format(llvm::ArrayRef<ArrayType> types) {
  std::vector<std::string> texts;
  for (const ArrayType &type : types)
    texts.push_back(type.str());
  return texts;
}

static Program loadText(const nb::bytes &text, std::string_view file,
                        const std::string &entry) {
  llvm::StringRef contents(text.c_str(), text.size());
  return take(withoutGil([&] { return load(contents, file, entry); }));
}

static std::string findTarget(std::string_view name, const std::string &chip) {
  const Target &target = *take(Target::find(name, chip));
  Chip named = take(lookupChip(target.vendor, chip));
  // Given a name, this does not start a device to ask for its own.
  if (target.device)
    take(target.findChip(named.name));
  return target.name.str();
}

/// An empty `isOnHost` means that all arguments are. Without `arguments`, the
/// program keeps each `?`.
static Executable
compileFor(Program &program,
           const std::optional<std::vector<std::string>> &arguments,
           std::vector<bool> isOnHost, std::string_view name, bool isAutomatic,
           int32_t ordinal, const std::string &chip) {
  DeviceScope scope({ordinal, nullptr, nullptr, nullptr});
  const Target *target = take(Target::find(name, chip));
  std::vector<ArrayType> types =
      arguments ? take(program.parseArgumentTypes(*arguments))
                : program.getSignature().arguments;
  isOnHost.resize(types.size(), true);
  CompileOptions options{.target = isAutomatic ? &target->orElseCpu() : target,
                         .chip = chip,
                         .isOnHost = std::move(isOnHost)};
  return take(withoutGil([&] { return compile(program, types, options); }));
}

void python::bindPrograms(nb::module_ &module) {
  nb::class_<Program>(module, "Program")
      .def_static("load", loadText)
      .def_prop_ro("arguments",
                   [](const Program &program) {
                     return format(program.getSignature().arguments);
                   })
      .def("check_arguments",
           [](const Program &program, const std::vector<std::string> &types) {
             take(program.parseArgumentTypes(types));
           })
      .def("compile", compileFor, nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg());
  module.def("find_target", findTarget);
  module.def("current_device", [](std::string_view target) {
    DeviceScope scope({-1, nullptr, nullptr, nullptr});
    return take(take(Target::find(target))->findDevice()).ordinal;
  });
  module.def("available_targets", [] {
    std::vector<std::string> names;
    for (const Target &target : Target::getAll())
      if (!llvm::errorToBool(target.probe()))
        names.push_back(target.name.str());
    return names;
  });
  module.def("release_memory", [] {
    check(withoutGil([] {
      paneBeginCall();
      paneReleaseMemory();
      return checkCall(paneEndCall());
    }));
  });
}

NB_MODULE(_core, module) {
  // Caches of compiled programs last until the process ends.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = PANE_VERSION;
  module.attr("MAX_EXTENT") = maxExtent;
  awaitWorkAtExit();
  findMainThread();
  bindArrays(module);
  bindCalls(module);
  bindPrograms(module);
  bindXla(module);
}
