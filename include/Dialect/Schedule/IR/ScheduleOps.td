// The ops of the sched dialect.

#ifndef PANE_DIALECT_SCHEDULE_IR_SCHEDULEOPS_TD
#define PANE_DIALECT_SCHEDULE_IR_SCHEDULEOPS_TD

include "Dialect/Schedule/IR/ScheduleAttrs.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Schedule_Op<string mnemonic, list<Trait> traits = []>
    : Op<Schedule_Dialect, mnemonic, traits>;

def Schedule_State : Type<
    CPred<"::mlir::pane::isElementType($_self) && ::mlir::pane::getStorageType($_self) == $_self">,
    "signless integer, float or complex">;

def Schedule_WindowOp : Schedule_Op<"window",
    [RecursiveMemoryEffects, SameVariadicOperandSize, SingleBlock]> {
  let summary = "A window whose reducer's laws are known, and its schedule";
  let description = [{
    It computes what `pane.reduce_window` does, but its inputs, inits and results
    have the same element types. Together they are the reducer's *state*. These
    clauses are promises, which let a schedule depart from the left fold:

    | Clause | Promise |
    |---|---|
    | `monoid` | the reducer is associative, and the inits are its identity. Without it, the only schedule is a forward `scan` in one chunk |
    | `commutative` | the elements may come in any order |
    | `idempotent` | an element may count twice |
    | `present` | these parts of the state are flags that have all bits set in every element, and so need no memory. Any padding must then be as good as a repeat of the edge |

    The maps that make its inputs, and one that reads its results at their own
    positions, are computed in its kernel.

    ```mlir
    func.func @box_sum(%x: tensor<100x512xi32>) -> tensor<86x498xi32> {
      %zero = arith.constant 0 : i32
      %sums = sched.window %x init %zero window [15, 15] monoid commutative
          schedule <[<van_herk [0]>, <doubling [1] levels [3, 15]>] tile [28, 498]>
          : tensor<100x512xi32> -> tensor<86x498xi32> {
      ^bb0(%left: i32, %right: i32):
        %sum = arith.addi %left, %right : i32
        sched.yield %sum : i32
      }
      return %sums : tensor<86x498xi32>
    }
    ```
  }];
  let arguments = (ins Variadic<RankedTensorOf<[Schedule_State]>>:$inputs,
                       Variadic<Schedule_State>:$inits,
                       DenseI64ArrayAttr:$window_dimensions,
                       OptionalAttr<DenseI64ArrayAttr>:$window_strides,
                       OptionalAttr<DenseI64ArrayAttr>:$base_dilations,
                       OptionalAttr<DenseI64ArrayAttr>:$window_dilations,
                       OptionalAttr<I64ElementsAttr>:$padding,
                       UnitAttr:$monoid, UnitAttr:$commutative,
                       UnitAttr:$idempotent,
                       OptionalAttr<DenseI64ArrayAttr>:$present,
                       OptionalAttr<Schedule_ScheduleAttr>:$schedule);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$reducer);
  let assemblyFormat = [{
    $inputs `init` $inits `window` $window_dimensions
    (`strides` $window_strides^)? (`base_dilations` $base_dilations^)?
    (`window_dilations` $window_dilations^)?
    (`padding` custom<Padding>($padding)^)?
    (`monoid` $monoid^)? (`commutative` $commutative^)?
    (`idempotent` $idempotent^)? (`present` $present^)? (`schedule` $schedule^)?
    attr-dict `:` type($inputs) `->` type($results)
    custom<Reducer>($reducer, type($inits))
  }];
  let builders = [
    // Leaves the region empty, and makes no promise.
    OpBuilder<(ins "ValueRange":$inputs, "ValueRange":$inits,
                   "ArrayRef<WindowAxis>":$axes)>
  ];
  let extraClassDeclaration = [{
    SmallVector<WindowAxis> getAxes();
    ArrayRef<int64_t> getInputShape();
    ArrayRef<int64_t> getResultShape();
    /// A window with the same reducer and promises, and no schedule.
    WindowOp buildLike(ImplicitLocOpBuilder &b, ValueRange inputs,
                       ArrayRef<WindowAxis> axes);
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Schedule_ScatterOp : Schedule_Op<"scatter",
    [RecursiveMemoryEffects, SingleBlock, DestinationStyleOpInterface,
     AllTypesMatch<["dest", "result"]>]> {
  let summary = "Sends each window's value to the element that it chose";
  let description = [{
    This is the second half of a max pool's gradient. There is a value and a
    choice for each window. Windows go in row-major order, and the region
    combines the chosen element of `dest` with the value.

    A choice is the number of a position within its window, unsigned and in
    row-major order. One that is past the window, or outside `dest`, drops the
    value. So there may be any number of windows, except along a dimension in
    which they do nothing.

    With a `tile`, a GPU's block takes that many elements of the result. A CPU's
    task takes the tile's size in that first dimension, and all of the later ones.
    Without a tile it becomes a map.

    ```mlir
    func.func @unpool(%g: tensor<8x4xf32>, %at: tensor<8x4xi8>, %zeros: tensor<8x9xf32>)
        -> tensor<8x9xf32> {
      %dx = sched.scatter %g at %at into %zeros window [1, 3] strides [1, 2] tile [1, 9]
          : tensor<8x4xf32>, tensor<8x4xi8> into tensor<8x9xf32> {
      ^bb0(%so_far: f32, %next: f32):
        %sum = arith.addf %so_far, %next : f32
        sched.yield %sum : f32
      }
      return %dx : tensor<8x9xf32>
    }
    ```
  }];
  let arguments = (ins RankedTensorOf<[Schedule_State]>:$source,
                       RankedTensorOf<[I8, I16, I32, I64]>:$choices,
                       RankedTensorOf<[Schedule_State]>:$dest,
                       DenseI64ArrayAttr:$window_dimensions,
                       OptionalAttr<DenseI64ArrayAttr>:$window_strides,
                       OptionalAttr<I64ElementsAttr>:$padding,
                       OptionalAttr<DenseI64ArrayAttr>:$tile);
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    $source `at` $choices `into` $dest `window` $window_dimensions
    (`strides` $window_strides^)? (`padding` custom<Padding>($padding)^)?
    (`tile` $tile^)? attr-dict `:` type($source) `,` type($choices) `into` type($dest)
    $combiner
  }];
  let builders = [
    // Leaves the region empty.
    OpBuilder<(ins "Value":$source, "Value":$choices, "Value":$dest,
                   "ArrayRef<WindowAxis>":$axes)>
  ];
  let extraClassDeclaration = [{
    SmallVector<WindowAxis> getAxes();
    /// The first dimension in which a window does anything, or else the rank.
    size_t getFirstAxis();
    MutableOperandRange getDpsInitsMutable() { return getDestMutable(); }
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Schedule_YieldOp : Schedule_Op<"yield",
    [Pure, Terminator, ParentOneOf<["WindowOp", "ScatterOp"]>]> {
  let summary = "Gives a reducer's next state";
  let description = [{
    Ends the region of a `sched.window` or `sched.scatter`, which have examples.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

#endif // PANE_DIALECT_SCHEDULE_IR_SCHEDULEOPS_TD
