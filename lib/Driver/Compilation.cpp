// A module with its context, and the diagnostics of work on it.

#include "Compilation.h"
#include "Conversion/ScheduleToPane/Passes.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Import/Entry.h"
#include "Import/Hlo.h"
#include "Import/Pipeline.h"
#include "Support/Error.h"
#include "Support/Limits.h"
#include "Target/CPU/CodeGen.h"
#include "Target/CPU/Pipeline.h"
#include "Target/GPU/Pipelines.h"
#include "Target/Registration.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

static const DialectRegistry &getRegistry() {
  static const DialectRegistry registry = [] {
    DialectRegistry all;
    registerDialects(all);
    return all;
  }();
  return registry;
}

namespace {
struct RemarkPrinter : remark::detail::MLIRRemarkStreamerBase {
  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    InFlightDiagnostic diagnostic = emitRemark(remark.getLocation());
    for (const auto &argument : remark.getArgs())
      diagnostic << argument.val;
  }
};
} // namespace

// A pool of threads costs more to start than it saves on one function.
Compilation::Compilation(std::shared_ptr<const llvm::MemoryBuffer> source,
                         LoadOptions options)
    : text(std::move(source)), options(std::move(options)),
      context(getRegistry(), MLIRContext::Threading::DISABLED) {
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(text->getMemBufferRef()), llvm::SMLoc());
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { handle(diagnostic); });
  if (this->options.remarks)
    (void)remark::enableOptimizationRemarks(
        context, std::make_unique<RemarkPrinter>(),
        std::make_unique<remark::RemarkEmittingPolicyAll>(),
        {.all = ".*",
         .passed = "",
         .missed = "",
         .analysis = "",
         .failed = ""});
}

std::string pane::formatLocation(Location location) {
  auto place = location->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  std::string text = place.getFilename().str();
  if (place.getLine() > 0)
    text +=
        (":" + Twine(place.getLine()) + ":" + Twine(place.getColumn())).str();
  return text + ": ";
}

void Compilation::handle(Diagnostic &diagnostic) {
  bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
  bool isRemark = diagnostic.getSeverity() == DiagnosticSeverity::Remark;
  if (isRemark && !options.remarks)
    return;
  std::string text = formatLocation(diagnostic.getLocation());
  text += isError ? "error: " : isRemark ? "remark: " : "warning: ";
  text += diagnostic.str() + "\n";
  // The parser keeps the place that JAX recorded as the caller.
  if (auto site = dyn_cast<CallSiteLoc>(diagnostic.getLocation()))
    if (std::string origin = formatLocation(site.getCaller()); !origin.empty())
      text += origin + "note: it comes from here\n";
  for (Diagnostic &note : diagnostic.getNotes())
    text += formatLocation(note.getLocation()) + "note: " + note.str() + "\n";
  if (!isError) {
    llvm::errs() << text;
    warned = true;
    return;
  }
  errors += text;
  errorStatus = getStatus(diagnostic);
}

Error Compilation::takeFailure(PaneStatus status) {
  std::string text = std::exchange(errors, "");
  if (text.empty())
    return makeFailure(status, "the compiler failed without a diagnostic");
  text.pop_back();
  return llvm::make_error<Failure>(status, text, /*isDiagnostic=*/true);
}

Error Compilation::run(ModuleOp subject,
                       function_ref<void(OpPassManager &)> build) {
  PassManager passes(&context, ModuleOp::getOperationName());
  passes.enableVerifier(options.verifyEach);
  build(passes);
  if (succeeded(passes.run(subject)))
    return Error::success();
  return takeFailure();
}

func::FuncOp Compilation::getEntry() {
  return module->lookupSymbol<func::FuncOp>(entryName);
}

Error Compilation::chooseEntry() {
  SmallVector<std::string> defined, exported;
  for (auto function : module->getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    defined.push_back(function.getName().str());
    if (function.isPublic())
      exported.push_back(defined.back());
  }
  for (auto function : module->getOps<func::FuncOp>())
    if (auto rule =
            function->getAttrOfType<FlatSymbolRefAttr>(kernel::attrs::shapes))
      for (auto *names : {&defined, &exported})
        llvm::erase(*names, rule.getValue());
  entryName = StringRef(options.entry).ltrim('@');
  if (entryName.empty())
    entryName = exported.size() == 1 && !llvm::is_contained(defined, "main")
                    ? exported.front()
                    : "main";
  if (llvm::is_contained(defined, entryName))
    return Error::success();
  StringRef file = sources.getMemoryBuffer(1)->getBufferIdentifier();
  if (defined.empty())
    return badInput(file + " defines no function");
  return badInput(file + " has no function @" + entryName +
                  "; choose the entry from @" + llvm::join(defined, ", @"));
}

Error Compilation::parse() {
  module = parseProgram(sources, &context);
  if (!module)
    return takeFailure();
  if (Error error = chooseEntry())
    return error;
  for (auto function : module->getOps<func::FuncOp>())
    function.setPrivate();
  getEntry().setPublic();
  resumption = findResumption(getEntry());
  return run(*module,
             [](OpPassManager &pm) { pm.addPass(createSymbolDCEPass()); });
}

Error Compilation::dropSchedules() {
  if (!resumption || getForm() >= Form::Kernel)
    return Error::success();
  resumption.reset();
  return run(*module,
             [](OpPassManager &pm) { pm.addPass(createScheduleToPane()); });
}

Error Compilation::import() {
  if (!resumption)
    return run(*module, buildReferencePipeline);
  if (getForm() >= Form::Kernel)
    return Error::success();
  unscheduled = module->clone();
  return run(*unscheduled, [](OpPassManager &pm) {
    pm.addPass(createScheduleToPane());
    buildReferencePipeline(pm);
  });
}

Expected<func::FuncOp> Compilation::getReference() {
  if (getForm() >= Form::Kernel)
    return badInput("the interpreter cannot run kernels; give it the program's "
                    "source, or what --emit=pane or --emit=linalg writes");
  return (resumption ? *unscheduled : *module)
      .lookupSymbol<func::FuncOp>(entryName);
}

Expected<std::string> Compilation::chooseChip(const CompileOptions &how) const {
  if (!resumption || how.target->isInterpreter())
    return how.chip;
  if (!how.windowMethod.empty() && getForm() != Form::Core)
    return badInput("the program has its schedules, so --window-method cannot "
                    "apply; edit those, or start from its source");
  return resumption->chooseChip(how.target->vendor, how.chip);
}

static ShapeRule describeShapes(const Signature &signature,
                                llvm::Function *function) {
  // The C functions may need its name.
  function->setName("pane.rule");
  ShapeRule rule;
  rule.function = function;
  rule.argumentTypes = llvm::join(
      llvm::map_range(signature.arguments, std::mem_fn(&ArrayType::str)), ", ");
  for (const ArrayType &type : signature.arguments) {
    int64_t limit = maxExtent / type.element->bytes;
    for (int64_t size : type.shape)
      limit /= std::max<int64_t>(size, 1);
    for (int64_t size : type.shape)
      if (size == ArrayType::dynamic)
        rule.limits.push_back(std::exchange(limit, 0));
    rule.numSizedBuffers += !type.isStatic();
  }
  for (const ArrayType &type : signature.results) {
    rule.resultShapes.emplace_back(type.shape);
    rule.numResultExtents += llvm::count(type.shape, ArrayType::dynamic);
    rule.numSizedBuffers += !type.isStatic();
  }
  return rule;
}

Expected<NativeProgram> Compilation::lowerToNative(const Signature &signature,
                                                   const CompileOptions &how,
                                                   const Chip &chip,
                                                   const Chip &host) {
  // The program's own name might be that of a library function.
  OwningOpRef<ModuleOp> copy = module->clone();
  auto entry = copy->lookupSymbol<func::FuncOp>(entryName);
  entry.setName(NativeProgram::bodyName);
  NativeProgram native;
  unsigned arguments = signature.arguments.size();
  for (unsigned i = 0; i < arguments; ++i)
    native.isByValue.push_back(chip.isGpu() && getForm() < Form::Kernel &&
                               i < how.isOnHost.size() && how.isOnHost[i] &&
                               unboxScalar(entry, i));
  if (how.separateTemporaries)
    (*copy)->setAttr(kernel::attrs::separateViews, UnitAttr::get(&context));
  Error error = run(*copy, [&](OpPassManager &pm) {
    if (!chip.isGpu())
      return buildCpuPipeline(pm, chip, how.windowMethod, getForm());
    buildGpuPipeline(pm, chip,
                     how.target->isSimulator() ? GpuStage::Simulator
                                               : GpuStage::Executable,
                     how.windowMethod, getForm());
  });
  if (error)
    return error;

  auto body = copy->lookupSymbol<LLVM::LLVMFuncOp>(NativeProgram::bodyName);
  for (unsigned i = arguments; i < arguments + signature.results.size(); ++i) {
    std::optional<unsigned> &alias = native.aliases.emplace_back();
    if (auto index =
            body.getArgAttrOfType<IntegerAttr>(i, kernel::attrs::mayAlias))
      alias = index.getInt();
    body.removeArgAttr(i, kernel::attrs::mayAlias);
  }
  auto rule = dyn_cast_if_present<FlatSymbolRefAttr>(
      body->removeAttr(kernel::attrs::shapes));
  if (Error error = CpuModule::translate(*copy, host).moveInto(native.module)) {
    if (errors.empty())
      return error;
    llvm::consumeError(std::move(error));
    return takeFailure();
  }
  if (rule)
    native.shapeRule = describeShapes(
        signature, native.module->getIR().getFunction(rule.getValue()));
  return native;
}
