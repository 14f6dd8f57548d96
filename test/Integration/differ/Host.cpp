// Calls in this process: of the interpreter, CPU code, or a GPU's.

#include "Callee.h"
#include "Driver/Invocation.h"
#include "Support/Error.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

namespace {

class HostCallee : public Callee {
public:
  HostCallee(Executable executable, Way way)
      : executable(std::move(executable)), way(std::move(way)) {
    for (unsigned i : llvm::seq(this->executable.getSignature().results.size()))
      aliases.push_back(this->executable.getAlias(i));
  }

  Error call(Arrays &arguments, Arrays &results,
             PaneGuardPages) const override {
    CallTypes types;
    if (Error error = findTypes(arguments, types))
      return error;
    for (auto [index, type, result] : llvm::enumerate(types.results, results))
      if (type != result.getType())
        return badInput("result " + Twine(index) + " is " + type.str() +
                        ", and not " + result.getType().str());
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
    return invocation.fetch();
  }

  Error callWithoutResults(Arrays &arguments) const override {
    CallTypes types;
    if (!llvm::errorToBool(findTypes(arguments, types)))
      return Error::success();
    std::vector<void *> buffers;
    for (const Array &argument : arguments)
      buffers.push_back(argument.data());
    buffers.resize(buffers.size() + aliases.size());
    return executable.call(buffers.data(), types.extents);
  }

private:
  Error findTypes(const Arrays &arguments, CallTypes &types) const {
    return executable.findTypes(
        llvm::map_to_vector(arguments, std::mem_fn(&Array::getType)), types);
  }

  Executable executable;
  Way way;
};

} // namespace

Expected<std::unique_ptr<Callee>> pane::compileForHost(const Program &program,
                                                       const Way &way) {
  Expected<Executable> executable = Executable::compile(program, way.options);
  if (!executable)
    return executable.takeError();
  return std::make_unique<HostCallee>(std::move(*executable), way);
}
