// A program that has been read, on its way to the core form.

#include "Driver/Program.h"
#include "Compilation.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Dialect/Pane/PaneOps.h"
#include "DiskCache.h"
#include "Import/Entry.h"
#include "Record.h"
#include "Serialized.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/Limits.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

static_assert(ArrayType::dynamic == ShapedType::kDynamic);

static std::optional<ArrayType> getArrayType(Type type) {
  ArrayType array;
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    array.shape.assign(tensor.getShape().begin(), tensor.getShape().end());
    type = tensor.getElementType();
  }
  if (type.isIndex())
    type = IntegerType::get(type.getContext(), 64);
  if (!isElementType(type))
    return std::nullopt;
  std::string name = isUnsigned(type) && !type.isInteger(1) ? "u" : "";
  llvm::raw_string_ostream(name) << getStorageType(type);
  array.element = ElementFormat::find(&ElementFormat::name, name);
  return array;
}

/// The result that takes over the donated `argument`: the one that it names,
/// or else the first of its type that is still free.
static void assignDonor(func::FuncOp entry, unsigned argument,
                        Signature &signature) {
  auto named =
      entry.getArgAttrOfType<IntegerAttr>(argument, "tf.aliasing_output");
  if (!named && !entry.getArgAttr(argument, "jax.buffer_donor"))
    return;
  for (auto [index, donor] : llvm::enumerate(signature.donors)) {
    if (!donor && signature.results[index] == signature.arguments[argument] &&
        (!named || named.getValue() == index)) {
      donor = argument;
      return;
    }
  }
}

static FailureOr<Signature> readSignature(Compilation &compilation) {
  func::FuncOp entry = compilation.getEntry();
  auto convert = [&](TypeRange types, StringRef role,
                     std::vector<ArrayType> &arrays) -> LogicalResult {
    for (auto [index, type] : llvm::enumerate(types)) {
      std::optional<ArrayType> array = getArrayType(type);
      if (!array)
        return emitError(entry.getLoc())
               << role << " " << index << " of @" << entry.getName()
               << " has the type " << type
               << ", but only scalars and ranked tensors of the element types "
                  "in docs/semantics.md can be passed";
      arrays.push_back(*array);
    }
    return success();
  };
  bool hasBuffers = compilation.getForm() >= Form::Kernel;
  FailureOr<FunctionType> type =
      hasBuffers ? readKernelSignature(entry) : entry.getFunctionType();
  Signature signature;
  if (failed(type) ||
      failed(convert(type->getInputs(), "argument", signature.arguments)) ||
      failed(convert(type->getResults(), "result", signature.results)))
    return failure();
  signature.donors.resize(signature.results.size());
  for (unsigned i = 0; i < type->getNumInputs(); ++i)
    assignDonor(entry, i, signature);
  if (hasBuffers)
    for (auto [result, donor] : llvm::enumerate(signature.donors))
      if (auto number = entry.getArgAttrOfType<IntegerAttr>(
              type->getNumInputs() + result, kernel::attrs::mayAlias))
        donor = number.getInt();
  return signature;
}

static RankedTensorType getBoxType(Type scalar) {
  return RankedTensorType::get(
      {},
      scalar.isIndex() ? IntegerType::get(scalar.getContext(), 64) : scalar);
}

static void boxArgument(OpBuilder &builder, BlockArgument argument) {
  Location loc = argument.getLoc();
  Type scalar = argument.getType();
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(argument.getUses()));
  argument.setType(getBoxType(scalar));
  // The core form has no unsigned scalars, but a start may be a tensor.
  if (scalar.isUnsignedInteger())
    llvm::erase_if(uses, [](OpOperand *use) {
      return isa<DynamicSliceOp, DynamicUpdateSliceOp>(use->getOwner());
    });
  if (uses.empty())
    return;
  Value value = tensor::ExtractOp::create(builder, loc, argument, ValueRange());
  if (scalar.isIndex())
    value = arith::IndexCastOp::create(builder, loc, scalar, value);
  for (OpOperand *use : uses)
    use->set(value);
}

static Value boxResult(OpBuilder &builder, Location loc, Value value) {
  RankedTensorType box = getBoxType(value.getType());
  if (auto extract = value.getDefiningOp<tensor::ExtractOp>())
    if (extract.getTensor().getType() == box)
      return extract.getTensor();
  if (value.getType().isIndex())
    value =
        arith::IndexCastOp::create(builder, loc, box.getElementType(), value);
  return tensor::FromElementsOp::create(builder, loc, box, value);
}

/// Makes each scalar argument and result a rank-0 tensor, so that every target
/// is called with buffers alone.
static void boxScalars(func::FuncOp entry) {
  auto builder = OpBuilder::atBlockBegin(&entry.front());
  builder.getContext()
      ->loadDialect<arith::ArithDialect, tensor::TensorDialect>();
  for (BlockArgument argument : entry.getArguments())
    if (!isa<TensorType>(argument.getType()))
      boxArgument(builder, argument);
  SmallVector<Type> results(entry.getResultTypes());
  for (auto [index, type] : llvm::enumerate(results)) {
    if (isa<TensorType>(type))
      continue;
    type = getBoxType(type);
    for (auto exit : entry.getOps<func::ReturnOp>()) {
      builder.setInsertionPoint(exit);
      exit.setOperand(
          index, boxResult(builder, exit.getLoc(), exit.getOperand(index)));
    }
  }
  entry.setType(
      builder.getFunctionType(entry.front().getArgumentTypes(), results));
}

Expected<Program> Program::load(StringRef path, const LoadOptions &options) {
  auto text = readProgramFile(path);
  if (text)
    text = deserialize(std::move(*text));
  if (!text)
    return text.takeError();
  return load(std::move(*text), options);
}

bool Signature::isStatic() const {
  return llvm::all_of(llvm::concat<const ArrayType>(arguments, results),
                      std::mem_fn(&ArrayType::isStatic));
}

/// Takes from the cache what `work` would find out, or else does it.
Error Program::recallOr(function_ref<Error()> work) {
  if (!cacheEntry)
    return work();
  if (auto known = compilation ? std::nullopt : cacheEntry->read()) {
    record::decode(*known, name, signature.arguments, signature.results,
                   signature.donors);
    return Error::success();
  }
  if (Error error = work())
    return error;
  // An entry has no room for these.
  if (compilation->getResumption() || compilation->hasWarned() ||
      !checks.empty())
    cacheEntry = nullptr;
  else
    cacheEntry->write(record::encode(name, signature.arguments,
                                     signature.results, signature.donors));
  return Error::success();
}

Error Program::parse() {
  compilation = std::make_shared<Compilation>(text, options);
  if (Error error = compilation->parse())
    return error;
  FailureOr<Signature> declared = readSignature(*compilation);
  if (failed(declared))
    return compilation->takeFailure();
  signature = std::move(*declared);
  name = ("@" + compilation->getEntry().getName()).str();
  return Error::success();
}

Expected<Program> Program::load(std::unique_ptr<llvm::MemoryBuffer> text,
                                const LoadOptions &options) {
  if (text->getBufferSize() > maxProgramBytes)
    return badInput("the text passes the limit of 4 GiB for a program");
  Program program;
  program.options = options;
  // The file's name goes into the messages of failed checks.
  if (options.useCache && !options.verifyEach && !options.remarks)
    if (auto entry = CacheEntry::locate(
            {text->getBuffer(), text->getBufferIdentifier(), options.entry,
             llvm::toStringRef(options.liftChecks)}))
      program.cacheEntry = std::make_shared<CacheEntry>(*entry);
  program.text = std::move(text);
  if (Error error = program.recallOr([&] { return program.parse(); }))
    return error;
  return program;
}

Expected<std::shared_ptr<Compilation>> Program::getCompilation() const {
  if (compilation)
    return compilation;
  Program twin = *this;
  if (Error error = twin.parse())
    return error;
  if (Error error = importedFor ? twin.convert(*importedFor) : Error::success())
    return error;
  return compilation = twin.compilation;
}

StringRef Program::getChip() const {
  return compilation && compilation->getResumption()
             ? StringRef(compilation->getResumption()->chip)
             : "";
}

Error Program::checkArgument(unsigned index, const ArrayType &actual) const {
  if (signature.arguments[index].accepts(actual))
    return Error::success();
  return badInput("is " + actual.str() + ", but " + name + " takes " +
                  signature.arguments[index].str());
}

Expected<std::vector<ArrayType>>
Program::parseArgumentTypes(ArrayRef<std::string> texts) const {
  if (texts.size() != signature.arguments.size())
    return badInput(name + " takes " +
                    countOf(signature.arguments.size(), "argument") +
                    ", but got " + Twine(texts.size()));
  std::vector<ArrayType> types;
  for (auto [index, text] : llvm::enumerate(texts)) {
    Expected<ArrayType> type = ArrayType::parse(text);
    if (Error error = type ? checkArgument(index, *type) : type.takeError())
      return about("argument " + Twine(index), std::move(error));
    types.push_back(*type);
  }
  return types;
}

Error Program::import(ArrayRef<ArrayType> arguments) {
  importedFor = arguments;
  if (cacheEntry)
    cacheEntry = std::make_shared<CacheEntry>(
        cacheEntry->extend({"import", record::encode(*importedFor)}));
  return recallOr([&]() -> Error {
    if (Error error = compilation ? Error::success() : parse())
      return error;
    return convert(*importedFor);
  });
}

Expected<Program>
Program::importReference(ArrayRef<ArrayType> arguments) const {
  Program reference;
  reference.text = text;
  reference.options = options;
  reference.options.remarks = false;
  if (Error error = reference.parse())
    return error;
  if (Error error = reference.compilation->dropSchedules())
    return error;
  if (Error error = reference.import(arguments))
    return error;
  return reference;
}

Error Program::convert(ArrayRef<ArrayType> arguments) {
  if (compilation->getForm() >= Form::Kernel)
    return Error::success();
  func::FuncOp entry = compilation->getEntry();
  auto areStatic = [](ArrayRef<ArrayType> types) {
    return llvm::all_of(types, std::mem_fn(&ArrayType::isStatic));
  };
  if (compilation->getForm() == Form::Core && !signature.isStatic() &&
      (areStatic(arguments) || arguments != ArrayRef(signature.arguments))) {
    auto shapes = llvm::map_to_vector(
        arguments, [](const ArrayType &type) { return ArrayRef(type.shape); });
    if (failed(refineArguments(entry, shapes)))
      return compilation->takeFailure();
  }
  boxScalars(entry);
  if (compilation->getOptions().liftChecks)
    liftChecks(entry);
  if (Error error = compilation->import())
    return error;

  entry = compilation->getEntry();
  FailureOr<Signature> imported = readSignature(*compilation);
  if (failed(imported))
    return compilation->takeFailure();
  signature = std::move(*imported);
  for (auto [index, type] : llvm::enumerate(signature.results))
    if (!type.isStatic() && areStatic(signature.arguments))
      return badInput("result " + Twine(index) + " of " + name + " is " +
                      type.str() + ", whose shape the arguments do not fix");
  for (const LiftedCheck &check : getLiftedChecks(entry))
    checks.push_back({check.result,
                      formatLocation(check.location),
                      check.name.str(),
                      {.absolute = check.tolerance,
                       .maxUlps = check.maxUlps,
                       .zerosAreEqual = true}});
  return Error::success();
}
