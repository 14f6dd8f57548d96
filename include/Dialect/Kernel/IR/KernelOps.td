// The kernel dialect and its ops.

#ifndef PANE_DIALECT_KERNEL_IR_KERNELOPS_TD
#define PANE_DIALECT_KERNEL_IR_KERNELOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_Dialect : Dialect {
  let name = "kernel";
  let cppNamespace = "::mlir::pane::kernel";
  let summary = "Parallel work on buffers, for a CPU or a GPU";
  let description = [{
    These ops say what may run at once, and leave open whether that means
    vector lanes, cores, warps or blocks.
    [Architecture](architecture.md#the-kernel-form) describes the host code
    around them. It has these attributes:

    | Attribute | On | Meaning |
    |---|---|---|
    | `kernel.signature` | a function | its type on tensors, which its flat buffers no longer show |
    | `kernel.shapes` | a function with `?` | the function that checks its arguments' extents, and gives those of its results and the bytes of its buffers |
    | `kernel.may_alias` | a result's buffer | the number of a donated argument; the caller may pass one pointer for both |
    | `kernel.tasks` | a call | its first operands are 0 and a count; threads may run the callee on several ranges of those at once |
    | `kernel.thread_scratch` | a `memref.alloc` | it belongs to the thread, and is never freed |
    | `kernel.max_trips` | an `scf.for` | times those of the loops around it, a bound on its steps in all; it spares a short loop from polling |
    | `kernel.separate_views` | the module | each temporary is allocated alone, so that guard pages can enclose it |
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
}

class Kernel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kernel_Dialect, mnemonic, traits>;

def Kernel_ParallelOpInterface : OpInterface<"ParallelOp"> {
  let cppNamespace = "::mlir::pane::kernel";
  let description = "A launch or a stage: a body that runs for each point of a box.";
  let methods = [
    InterfaceMethod<"", "::llvm::ArrayRef<int64_t>", "getStaticExtents">,
    InterfaceMethod<"", "::mlir::OperandRange", "getDynamicExtents">,
    InterfaceMethod<"What no extent exceeds, or `kDynamic` if that is not known.",
                    "::llvm::ArrayRef<int64_t>", "getLimits">,
    InterfaceMethod<"", "bool", "getRepeatable">,
    InterfaceMethod<"", "void", "setRepeatable", (ins "bool":$value)>,
    InterfaceMethod<"", "std::optional<uint64_t>", "getLanes">,
    InterfaceMethod<"", "void", "setLanes", (ins "std::optional<uint64_t>":$value)>,
    InterfaceMethod<"", "::mlir::Block *", "getBody", (ins), "return $_op.getBody();">
  ];
  let extraSharedClassDeclaration = [{
    ::mlir::Block::BlockArgListType getIndices() {
      return $_op.getBody()->getArguments();
    }
  }];
}

class Kernel_ParallelOp<string mnemonic, list<Trait> traits = []>
    : Kernel_Op<mnemonic, traits # [Kernel_ParallelOpInterface,
        RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">]> {
  dag box = (ins Variadic<Index>:$dynamic_extents,
                 DenseI64ArrayAttr:$static_extents, DenseI64ArrayAttr:$limits,
                 UnitAttr:$repeatable,
                 OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$lanes);
  string boxFormat = [{
    (`repeatable` $repeatable^)? (`lanes` $lanes^)?
    custom<Box>($dynamic_extents, $static_extents, $limits, $region) attr-dict
  }];
  let regions = (region SizedRegion<1>:$region);
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
  let hasFolder = 1;
}

def Kernel_LaunchOp : Kernel_ParallelOp<"launch"> {
  let summary = "A kernel: runs its body for each point of a box, in any order";
  let description = [{
    Each index counts from 0 to its extent. That is a number, or a value with
    perhaps a `max` that it never exceeds. No two points may touch one element
    if either writes it. The body is scalar code with loads and stores.

    | Clause | Meaning |
    |---|---|
    | `tiled` | A point is a tile: a task on a CPU, and a block on a GPU. Its body may hold `kernel.scratch` and `kernel.stage` |
    | `repeatable` | A point may run twice, so a last vector may overlap the one before it |
    | `lanes` | The body is vector code already, and does this many of the original points |

    ```mlir
    func.func @negate(%x: memref<?x?xf32, strided<[?, 1]>>, %y: memref<?x?xf32>, %rows: index) {
      kernel.launch repeatable (%i < %rows max 100, %j < 64) {
        %element = memref.load %x[%i, %j] : memref<?x?xf32, strided<[?, 1]>>
        %negated = arith.negf %element : f32
        memref.store %negated, %y[%i, %j] : memref<?x?xf32>
      }
      return
    }
    ```
  }];
  let arguments = !con(box, (ins UnitAttr:$tiled));
  let assemblyFormat = "(`tiled` $tiled^)?" # boxFormat;
}

def Kernel_StageOp : Kernel_ParallelOp<"stage"> {
  let summary = "One parallel step of a tile";
  let description = [{
    Its box and its body are as in `kernel.launch`, but each extent needs a
    bound. The stages of a tile run one after another, and each sees what the
    earlier ones stored. They may stand in loops and branches.

    ```mlir
    func.func @pair_sums(%x: memref<1025xi32>, %y: memref<1024xi32>) {
      %c1 = arith.constant 1 : index
      kernel.launch tiled (%tile < 1) {
        %table = kernel.scratch : memref<1025xi32>
        kernel.stage (%i < 1025) {
          %element = memref.load %x[%i] : memref<1025xi32>
          memref.store %element, %table[%i] : memref<1025xi32>
        }
        kernel.stage (%i < 1024) {
          %next = arith.addi %i, %c1 : index
          %left = memref.load %table[%i] : memref<1025xi32>
          %right = memref.load %table[%next] : memref<1025xi32>
          %sum = arith.addi %left, %right : i32
          memref.store %sum, %y[%i] : memref<1024xi32>
        }
      }
      return
    }
    ```
  }];
  let arguments = box;
  let assemblyFormat = boxFormat;
}

def Kernel_ScratchOp : Kernel_Op<"scratch", [HasParent<"LaunchOp">]> {
  let summary = "A buffer that belongs to one tile";
  let description = [{
    It is memory of the thread on a CPU, and shared memory on a GPU. What it
    holds at first is not defined. `kernel.stage` has an example.
  }];
  let results = (outs Res<AnyStaticShapeMemRef, "",
      [MemAlloc<AutomaticAllocationScopeResource>]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Kernel_FoldOp : Kernel_Op<"fold", [HasParent<"LaunchOp">,
    RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">,
    RangedTypesMatchWith<"results have the types of the inits", "results",
                         "inits", "llvm::make_range($_self.begin(), $_self.end())">]> {
  let summary = "Folds a sequence with an associative combiner";
  let description = [{
    `read` gives the elements at a position. `combine` joins two states, and
    touches no memory but to read it. The results are the fold of the inits and
    all `length` elements, in any bracketing, and in any order if it is
    `commutative`. With `write` it is a scan: that region gets each position, and
    the fold up to and including it. Nothing in the launch may load what that
    stores.

    A CPU gives a fold the lanes of a vector, and a GPU those of a warp. So a
    launch has at most one, and is not tiled.

    ```mlir
    func.func @running_sum(%x: memref<1000xi32>, %y: memref<1000xi32>, %length: index) {
      %zero = arith.constant 0 : i32
      kernel.launch (%line < 1) {
        %total = kernel.fold commutative %length init %zero : i32 read {
        ^bb0(%i: index):
          %element = memref.load %x[%i] : memref<1000xi32>
          kernel.yield %element : i32
        } combine {
        ^bb0(%left: i32, %right: i32):
          %sum = arith.addi %left, %right : i32
          kernel.yield %sum : i32
        } write {
        ^bb0(%i: index, %so_far: i32):
          memref.store %so_far, %y[%i] : memref<1000xi32>
        }
      }
      return
    }
    ```
  }];
  let arguments = (ins Index:$length,
      Variadic<AnyTypeOf<[AnySignlessInteger, Index, AnyFloat, AnyComplex]>>:$inits,
      UnitAttr:$commutative);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$read, SizedRegion<1>:$combine,
                        MaxSizedRegion<1>:$write);
  let assemblyFormat = [{
    (`commutative` $commutative^)? $length `init` $inits `:` type($results)
    `read` $read `combine` $combine (`write` $write^)? attr-dict
  }];
  let hasRegionVerifier = 1;
}

def Kernel_YieldOp : Kernel_Op<"yield",
    [Pure, Terminator, ParentOneOf<["LaunchOp", "StageOp", "FoldOp"]>]> {
  let summary = "Ends a region";
  let description = [{
    It is left out where it has no operands. `kernel.fold` has an example.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, ValueRange()); }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // PANE_DIALECT_KERNEL_IR_KERNELOPS_TD
