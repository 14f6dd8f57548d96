// The functions by which compiled code is called from outside.

#include "Target/CPU/EntryPoint.h"
#include "Runtime/Runtime.h"
#include "Target/Common/Chip.h"
#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

/// Defines a function and moves `builder` into it.
static Function *define(IRBuilder<> &builder, Module &module, const Twine &name,
                        llvm::Type *result, ArrayRef<llvm::Type *> parameters) {
  Function *function =
      Function::Create(FunctionType::get(result, parameters, false),
                       GlobalValue::ExternalLinkage, name, module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  return function;
}

static SmallVector<llvm::Value *> getParameters(Function &function) {
  return to_vector_of<llvm::Value *>(make_pointer_range(function.args()));
}

static void buildIf(IRBuilder<> &builder, llvm::Value *condition,
                    function_ref<void()> buildThen) {
  Function *function = builder.GetInsertBlock()->getParent();
  BasicBlock *then = BasicBlock::Create(builder.getContext(), "", function);
  BasicBlock *end = BasicBlock::Create(builder.getContext(), "", function);
  builder.CreateCondBr(condition, then, end);
  builder.SetInsertPoint(then);
  buildThen();
  builder.CreateBr(end);
  builder.SetInsertPoint(end);
}

static void beginCall(IRBuilder<> &builder, Module &module) {
  builder.CreateCall(
      module.getOrInsertFunction(PANE_BEGIN_CALL_SYMBOL, builder.getVoidTy()));
}

static void endCall(IRBuilder<> &builder, Module &module) {
  builder.CreateRet(builder.CreateCall(
      module.getOrInsertFunction("paneEndCall", builder.getInt32Ty())));
}

/// Code for one size of SVE's vectors would give wrong results with another.
static void callBody(IRBuilder<> &builder, Function &body,
                     ArrayRef<llvm::Value *> operands) {
  llvm::Attribute range;
  for (Function &function : *body.getParent())
    if (function.hasFnAttribute(llvm::Attribute::VScaleRange))
      range = function.getFnAttribute(llvm::Attribute::VScaleRange);
  if (!range.isValid()) {
    builder.CreateCall(&body, operands);
    return;
  }
  llvm::Value *fits = builder.CreateCall(
      body.getParent()->getOrInsertFunction(
          "paneRequireSveBytes", builder.getInt32Ty(), builder.getInt32Ty()),
      builder.getInt32(range.getVScaleRangeMin() * mlir::pane::neonBytes));
  buildIf(builder, builder.CreateIsNotNull(fits),
          [&] { builder.CreateCall(&body, operands); });
}

static llvm::Value *locateSize(IRBuilder<> &builder, llvm::Value *array,
                               unsigned index) {
  return builder.CreateConstGEP1_64(builder.getInt64Ty(), array, index);
}

static SmallVector<llvm::Value *> loadSizes(IRBuilder<> &builder,
                                            llvm::Value *array, unsigned first,
                                            unsigned count) {
  SmallVector<llvm::Value *> sizes;
  for (unsigned i = first; i < first + count; ++i)
    sizes.push_back(builder.CreateLoad(builder.getInt64Ty(),
                                       locateSize(builder, array, i)));
  return sizes;
}

/// Builds a call that does nothing but `use` the sizes which `finder` gives,
/// and only if it accepts `extents`.
static void buildCheckedCall(IRBuilder<> &builder,
                             const mlir::pane::ShapeRule &rule,
                             Function &finder, ArrayRef<llvm::Value *> extents,
                             function_ref<void(llvm::Value *sizes)> use) {
  auto allocate = [&](unsigned count) {
    return builder.CreateAlloca(builder.getInt64Ty(), builder.getInt32(count));
  };
  llvm::Value *given = allocate(extents.size());
  llvm::Value *sizes = allocate(rule.numResultExtents + rule.numSizedBuffers);
  for (auto [index, extent] : enumerate(extents))
    builder.CreateStore(extent, locateSize(builder, given, index));
  beginCall(builder, *finder.getParent());
  buildIf(builder,
          builder.CreateIsNull(builder.CreateCall(&finder, {given, sizes})),
          [&] { use(sizes); });
  endCall(builder, *finder.getParent());
}

Function *mlir::pane::addEntry(Function &body, const Twine &name) {
  Module &module = *body.getParent();
  IRBuilder<> builder(module.getContext());
  Function *entry = define(builder, module, name, builder.getInt32Ty(),
                           body.getFunctionType()->params());
  beginCall(builder, module);
  callBody(builder, body, getParameters(*entry));
  endCall(builder, module);
  return entry;
}

Function *mlir::pane::addShapeFinder(const ShapeRule &rule, const Twine &name) {
  Module &module = *rule.function->getParent();
  IRBuilder<> builder(module.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  Function *packed = define(builder, module, "pane.rule.packed",
                            builder.getVoidTy(), {pointer, pointer});
  packed->setLinkage(GlobalValue::InternalLinkage);
  SmallVector<llvm::Value *> operands =
      loadSizes(builder, packed->getArg(0), 0, rule.getNumExtents());
  operands.push_back(packed->getArg(1));
  builder.CreateCall(rule.function, operands);
  builder.CreateRetVoid();
  rule.function->addFnAttr(llvm::Attribute::AlwaysInline);
  // Shapes are found before the size of the vectors is checked.
  rule.function->removeFnAttr(llvm::Attribute::VScaleRange);

  Function *finder =
      define(builder, module, name, builder.getInt32Ty(), {pointer, pointer});
  SmallVector<uint64_t> limits(rule.limits.begin(), rule.limits.end());
  limits.push_back(-1);
  Constant *table = ConstantDataArray::get(module.getContext(), limits);
  builder.CreateRet(builder.CreateCall(
      module.getOrInsertFunction("paneFindShapes", builder.getInt32Ty(),
                                 pointer, pointer, pointer, pointer, pointer),
      {packed, builder.CreateGlobalString(rule.argumentTypes),
       new GlobalVariable(module, table->getType(), /*isConstant=*/true,
                          GlobalValue::PrivateLinkage, table),
       finder->getArg(0), finder->getArg(1)}));
  return finder;
}

Function *mlir::pane::addCheckedEntry(Function &body, const ShapeRule &rule,
                                      Function &finder, const Twine &name) {
  IRBuilder<> builder(body.getContext());
  Function *entry =
      define(builder, *body.getParent(), name, builder.getInt32Ty(),
             body.getFunctionType()->params().drop_back(rule.numSizedBuffers));
  SmallVector<llvm::Value *> operands = getParameters(*entry);
  buildCheckedCall(
      builder, rule, finder, ArrayRef(operands).take_back(rule.getNumExtents()),
      [&](llvm::Value *sizes) {
        operands.append(loadSizes(builder, sizes, rule.numResultExtents,
                                  rule.numSizedBuffers));
        callBody(builder, body, operands);
      });
  return entry;
}

void mlir::pane::addShapesEntry(const ShapeRule &rule, Function &finder,
                                const Twine &name) {
  IRBuilder<> builder(finder.getContext());
  auto shapes =
      filter_to_vector(rule.resultShapes,
                       [](ArrayRef<int64_t> shape) { return !shape.empty(); });
  SmallVector<llvm::Type *> types(rule.getNumExtents(), builder.getInt64Ty());
  types.append(shapes.size(), builder.getPtrTy());
  SmallVector<llvm::Value *> parameters = getParameters(
      *define(builder, *finder.getParent(), name, builder.getInt32Ty(), types));
  auto storeShapes = [&](llvm::Value *sizes) {
    SmallVector<llvm::Value *> found =
        loadSizes(builder, sizes, 0, rule.numResultExtents);
    llvm::Value **next = found.begin();
    for (auto [shape, array] :
         zip(shapes, drop_begin(parameters, rule.getNumExtents())))
      for (auto [d, size] : enumerate(shape))
        builder.CreateStore(
            ShapedType::isDynamic(size) ? *next++ : builder.getInt64(size),
            locateSize(builder, array, d));
  };
  buildCheckedCall(builder, rule, finder,
                   ArrayRef(parameters).take_front(rule.getNumExtents()),
                   storeShapes);
}

void mlir::pane::addPackedEntry(Function &entry, const Twine &name,
                                std::optional<unsigned> numExtents) {
  IRBuilder<> builder(entry.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  Function *packed =
      define(builder, *entry.getParent(), name, builder.getInt32Ty(),
             SmallVector<llvm::Type *>(numExtents ? 2 : 1, pointer));
  packed->getArg(0)->setName("buffers");
  SmallVector<llvm::Value *> buffers;
  for (Argument &parameter : drop_end(entry.args(), numExtents.value_or(0))) {
    llvm::Value *buffer = builder.CreateLoad(
        pointer, builder.CreateConstGEP1_64(pointer, packed->getArg(0),
                                            parameter.getArgNo()));
    buffers.push_back(parameter.getType() == pointer
                          ? buffer
                          : builder.CreateLoad(parameter.getType(), buffer));
  }
  if (numExtents)
    buffers.append(loadSizes(builder, packed->getArg(1), 0, *numExtents));
  // Another library in the process may export the same name.
  entry.setDSOLocal(true);
  builder.CreateRet(builder.CreateCall(&entry, buffers));
}

void mlir::pane::replaceListByFunction(Module &module, StringRef list,
                                       StringRef name) {
  IRBuilder<> builder(module.getContext());
  define(builder, module, name, builder.getVoidTy(), {});
  if (GlobalVariable *members = module.getNamedGlobal(list)) {
    for (llvm::Value *member : members->getInitializer()->operands())
      builder.CreateCall(cast<Function>(cast<User>(member)->getOperand(1)));
    members->eraseFromParent();
  }
  builder.CreateRetVoid();
}

void mlir::pane::hideDefinitions(Module &module) {
  for (GlobalValue &value : module.global_values())
    if (!value.isDeclaration() && value.hasExternalLinkage())
      value.setLinkage(GlobalValue::InternalLinkage);
}
