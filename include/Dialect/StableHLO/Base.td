// The dialects, types and attributes that JAX's exports use.

#ifndef PANE_DIALECT_STABLEHLO_BASE_TD
#define PANE_DIALECT_STABLEHLO_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

class Imported_Dialect<string mnemonic> : Dialect {
  let name = mnemonic;
  let cppNamespace = "::mlir::pane::stablehlo";
  // Unknown ops and attributes parse, so that one message can list them all.
  code hooks = [{
    Attribute parseAttribute(DialectAsmParser &parser,
                             Type type) const override;
    void printAttribute(Attribute attribute,
                        DialectAsmPrinter &printer) const override;
    std::optional<ParseOpHook>
    getParseOperationHook(StringRef name) const override {
      return ParseOpHook(rejectCustomSyntax);
    }
  }];
  let extraClassDeclaration = hooks;
}

def StableHLO_Dialect : Imported_Dialect<"stablehlo"> {
  let extraClassDeclaration = hooks # [{
    void addAttributeDefinitions();
    void addElementwiseOps();
  }];
}
def Chlo_Dialect : Imported_Dialect<"chlo">;
def Sdy_Dialect : Imported_Dialect<"sdy">;
def Check_Dialect : Imported_Dialect<"check">;

def ShapeRule : OpInterface<"ShapeRule"> {
  let cppNamespace = "::mlir::pane::stablehlo";
  let description = [{
    One function verifies an op and gives its result types. It lets a `?` pass
    for any size, and runs again if the arguments fix that.
  }];
  let methods = [
    InterfaceMethod<"Gives the result types, or emits why there are none.",
      "::llvm::LogicalResult", "inferTypes",
      (ins "::llvm::SmallVectorImpl<::mlir::Type> &":$types)>
  ];
  let verifyWithRegions = 1;
  let verify = [{ return ::mlir::pane::stablehlo::verifyShapeRule($_op); }];
}

def Bool : Type<I1.predicate, "boolean">;
def Int : Type<And<[AnyInteger.predicate, Neg<I1.predicate>]>, "integer">;
def Real : Type<AnyFloat.predicate, "float">;
def Cplx : Type<CPred<"::mlir::pane::stablehlo::isComplexOfFloats($_self)">,
                "complex">;
def Quant : Type<CPred<"::mlir::pane::stablehlo::isUniformQuantized($_self)">,
                 "quantized">;
def Stored : Type<CPred<"::mlir::isa<::mlir::quant::AnyQuantizedType>($_self)">,
                  "storage-only quantized">;
defvar AllKinds = [Bool, Int, Real, Cplx, Quant];

def Hlo_Tensor : RankedTensorOf<!listconcat(AllKinds, [Stored])>;
def Hlo_Indices : RankedTensorOf<[Int]>;
def Hlo_Value : AnyTypeOf<[Hlo_Tensor, NestedTupleOf<[Hlo_Tensor]>]>;

class Hlo_Enum<string name, list<string> cases>
    : I32Enum<name, name, !foreach(i, !range(cases), I32EnumCase<cases[i], i>)> {
  let cppNamespace = "::mlir::pane::stablehlo";
}
def Direction : Hlo_Enum<"Direction", ["EQ", "NE", "GE", "GT", "LE", "LT"]>;
def Ordering : Hlo_Enum<"Ordering",
    ["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"]>;
def DirectionAttr
    : EnumAttr<StableHLO_Dialect, Direction, "comparison_direction">;
def OrderingAttr : EnumAttr<StableHLO_Dialect, Ordering, "comparison_type">;

def Dimensions : DefaultValuedParameter<"DenseI64ArrayAttr",
                                        "DenseI64ArrayAttr::get($_ctxt, {})">;

class Hlo_Numbers<string name, string keyword>
    : AttrDef<StableHLO_Dialect, name> {
  let mnemonic = keyword;
  let assemblyFormat = "`<` struct(params) `>`";
}

def GatherNumbers : Hlo_Numbers<"GatherNumbers", "gather"> {
  let parameters = (ins Dimensions:$offset_dims,
      Dimensions:$collapsed_slice_dims, Dimensions:$operand_batching_dims,
      Dimensions:$start_indices_batching_dims, Dimensions:$start_index_map,
      DefaultValuedParameter<"int64_t", "0">:$index_vector_dim);
}

def ScatterNumbers : Hlo_Numbers<"ScatterNumbers", "scatter"> {
  let parameters = (ins Dimensions:$update_window_dims,
      Dimensions:$inserted_window_dims, Dimensions:$input_batching_dims,
      Dimensions:$scatter_indices_batching_dims,
      Dimensions:$scatter_dims_to_operand_dims,
      DefaultValuedParameter<"int64_t", "0">:$index_vector_dim);
}

def Pointwise : NativeOpTrait<"Pointwise"> {
  let cppNamespace = "::mlir::pane::stablehlo";
}

// A row of the tables of elementwise ops. `rule` is an ElementRule.
class Pointwise_Op<Dialect dialect, string mnemonic, int arity,
                   list<Type> kinds, string rule = "Same">
    : Op<dialect, mnemonic,
         [Pointwise, DeclareOpInterfaceMethods<ShapeRule>]> {
  dag attributes = (ins OptionalAttr<AnyAttr>:$result_accuracy);
  let arguments = !con((ins Variadic<RankedTensorOf<kinds>>:$inputs),
                       attributes);
  let results = (outs Hlo_Tensor:$result);
  let assemblyFormat = [{
    $inputs attr-dict `:`
    custom<Signature>(ref($inputs), type($inputs), type($result))
  }];
  let extraClassDefinition = [{
    LogicalResult $cppClass::inferTypes(SmallVectorImpl<Type> &types) {
      return inferPointwise(*this, }] # arity # ", ElementRule::" # rule # [{,
                            types);
    }
  }];
}

#endif // PANE_DIALECT_STABLEHLO_BASE_TD
