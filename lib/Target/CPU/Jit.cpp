// Machine code loaded into this process.

#include "Target/CPU/Jit.h"
#include "Conversion/GpuToRuntime/Passes.h"
#include "Runtime/Runtime.h"
#include "Target/CPU/CodeGen.h"
#include "Target/CPU/EntryPoint.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;
namespace orc = llvm::orc;

std::string pane::getRuntimePath() {
  Dl_info info{};
  dladdr(reinterpret_cast<void *>(&paneAbiVersion), &info);
  return info.dli_fname;
}

static void *getRuntime() {
  static void *handle =
      dlopen(getRuntimePath().c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return handle;
}

bool pane::isRuntimeSymbol(StringRef name) {
  return dlsym(getRuntime(), name.str().c_str()) != nullptr;
}

constexpr StringLiteral entrySymbol = "pane.packed";
constexpr StringLiteral shapesSymbol = "pane.shapes";
constexpr StringLiteral prepareSymbol = "pane.prepare.entry";
constexpr StringLiteral loadSymbol = "pane.load";
constexpr StringLiteral unloadSymbol = "pane.unload";

JitFunction::JitFunction() = default;

JitFunction::~JitFunction() {
  if (unload) {
    paneBeginCall();
    unload();
    paneEndCall();
  }
  llvm::consumeError(session->endSession());
}

Expected<std::string> JitFunction::compile(CpuModule &module, StringRef name,
                                           const ShapeRule *rule) {
  llvm::Module &ir = module.getIR();
  hideDefinitions(ir);
  llvm::Function &body = *ir.getFunction(name);
  addPackedEntry(rule ? *addCheckedEntry(body, *rule,
                                         *addShapeFinder(*rule, shapesSymbol),
                                         "pane.entry")
                      : *addEntry(body, "pane.entry"),
                 entrySymbol, rule ? rule->getNumExtents() : 0);
  if (llvm::Function *preparation = ir.getFunction(prepareName))
    addEntry(*preparation, prepareSymbol);
  // ORC's own support for constructors takes milliseconds to set up.
  replaceListByFunction(ir, "llvm.global_ctors", loadSymbol);
  replaceListByFunction(ir, "llvm.global_dtors", unloadSymbol);
  module.optimize();
  return module.emit(llvm::CodeGenFileType::ObjectFile);
}

// This needs no LLJIT, whose compiler takes longer to set up than all the rest.
Expected<std::unique_ptr<JitFunction>> JitFunction::load(StringRef object) {
  auto process = orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!process)
    return process.takeError();
  std::unique_ptr<JitFunction> function(new JitFunction);
  function->session =
      std::make_unique<orc::ExecutionSession>(std::move(*process));
  orc::ExecutionSession &session = *function->session;
  function->linker = std::make_unique<orc::ObjectLinkingLayer>(session);
  orc::JITDylib &library = session.createBareJITDylib("program");
  // Python keeps the runtime, and what it needs, out of the global scope.
  library.addGenerator(std::make_unique<orc::DynamicLibrarySearchGenerator>(
      llvm::sys::DynamicLibrary(getRuntime()), '\0'));
  if (Error error = function->linker->add(
          library, llvm::MemoryBuffer::getMemBufferCopy(object)))
    return error;

  orc::SymbolLookupSet names;
  for (StringRef name :
       {entrySymbol, shapesSymbol, prepareSymbol, loadSymbol, unloadSymbol})
    names.add(session.intern(name),
              orc::SymbolLookupFlags::WeaklyReferencedSymbol);
  Expected<orc::SymbolMap> symbols =
      session.lookup(orc::makeJITDylibSearchOrder(&library), std::move(names));
  if (!symbols)
    return symbols.takeError();
  auto find = [&]<typename Function>(StringRef name, Function *&pointer) {
    orc::ExecutorAddr address =
        symbols->lookup(session.intern(name)).getAddress();
    pointer = address.toPtr<Function *>();
  };
  void (*construct)() = nullptr;
  find(entrySymbol, function->entry);
  find(shapesSymbol, function->shapeFinder);
  find(prepareSymbol, function->preparation);
  find(loadSymbol, construct);
  find(unloadSymbol, function->unload);
  construct();
  return function;
}
