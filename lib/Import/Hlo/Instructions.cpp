// The table of HLO's opcodes, and the translation of each to StableHLO.

#include "Dialect/StableHLO/Ops.h"
#include "Draft.h"
#include "Import/Passes.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

#include <set>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::hlo;
using namespace mlir::pane::stablehlo;

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

/// Reads `1_2x3_4`, and gives the nth numbers of all dimensions as list n.
/// Numbers that a dimension leaves out, after the first `required`, are 0.
template <size_t Count>
static std::array<SmallVector<int64_t>, Count>
readPerDimension(Cursor &cursor, size_t required = Count) {
  std::array<SmallVector<int64_t>, Count> lists;
  do {
    for (auto [i, list] : llvm::enumerate(lists)) {
      if (i && i < required)
        cursor.expect("_");
      list.push_back(i < required || cursor.accept("_") ? cursor.integer() : 0);
    }
  } while (cursor.accept("x"));
  return lists;
}

static void readWindowField(Draft &d, Cursor &cursor) {
  StringRef field = cursor.name();
  cursor.expect("=");
  if (field == "pad") {
    auto [low, high] = readPerDimension<2>(cursor);
    SmallVector<int64_t> pairs;
    for (auto [before, after] : llvm::zip(low, high))
      pairs.append({before, after});
    auto type =
        RankedTensorType::get({std::ssize(low), 2}, d.builder.getI64Type());
    return d.set("padding", DenseIntElementsAttr::get(type, pairs));
  }
  bool dilates = d.instruction.opcode == "reduce-window";
  StringRef name = field == "size"                    ? "window_dimensions"
                   : field == "stride"                ? "window_strides"
                   : field == "lhs_dilate" && dilates ? "base_dilations"
                   : field == "rhs_dilate" && dilates ? "window_dilations"
                                                      : "";
  if (name.empty())
    return d.source.fail(field, "the window field '" + field +
                                    "' is not supported on this op");
  d.setList(name, readPerDimension<1>(cursor)[0]);
}

static void readWindow(Draft &d) {
  d.setList("window_dimensions", {});
  if (d.has("window"))
    d.read("window", [&](Cursor &cursor) {
      cursor.expect("{");
      while (!cursor.atEnd() && !cursor.startsWith("}"))
        readWindowField(d, cursor);
      cursor.expect("}");
    });
}

template <typename Attr>
static void readEnum(Draft &d, StringRef key, StringRef name) {
  d.read(key, [&](Cursor &cursor) {
    StringRef word = cursor.name();
    if (auto value = symbolizeEnum<decltype(Attr().getValue())>(word))
      return d.set(name, Attr::get(d.source.context, *value));
    d.source.fail(word, "'" + word + "' is not a comparison " + key);
  });
}

static void setInteger32(Draft &d, StringRef key) {
  int64_t number = d.readInteger(key);
  if (!llvm::isInt<32>(number))
    d.fail(key + " " + Twine(number) + " is out of range");
  d.set(key, d.builder.getI32IntegerAttr(static_cast<int32_t>(number)));
}

static void setOneDimension(Draft &d) {
  ArrayRef<int64_t> dims = d.readList("dimensions");
  if (dims.size() != 1)
    return d.fail("'dimensions' must name one dimension");
  d.set("dimension", d.builder.getI64IntegerAttr(dims.front()));
}

static void readCompare(Draft &d) {
  readEnum<DirectionAttr>(d, "direction", "comparison_direction");
  if (d.has("type"))
    readEnum<OrderingAttr>(d, "type", "compare_type");
}

static void readSlice(Draft &d) {
  SmallVector<int64_t> starts, limits, strides;
  d.read("slice", [&](Cursor &cursor) {
    cursor.list("{", "}", [&] {
      cursor.expect("[");
      starts.push_back(cursor.integer());
      cursor.expect(":");
      limits.push_back(cursor.integer());
      strides.push_back(cursor.accept(":") ? cursor.integer() : 1);
      cursor.expect("]");
    });
  });
  d.setList("start_indices", starts);
  d.setList("limit_indices", limits);
  d.setList("strides", strides);
}

static void readPad(Draft &d) {
  std::array<SmallVector<int64_t>, 3> lists;
  if (d.has("padding"))
    d.read("padding",
           [&](Cursor &cursor) { lists = readPerDimension<3>(cursor, 2); });
  d.setList("edge_padding_low", lists[0]);
  d.setList("edge_padding_high", lists[1]);
  d.setList("interior_padding", lists[2]);
}

static void readGather(Draft &d) {
  d.set("slice_sizes", d.readList("slice_sizes"));
  d.set("dimension_numbers",
        GatherNumbersAttr::get(d.source.context, d.readList("offset_dims"),
                               d.readList("collapsed_slice_dims"),
                               d.readList("operand_batching_dims"),
                               d.readList("start_indices_batching_dims"),
                               d.readList("start_index_map"),
                               d.readInteger("index_vector_dim")));
}

static void readScatter(Draft &d) {
  d.set("scatter_dimension_numbers",
        ScatterNumbersAttr::get(d.source.context,
                                d.readList("update_window_dims"),
                                d.readList("inserted_window_dims"),
                                d.readList("input_batching_dims"),
                                d.readList("scatter_indices_batching_dims"),
                                d.readList("scatter_dims_to_operand_dims"),
                                d.readInteger("index_vector_dim")));
  d.set("unique_indices",
        d.builder.getBoolAttr(
            d.instruction.attributes.lookup("unique_indices") == "true"));
}

/// Older HLO gives all starts as one vector, the operand at `position`.
static void splitStarts(Draft &d, size_t position) {
  if (d.operands.size() != position + 1)
    return;
  auto vector = dyn_cast<RankedTensorType>(d.operands.back().getType());
  auto whole = dyn_cast<RankedTensorType>(d.operands.front().getType());
  if (!vector || !whole || vector.getShape() != ArrayRef(whole.getRank()))
    return;
  Value starts = d.operands.pop_back_val();
  for (int64_t i : llvm::seq(whole.getRank())) {
    Value one =
        SliceOp::create(d.builder, d.loc, vector.clone({1}), starts,
                        ArrayRef(i), ArrayRef(i + 1), ArrayRef<int64_t>(1));
    d.operands.push_back(ReshapeOp::create(
        d.builder, d.loc, vector.clone(ArrayRef<int64_t>()), one));
  }
}

//===----------------------------------------------------------------------===//
// Instructions that are not one op
//===----------------------------------------------------------------------===//

static Value buildLiteral(Draft &d, Cursor &cursor, Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    DenseElementsAttr elements = parseLiteral(cursor, tensor);
    return elements ? ConstantOp::create(d.builder, d.loc, type,
                                         ElementsAttr(elements))
                    : Value();
  }
  SmallVector<Value> members;
  cursor.expect("(");
  for (Type member : cast<TupleType>(type)) {
    if (!members.empty())
      cursor.expect(",");
    members.push_back(buildLiteral(d, cursor, member));
  }
  cursor.expect(")");
  return d.source.failed ? Value()
                         : TupleOp::create(d.builder, d.loc, type, members);
}

static Value buildConstant(Draft &d) {
  if (!d.type && !d.requireShape())
    return nullptr;
  Cursor cursor(d.source, d.instruction.literal);
  Value constant = buildLiteral(d, cursor, d.type);
  cursor.expectEnd();
  return constant;
}

static Value buildCall(Draft &d) {
  func::FuncOp callee = d.readCallee(d.has("calls") ? "calls" : "to_apply");
  if (!callee)
    return nullptr;
  d.type = d.type ? d.type : callee.getResultTypes().front();
  d.set("callee", SymbolRefAttr::get(callee));
  return d.finish("func.call");
}

static Value buildConditional(Draft &d) {
  SmallVector<func::FuncOp> branches;
  if (d.has("branch_computations"))
    d.read("branch_computations", [&](Cursor &cursor) {
      cursor.list("{", "}", [&] { branches.push_back(d.readCallee(cursor)); });
    });
  else
    branches = {d.readCallee("true_computation"),
                d.readCallee("false_computation")};
  if (!d.requireOperands(branches.size() + 1))
    return nullptr;
  for (auto [i, branch] : llvm::enumerate(branches))
    d.addRegion(branch, d.operands[i + 1]);
  d.operands.truncate(1);
  bool isPredicate = getElementTypeOrSelf(d.operands[0]).isInteger(1);
  return d.finish(isPredicate ? "stablehlo.if" : "stablehlo.case");
}

/// The dimensions in the order in which memory holds them, major first.
static SmallVector<int64_t> getMemoryOrder(const std::optional<Shape> &shape,
                                           RankedTensorType type) {
  if (!shape || shape->minorToMajor.empty())
    return llvm::to_vector(llvm::seq(type.getRank()));
  return llvm::to_vector(llvm::reverse(shape->minorToMajor));
}

/// Reads the operand's bytes, in its layout, as the result in that layout.
static Value buildBitcast(Draft &d) {
  if (!d.requireOperands(1) || !d.requireShape())
    return nullptr;
  const std::optional<Shape> &source =
      d.scope.computation.instructions[d.instruction.operands[0]].shape;
  auto from = dyn_cast<RankedTensorType>(d.operands[0].getType());
  auto to = cast<RankedTensorType>(d.type);
  if (!from || !from.hasStaticShape() || !to.hasStaticShape() ||
      d.instruction.shape->isTiled || (source && source->isTiled)) {
    d.fail("'bitcast' needs tensors of known sizes, in layouts without tiles");
    return nullptr;
  }
  SmallVector<int64_t> fromOrder = getMemoryOrder(source, from);
  SmallVector<int64_t> toOrder = getMemoryOrder(d.instruction.shape, to);
  Value bytes = TransposeOp::create(
      d.builder, d.loc,
      from.clone(applyPermutation(from.getShape(), fromOrder)), d.operands[0],
      fromOrder);
  if (from.getElementType() != to.getElementType()) {
    auto countBits = [](Type type) -> int64_t {
      return type.isIntOrFloat() && !type.isInteger(1)
                 ? type.getIntOrFloatBitWidth()
                 : 8 * getElementBytes(type);
    };
    int64_t fromSize = countBits(from.getElementType());
    int64_t toSize = countBits(to.getElementType());
    int64_t count = std::min(from.getNumElements(), to.getNumElements());
    auto group = [&](RankedTensorType type, int64_t parts) {
      return parts > 1 ? type.clone({count, parts}) : type.clone({count});
    };
    bytes = BitcastConvertOp::create(
        d.builder, d.loc, group(to, fromSize / toSize),
        ReshapeOp::create(d.builder, d.loc, group(from, toSize / fromSize),
                          bytes));
  }
  bytes = ReshapeOp::create(d.builder, d.loc,
                            to.clone(applyPermutation(to.getShape(), toOrder)),
                            bytes);
  return TransposeOp::create(d.builder, d.loc, to, bytes,
                             invertPermutationVector(toOrder));
}

static Value buildScan(Draft &d) {
  setOneDimension(d);
  for (StringRef flag : {"is_associative", "is_reverse"})
    d.set(flag, d.builder.getBoolAttr(d.instruction.attributes.lookup(flag) ==
                                      "true"));
  d.addRegion(d.readCallee("to_apply"));
  return d.finish("chlo.scan", d.operands.size());
}

static Value buildTuple(Draft &d) {
  if (!d.type)
    d.type = d.builder.getTupleType(ValueRange(d.operands).getTypes());
  return d.finish("stablehlo.tuple");
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

namespace {
struct Opcode {
  StringLiteral name;
  /// The StableHLO op that it becomes, after `prepare`.
  StringLiteral op = "";
  void (*prepare)(Draft &) = nullptr;
  /// Serves in place of those two.
  Value (*build)(Draft &) = nullptr;
};
} // namespace

static void needShape(Draft &d) { d.requireShape(); }
static void readDimensions(Draft &d) {
  d.set("dimensions", d.readList("dimensions"));
}

static void readAssociativeMark(Draft &d) {
  if (d.instruction.attributes.lookup("frontend_attributes")
          .contains(stablehlo::associativeMark))
    d.set("mhlo.frontend_attributes",
          d.builder.getDictionaryAttr(d.builder.getNamedAttr(
              stablehlo::associativeMark, d.builder.getUnitAttr())));
}

/// Elementwise ops without attributes are found by their names instead.
constexpr Opcode opcodes[] = {
    {"parameter"},
    {"constant", "constant", nullptr, buildConstant},
    {"bitcast", "", nullptr, buildBitcast},
    {"call", "", nullptr, buildCall},
    {"fusion", "", nullptr, buildCall},
    {"scan", "", nullptr, buildScan},
    {"conditional", "case", nullptr, buildConditional},
    {"tuple", "tuple", nullptr, buildTuple},
    {"copy", "optimization_barrier"},
    {"opt-barrier", "optimization_barrier", readAssociativeMark},
    {"custom-call", "custom_call",
     [](Draft &d) {
       StringRef target = d.instruction.attributes.lookup("custom_call_target");
       d.set("call_target_name", d.builder.getStringAttr(target.trim('"')));
     }},
    {"convert", "convert", needShape},
    {"bitcast-convert", "bitcast_convert", needShape},
    {"reshape", "reshape", needShape},
    {"compare", "compare", readCompare},
    {"slice", "slice", readSlice},
    {"pad", "pad", readPad},
    {"gather", "gather", readGather},
    {"scatter", "scatter", readScatter},
    {"reduce", "reduce", readDimensions},
    {"reverse", "reverse", readDimensions},
    {"map", "map", needShape},
    {"reduce-window", "reduce_window", readWindow},
    {"concatenate", "concatenate", setOneDimension},
    {"get-dimension-size", "get_dimension_size", setOneDimension},
    {"get-tuple-element", "get_tuple_element",
     [](Draft &d) { setInteger32(d, "index"); }},
    {"reduce-precision", "reduce_precision",
     [](Draft &d) {
       setInteger32(d, "exponent_bits");
       setInteger32(d, "mantissa_bits");
     }},
    {"iota", "iota",
     [](Draft &d) {
       d.requireShape();
       d.set("iota_dimension",
             d.builder.getI64IntegerAttr(d.readInteger("iota_dimension")));
     }},
    {"broadcast", "broadcast_in_dim",
     [](Draft &d) {
       d.requireShape();
       d.set("broadcast_dimensions", d.readList("dimensions"));
     }},
    {"transpose", "transpose",
     [](Draft &d) { d.set("permutation", d.readList("dimensions")); }},
    {"dynamic-slice", "dynamic_slice",
     [](Draft &d) {
       splitStarts(d, 1);
       d.set("slice_sizes", d.readList("dynamic_slice_sizes"));
     }},
    {"dynamic-update-slice", "dynamic_update_slice",
     [](Draft &d) { splitStarts(d, 2); }},
    {"select-and-scatter", "select_and_scatter",
     [](Draft &d) {
       readWindow(d);
       d.addRegion(d.readCallee("select"));
       d.addRegion(d.readCallee("scatter"));
     }},
    {"while", "while",
     [](Draft &d) {
       d.addRegion(d.readCallee("condition"));
       d.addRegion(d.readCallee("body"));
     }},
};

constexpr const char *chloOpcodes[] = {
    "acos", "acosh", "asin", "asinh", "atanh", "cosh", "erf", "mulhi", "sinh"};

static const Opcode *findOpcode(StringRef name) {
  const Opcode *found = llvm::find_if(
      opcodes, [&](const Opcode &opcode) { return opcode.name == name; });
  return found == std::end(opcodes) ? nullptr : found;
}

std::string pane::findOpForOpcode(MLIRContext *context, StringRef opcode) {
  if (const Opcode *found = findOpcode(opcode))
    return found->op.empty() ? "" : ("stablehlo." + found->op).str();
  std::string mnemonic = opcode.str();
  llvm::replace(mnemonic, '-', '_');
  if (llvm::is_contained(chloOpcodes, opcode))
    return "chlo." + mnemonic;
  std::string name = "stablehlo." + mnemonic;
  bool isOpcode = !opcode.contains('_') && !opcode.starts_with("uniform") &&
                  OperationName(name, context).hasTrait<Pointwise>();
  return isOpcode ? name : "";
}

SmallVector<std::string> pane::listOpcodes(MLIRContext *context) {
  std::set<std::string> names(std::begin(chloOpcodes), std::end(chloOpcodes));
  for (const Opcode &opcode : opcodes)
    names.insert(opcode.name.str());
  for (OperationName op : context->getRegisteredOperations()) {
    std::string name = op.stripDialect().str();
    llvm::replace(name, '_', '-');
    if (!findOpForOpcode(context, name).empty())
      names.insert(name);
  }
  return llvm::to_vector(names);
}

std::optional<std::string>
hlo::describeUnsupported(MLIRContext *context, const Instruction &instruction) {
  StringRef opcode = instruction.opcode;
  StringRef target =
      instruction.attributes.lookup("custom_call_target").trim('"');
  using enum CallTarget;
  if (opcode == "custom-call" &&
      !llvm::is_contained({Annotation, Function, Allocation},
                          classifyCallTarget(target)))
    return (opcode + " @" + target).str();
  if (findOpcode(opcode) || !findOpForOpcode(context, opcode).empty())
    return std::nullopt;
  return opcode.str();
}

Value hlo::translateInstruction(const Scope &scope,
                                const Instruction &instruction) {
  Draft d(scope, instruction);
  const Opcode *opcode = findOpcode(instruction.opcode);
  if (d.source.failed)
    return nullptr;
  if (opcode && opcode->build)
    return opcode->build(d);
  if (opcode && opcode->prepare)
    opcode->prepare(d);
  size_t resultCount = 1;
  if (llvm::is_contained({"reduce", "reduce-window", "scatter", "map"},
                         instruction.opcode)) {
    d.addRegion(d.readCallee("to_apply"));
    if (instruction.opcode != "map")
      resultCount = std::max<size_t>(d.operands.size() / 2, 1);
  }
  return d.finish(findOpForOpcode(d.source.context, instruction.opcode),
                  resultCount);
}
