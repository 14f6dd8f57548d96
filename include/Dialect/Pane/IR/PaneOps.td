// The pane dialect and its ops.

#ifndef PANE_DIALECT_PANE_IR_PANEOPS_TD
#define PANE_DIALECT_PANE_IR_PANEOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Pane_Dialect : Dialect {
  let name = "pane";
  let cppNamespace = "::mlir::pane";
  let summary = "Slices, updates, windows and conversions of tensors";
  let description = [{
    [Semantics](semantics.md) has the element types, the exact results and the
    constraints that the verifiers check.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::quant::QuantDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

class Pane_Op<string mnemonic, list<Trait> traits = []>
    : Op<Pane_Dialect, mnemonic, traits>;

def Pane_Element : Type<CPred<"::mlir::pane::isElementType($_self)">,
    "boolean, 2- to 64-bit integer, float, complex or quantized">;
def Pane_Tensor : RankedTensorOf<[Pane_Element]>;
def Pane_Start : Type<CPred<"::mlir::pane::isStartType($_self)">,
    "an index, an integer or a rank-0 integer tensor">;

def Pane_DynamicSliceOp : Pane_Op<"dynamic_slice", [Pure, InferTypeOpAdaptor]> {
  let summary = "Cuts a block out of a tensor at run-time starts";
  let description = [{
    There is one start and one size for each dimension. Each start is clamped to
    `0 .. dim - size` as a mathematical integer, so the block is always inside
    `source`. Starts may have different types, which the brackets list.

    ```mlir
    func.func @crop(%image: tensor<256x256xf32>, %y: i32, %x: tensor<ui8>)
        -> tensor<224x224xf32> {
      %crop = pane.dynamic_slice %image[%y, %x] sizes [224, 224]
          : tensor<256x256xf32>[i32, tensor<ui8>] -> tensor<224x224xf32>
      return %crop : tensor<224x224xf32>
    }
    ```
  }];
  let arguments = (ins Pane_Tensor:$source, Variadic<Pane_Start>:$starts,
                       DenseI64ArrayAttr:$sizes);
  let results = (outs Pane_Tensor:$result);
  let assemblyFormat = [{
    $source `[` $starts `]` `sizes` $sizes attr-dict
    `:` type($source) (`` `[` type($starts)^ `]`)? `->` type($result)
  }];
  let hasVerifier = 1;
  let hasCanonicalizer = 1;
}

def Pane_DynamicUpdateSliceOp : Pane_Op<"dynamic_update_slice",
    [Pure, AllTypesMatch<["dest", "result"]>]> {
  let summary = "Replaces a block of a tensor at run-time starts";
  let description = [{
    The result is `dest` with `update` written at the starts, which are clamped
    as in `pane.dynamic_slice`. It is a new value, computed in place when `dest`
    is dead or donated.

    ```mlir
    func.func @append(%cache: tensor<2048x128xbf16> {jax.buffer_donor = true},
                      %row: tensor<1x128xbf16>, %step: i32) -> tensor<2048x128xbf16> {
      %zero = arith.constant 0 : i32
      %next = pane.dynamic_update_slice %row into %cache[%step, %zero]
          : tensor<1x128xbf16> into tensor<2048x128xbf16>[i32, i32]
      return %next : tensor<2048x128xbf16>
    }
    ```
  }];
  let arguments = (ins Pane_Tensor:$dest, Pane_Tensor:$update,
                       Variadic<Pane_Start>:$starts);
  let results = (outs Pane_Tensor:$result);
  let assemblyFormat = [{
    $update `into` $dest `[` $starts `]` attr-dict
    `:` type($update) `into` type($dest) (`` `[` type($starts)^ `]`)?
  }];
  let hasVerifier = 1;
  let hasCanonicalizer = 1;
}

def Pane_ReduceWindowOp : Pane_Op<"reduce_window",
    [RecursiveMemoryEffects, RecursivelySpeculatable, SameVariadicOperandSize,
     SingleBlock, InferTypeOpAdaptorWithIsCompatible]> {
  let summary = "Folds each window of N tensors with a reducer";
  let description = [{
    Each result is the left fold, from the inits, over the window's real
    elements in row-major order. The region takes N accumulators and then N
    elements, all of the inits' types. Those are signless; an input of a
    narrower type is widened as by `pane.convert`.

    | Clause | For each dimension | Default |
    |---|---|---|
    | `window` | the number of places in a window | |
    | `strides` | the distance from one window to the next | 1 |
    | `base_dilations` | the distance between the input's elements; holes are skipped | 1 |
    | `window_dilations` | the distance between a window's places | 1 |
    | `padding` | `[low, high]` places that are skipped; negative ones crop | 0 |

    `associative` comes last, and promises that the fold may be bracketed
    differently. Common reducers are recognised without it.

    ```mlir
    func.func @pool(%x: tensor<112x112xf32>, %lowest: f32) -> tensor<56x56xf32> {
      %pooled = pane.reduce_window %x init %lowest window [3, 3] strides [2, 2]
          padding [[0, 1], [0, 1]] : tensor<112x112xf32> -> tensor<56x56xf32> {
      ^bb0(%so_far: f32, %next: f32):
        %larger = arith.maximumf %so_far, %next : f32
        pane.yield %larger : f32
      }
      return %pooled : tensor<56x56xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<Pane_Tensor>:$inputs,
                       Variadic<Pane_Element>:$inits,
                       DenseI64ArrayAttr:$window_dimensions,
                       OptionalAttr<DenseI64ArrayAttr>:$window_strides,
                       OptionalAttr<DenseI64ArrayAttr>:$base_dilations,
                       OptionalAttr<DenseI64ArrayAttr>:$window_dilations,
                       OptionalAttr<I64ElementsAttr>:$padding,
                       UnitAttr:$associative);
  let results = (outs Variadic<Pane_Tensor>:$results);
  let regions = (region SizedRegion<1>:$reducer);
  let assemblyFormat = [{
    $inputs `init` $inits `window` $window_dimensions
    (`strides` $window_strides^)? (`base_dilations` $base_dilations^)?
    (`window_dilations` $window_dilations^)?
    (`padding` custom<Padding>($padding)^)? (`associative` $associative^)?
    attr-dict `:` type($inputs) `->` type($results)
    custom<Reducer>($reducer, type($inits))
  }];
  let builders = [
    // Leaves the region empty, and default attributes out.
    OpBuilder<(ins "TypeRange":$resultElementTypes, "ValueRange":$inputs,
                   "ValueRange":$inits, "ArrayRef<WindowAxis>":$axes,
                   CArg<"bool", "false">:$associative)>
  ];
  let extraClassDeclaration = [{
    SmallVector<WindowAxis> getAxes();
    ArrayRef<int64_t> getInputShape();
    ArrayRef<int64_t> getResultShape();
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
  let hasCanonicalizer = 1;
}

def Pane_YieldOp : Pane_Op<"yield",
    [Pure, ReturnLike, Terminator, HasParent<"ReduceWindowOp">]> {
  let summary = "Gives a reducer's next accumulators";
  let description = [{
    Ends the region of a `pane.reduce_window`, with one value for each init.

    ```mlir
    func.func @envelope(%x: tensor<100xi32>, %top: i32, %bottom: i32)
        -> (tensor<96xi32>, tensor<96xi32>) {
      %lows, %highs = pane.reduce_window %x, %x init %top, %bottom window [5]
          : tensor<100xi32>, tensor<100xi32> -> tensor<96xi32>, tensor<96xi32> {
      ^bb0(%low: i32, %high: i32, %for_low: i32, %for_high: i32):
        %lower = arith.minsi %low, %for_low : i32
        %higher = arith.maxsi %high, %for_high : i32
        pane.yield %lower, %higher : i32, i32
      }
      return %lows, %highs : tensor<96xi32>, tensor<96xi32>
    }
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def Pane_ConvertOp : Pane_Op<"convert", [Pure, SameOperandsAndResultShape]> {
  let summary = "Converts each element to another type, rounding once";
  let description = [{
    A float result is rounded to nearest even. A float becomes an integer by
    rounding toward zero and saturating, and a narrower integer keeps the low
    bits. Quantized types are quantized and dequantized.

    `truncate` first clears the mantissa bits that a narrower float lacks.
    `saturate` clamps to the destination's finite range.

    ```mlir
    func.func @to_bytes(%x: tensor<8xi32>) -> tensor<8xui8> {
      %bytes = pane.convert saturate %x : tensor<8xi32> -> tensor<8xui8>
      return %bytes : tensor<8xui8>
    }
    ```
  }];
  let arguments = (ins Pane_Tensor:$source, UnitAttr:$truncate,
                       UnitAttr:$saturate);
  let results = (outs Pane_Tensor:$result);
  let assemblyFormat = [{
    oilist(`truncate` $truncate | `saturate` $saturate) $source attr-dict
    `:` type($source) `->` type($result)
  }];
  let hasVerifier = 1;
  let hasCanonicalizer = 1;
}

#endif // PANE_DIALECT_PANE_IR_PANEOPS_TD
