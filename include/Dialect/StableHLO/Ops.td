// StableHLO's ops, but for the rows of Elementwise.td.

include "Dialect/StableHLO/Base.td"
include "mlir/IR/SymbolInterfaces.td"

class Hlo_Op<string mnemonic, list<Trait> traits = []>
    : Op<StableHLO_Dialect, mnemonic,
         !listconcat(traits, [DeclareOpInterfaceMethods<ShapeRule>])>;

// An op with one result, written as `head` and then its types.
class Hlo_TensorOp<string mnemonic, dag inputs, string head>
    : Hlo_Op<mnemonic> {
  let arguments = inputs;
  let results = (outs Hlo_Tensor:$result);
  let assemblyFormat =
      head # " attr-dict `:` functional-type(operands, results)";
}

//===----------------------------------------------------------------------===//
// Elementwise ops with attributes
//===----------------------------------------------------------------------===//

def Hlo_CompareOp
    : Pointwise_Op<StableHLO_Dialect, "compare", 2, AllKinds, "Boolean"> {
  let attributes = (ins DirectionAttr:$comparison_direction,
                        OptionalAttr<OrderingAttr>:$compare_type);
  let assemblyFormat = [{
    $comparison_direction `,` custom<Compared>($inputs, $compare_type)
    attr-dict `:` functional-type(operands, results)
  }];
}

def Hlo_ReducePrecisionOp
    : Pointwise_Op<StableHLO_Dialect, "reduce_precision", 1, [Real, Quant]> {
  let attributes = (ins ConfinedAttr<I32Attr, [IntPositive]>:$exponent_bits,
                        ConfinedAttr<I32Attr, [IntNonNegative]>:$mantissa_bits);
  let assemblyFormat = [{
    custom<Leading>($inputs) `format` `=`
    custom<FloatFormat>($exponent_bits, $mantissa_bits) attr-dict `:`
    custom<Signature>(ref($inputs), type($inputs), type($result))
  }];
}

def Hlo_BitcastConvertOp
    : Hlo_TensorOp<"bitcast_convert", (ins Hlo_Tensor:$input), "$input">;

//===----------------------------------------------------------------------===//
// Making and moving elements
//===----------------------------------------------------------------------===//

def Hlo_ConstantOp : Hlo_Op<"constant"> {
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Hlo_Tensor:$result);
  let hasCustomAssemblyFormat = 1;
}

def Hlo_IotaOp : Hlo_Op<"iota"> {
  let arguments = (ins I64Attr:$iota_dimension);
  let results = (outs RankedTensorOf<AllKinds>:$result);
  let assemblyFormat = "`dim` `=` $iota_dimension attr-dict `:` type($result)";
}

def Hlo_GetDimensionSizeOp : Hlo_TensorOp<"get_dimension_size",
    (ins Hlo_Tensor:$input, I64Attr:$dimension),
    "$input `,` `dim` `=` $dimension">;

def Hlo_BroadcastInDimOp : Hlo_TensorOp<"broadcast_in_dim",
    (ins Hlo_Tensor:$input, DenseI64ArrayAttr:$broadcast_dimensions),
    "$input `,` `dims` `=` $broadcast_dimensions">;

def Hlo_BroadcastOp : Hlo_TensorOp<"broadcast",
    (ins Hlo_Tensor:$input, DenseI64ArrayAttr:$broadcast_sizes),
    "$input `,` `sizes` `=` $broadcast_sizes">;

def Hlo_ReshapeOp : Hlo_TensorOp<"reshape", (ins Hlo_Tensor:$input), "$input">;

def Hlo_TransposeOp : Hlo_TensorOp<"transpose",
    (ins Hlo_Tensor:$input, DenseI64ArrayAttr:$permutation),
    "$input `,` `dims` `=` $permutation">;

def Hlo_ReverseOp : Hlo_Op<"reverse"> {
  let arguments = (ins Hlo_Tensor:$input, DenseI64ArrayAttr:$dimensions);
  let results = (outs Hlo_Tensor:$result);
  let assemblyFormat = [{
    $input `,` `dims` `=` $dimensions attr-dict `:`
    custom<UnarySignature>(type($input), type($result))
  }];
}

def Hlo_SliceOp : Hlo_TensorOp<"slice",
    (ins Hlo_Tensor:$input, DenseI64ArrayAttr:$start_indices,
         DenseI64ArrayAttr:$limit_indices, DenseI64ArrayAttr:$strides),
    "$input custom<Ranges>($start_indices, $limit_indices, $strides)">;

def Hlo_PadOp : Hlo_TensorOp<"pad",
    (ins Hlo_Tensor:$input, Hlo_Tensor:$padding_value,
         DenseI64ArrayAttr:$edge_padding_low,
         DenseI64ArrayAttr:$edge_padding_high,
         DenseI64ArrayAttr:$interior_padding),
    [{$input `,` $padding_value `,` `low` `=` $edge_padding_low `,`
      `high` `=` $edge_padding_high `,` `interior` `=` $interior_padding}]>;

def Hlo_ConcatenateOp : Hlo_TensorOp<"concatenate",
    (ins Variadic<Hlo_Tensor>:$inputs, I64Attr:$dimension),
    "custom<Leading>($inputs) `dim` `=` $dimension">;

def Hlo_DynamicSliceOp : Hlo_TensorOp<"dynamic_slice",
    (ins Hlo_Tensor:$input, Variadic<0DTensorOf<[Int]>>:$starts,
         DenseI64ArrayAttr:$slice_sizes),
    "$input `,` custom<Leading>($starts) `sizes` `=` $slice_sizes">;

def Hlo_DynamicUpdateSliceOp : Hlo_TensorOp<"dynamic_update_slice",
    (ins Hlo_Tensor:$input, Hlo_Tensor:$update,
         Variadic<0DTensorOf<[Int]>>:$starts), "operands">;

def Hlo_GatherOp : Hlo_Op<"gather"> {
  let arguments = (ins Hlo_Tensor:$input, Hlo_Indices:$indices,
      GatherNumbers:$dimension_numbers, DenseI64ArrayAttr:$slice_sizes,
      OptionalAttr<BoolAttr>:$indices_are_sorted);
  let results = (outs Hlo_Tensor:$result);
  let extraClassDeclaration = "IndexMapping getMapping();";
}

//===----------------------------------------------------------------------===//
// Ops with a region on rank-0 tensors
//===----------------------------------------------------------------------===//

// An op whose operands are cut into groups by their number.
class Hlo_VariadicOp<string mnemonic, dag attributes> : Hlo_Op<mnemonic> {
  let arguments = !con((ins Variadic<Hlo_Tensor>:$tensors), attributes);
  let results = (outs Variadic<Hlo_Tensor>:$results);
  let regions = (region SizedRegion<1>:$body);
  code inputs = [{
    OperandRange getInputs() {
      return getOperands().take_front(getNumResults());
    }
  }];
  code inits = [{
    OperandRange getInits() { return getOperands().take_back(getNumResults()); }
  }];
}

def Hlo_ReduceOp
    : Hlo_VariadicOp<"reduce", (ins DenseI64ArrayAttr:$dimensions)> {
  let extraClassDeclaration = inputs # inits;
  let hasCustomAssemblyFormat = 1;
}

def Hlo_ReduceWindowOp : Hlo_VariadicOp<"reduce_window",
    (ins DenseI64ArrayAttr:$window_dimensions,
         OptionalAttr<DenseI64ArrayAttr>:$window_strides,
         OptionalAttr<DenseI64ArrayAttr>:$base_dilations,
         OptionalAttr<DenseI64ArrayAttr>:$window_dilations,
         OptionalAttr<I64ElementsAttr>:$padding)> {
  let extraClassDeclaration = inputs # inits;
}

def Hlo_ScatterOp : Hlo_VariadicOp<"scatter",
    (ins ScatterNumbers:$scatter_dimension_numbers,
         OptionalAttr<BoolAttr>:$indices_are_sorted,
         OptionalAttr<BoolAttr>:$unique_indices)> {
  let extraClassDeclaration = inputs # [{
    Value getIndices() { return getOperand(getNumResults()); }
    OperandRange getUpdates() {
      return getOperands().take_back(getNumResults());
    }
    IndexMapping getMapping();
  }];
}

def Hlo_SelectAndScatterOp : Hlo_Op<"select_and_scatter"> {
  let arguments = (ins Hlo_Tensor:$input, Hlo_Tensor:$source, Hlo_Tensor:$init,
      OptionalAttr<DenseI64ArrayAttr>:$window_dimensions,
      OptionalAttr<DenseI64ArrayAttr>:$window_strides,
      OptionalAttr<I64ElementsAttr>:$padding);
  let results = (outs Hlo_Tensor:$result);
  let regions = (region SizedRegion<1>:$select, SizedRegion<1>:$scatter);
}

def Hlo_MapOp : Hlo_Op<"map"> {
  let arguments = (ins Variadic<Hlo_Tensor>:$inputs,
                       OptionalAttr<DenseI64ArrayAttr>:$dimensions);
  let results = (outs Hlo_Tensor:$result);
  let regions = (region SizedRegion<1>:$body);
}

//===----------------------------------------------------------------------===//
// Ops that take their sizes as operands
//===----------------------------------------------------------------------===//

def Hlo_Sizes : StaticShapeTensorOf<[Int, Index]>;

def Hlo_DynamicIotaOp : Hlo_Op<"dynamic_iota"> {
  let arguments = (ins Hlo_Sizes:$sizes, I64Attr:$iota_dimension);
  let results = (outs RankedTensorOf<AllKinds>:$result);
  let assemblyFormat = [{
    $sizes `,` `dim` `=` $iota_dimension attr-dict `:`
    functional-type(operands, results)
  }];
}

def Hlo_DynamicBroadcastInDimOp : Hlo_TensorOp<"dynamic_broadcast_in_dim",
    (ins Hlo_Tensor:$input, Hlo_Sizes:$sizes,
         DenseI64ArrayAttr:$broadcast_dimensions),
    "$input `,` $sizes `,` `dims` `=` $broadcast_dimensions">;

def Hlo_DynamicReshapeOp : Hlo_TensorOp<"dynamic_reshape",
    (ins Hlo_Tensor:$input, Hlo_Sizes:$sizes), "operands">;

def Hlo_RealDynamicSliceOp : Hlo_TensorOp<"real_dynamic_slice",
    (ins Hlo_Tensor:$input, Hlo_Sizes:$starts, Hlo_Sizes:$limits,
         Hlo_Sizes:$strides), "operands">;

def Hlo_DynamicPadOp : Hlo_TensorOp<"dynamic_pad",
    (ins Hlo_Tensor:$input, Hlo_Tensor:$padding_value, Hlo_Sizes:$low,
         Hlo_Sizes:$high, Hlo_Sizes:$interior), "operands">;

def Hlo_DynamicGatherOp : Hlo_Op<"dynamic_gather"> {
  let arguments = (ins Hlo_Tensor:$input, Hlo_Indices:$indices,
      Hlo_Sizes:$slice_sizes, GatherNumbers:$dimension_numbers,
      OptionalAttr<BoolAttr>:$indices_are_sorted);
  let results = (outs Hlo_Tensor:$result);
  let extraClassDeclaration = "IndexMapping getMapping();";
}

// The custom call of this name, with its reducer as a region.
def Hlo_DynamicReduceWindowOp : Hlo_Op<"dynamic_reduce_window"> {
  let arguments = (ins Variadic<Hlo_Tensor>:$tensors, Hlo_Sizes:$sizes,
      Hlo_Sizes:$strides, Hlo_Sizes:$base_dilations,
      Hlo_Sizes:$window_dilations, Hlo_Sizes:$padding);
  let results = (outs Variadic<Hlo_Tensor>:$results);
  let regions = (region SizedRegion<1>:$body);
  let extraClassDeclaration = [{
    OperandRange getInputs() { return getTensors().take_front(getNumResults()); }
    OperandRange getInits() { return getTensors().take_back(getNumResults()); }
  }];
}

//===----------------------------------------------------------------------===//
// Control flow, tuples and calls
//===----------------------------------------------------------------------===//

def Hlo_ReturnOp : Op<StableHLO_Dialect, "return", [Terminator,
    PredOpTrait<"it ends the region of an op of StableHLO or CHLO",
        CPred<"::llvm::isa_and_present<ShapeRule>($_op.getParentOp())">>]> {
  let arguments = (ins Variadic<Hlo_Value>:$values);
  let assemblyFormat = "$values attr-dict (`:` type($values)^)?";
}

def Hlo_WhileOp : Hlo_Op<"while"> {
  let arguments = (ins Variadic<Hlo_Value>:$inputs);
  let results = (outs Variadic<Hlo_Value>:$results);
  let regions = (region SizedRegion<1>:$cond, SizedRegion<1>:$body);
  let hasCustomAssemblyFormat = 1;
}

def Hlo_IfOp : Hlo_Op<"if"> {
  let arguments = (ins 0DTensorOf<[Bool]>:$pred);
  let results = (outs Variadic<Hlo_Value>:$results);
  let regions = (region SizedRegion<1>:$true_branch,
                        SizedRegion<1>:$false_branch);
}

def Hlo_CaseOp : Hlo_Op<"case"> {
  let arguments = (ins 0DTensorOf<[I32]>:$index);
  let results = (outs Variadic<Hlo_Value>:$results);
  let regions = (region VariadicRegion<SizedRegion<1>>:$branches);
}

def Hlo_OptimizationBarrierOp : Hlo_Op<"optimization_barrier"> {
  let arguments = (ins Variadic<Hlo_Value>:$inputs);
  let results = (outs Variadic<Hlo_Value>:$results);
  let assemblyFormat = [{
    attr-dict ($inputs^ `:` custom<Pairwise>(type($inputs), type($results))):
    (`(` `)`)?
  }];
}

def Hlo_TupleOp : Hlo_Op<"tuple"> {
  let arguments = (ins Variadic<Hlo_Value>:$inputs);
  let results = (outs NestedTupleOf<[Hlo_Tensor]>:$result);
  let assemblyFormat =
      "$inputs attr-dict `:` custom<TupleType>(type($inputs), type($result))";
}

def Hlo_GetTupleElementOp : Hlo_Op<"get_tuple_element"> {
  let arguments = (ins NestedTupleOf<[Hlo_Tensor]>:$input, I32Attr:$index);
  let results = (outs Hlo_Value:$result);
  let assemblyFormat =
      "$input `[` $index `]` attr-dict `:` functional-type(operands, results)";
}

def Hlo_CompositeOp : Op<StableHLO_Dialect, "composite",
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = (ins Variadic<Hlo_Value>:$inputs, StrAttr:$name,
                       FlatSymbolRefAttr:$decomposition);
  let results = (outs Variadic<Hlo_Value>:$results);
  let assemblyFormat =
      "$name $inputs attr-dict `:` functional-type(operands, results)";
}

def Hlo_CustomCallOp : Hlo_Op<"custom_call"> {
  let arguments = (ins Variadic<Hlo_Value>:$inputs,
                       SymbolNameAttr:$call_target_name);
  let results = (outs Variadic<Hlo_Value>:$results);
  let assemblyFormat = [{
    $call_target_name `(` $inputs `)` attr-dict `:`
    functional-type(operands, results)
  }];
}
