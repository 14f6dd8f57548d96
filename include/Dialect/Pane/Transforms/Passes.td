// Passes on maps and on the four ops.

include "mlir/Pass/PassBase.td"

def KeepExact : Pass<"pane-keep-exact"> {
  let summary = "Rewrites what upstream's canonicalizer would fold inexactly";
  let description = [{
    Afterwards `--canonicalize` changes no result. Complex arithmetic becomes real
    arithmetic, but for the sum or product that is a whole reducer. Two pairs of
    casts are kept apart, and two kinds of op that would fold to NaN are replaced:

    ```text
    truncf(sitofp(x))           ->  truncf(addf(sitofp(x), 0.0))
    index_cast(i) to i32        ->  trunci(index_cast(i) to i64) to i32
    floor(x) in f8E3M4          ->  truncf(floor(extf(x)))
    maxnumf(x, y)               ->  selects around maximumf(x, y)
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::math::MathDialect"];
}

def CanonicalizeOps : Pass<"pane-canonicalize-ops"> {
  let summary = "Applies the canonicalizations of the four ops";
  let description = [{
    A slice of what was just written reads the update, a conversion that loses
    nothing is skipped, and so on. Of other ops it only folds, which is much
    quicker than `--canonicalize`.
  }];
  let dependentDialects = ["::mlir::pane::PaneDialect"];
}

def FoldConcatenations : Pass<"pane-fold-concatenations"> {
  let summary = "Turns a concatenation of parts of one tensor into one read";
  let description = [{
    Reflected, wrapped and repeated borders are written so, and so is a roll.
    The map that takes their place fuses into its readers, and costs no copy.

    ```text
    concatenate(reverse(x[1:3]), x)  ->  map i: x[i < 2 ? 2 - i : i - 2]
    ```
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def ShrinkUpdates : Pass<"pane-shrink-updates"> {
  let summary = "Makes a loop's step cost what it changes";
  let description = [{
    A batched loop masks its updates, and a gradient adds them. Both are done on
    the updated part alone. The second needs an `x` that is known to hold no -0.

    ```text
    select(p, update(x, u), x)  ->  update(x, select(part of p, u, part of x))
    x + update(zeros, u)        ->  update(x, part of x + u)
    ```

    What reads a tensor moves before its update, which then needs no copy.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def MergeWindows : Pass<"pane-merge-windows"> {
  let summary = "Makes one window of tuples from windows over the same data";
  let description = [{
    Their sizes, strides and padding must be equal, and their reducers
    recognised. A sum of `x` and one of `x * x` then take one pass.
  }];
}

def FuseMaps : Pass<"pane-fuse-maps"> {
  let summary = "Computes the elements of a linalg.generic where they are read";
  let description = [{
    Each access first becomes a `tensor.extract`, and short reductions are
    unrolled. A map fuses if that repeats no work, or if it is cheap. It does not
    fuse past an update of a tensor that it reads, which would cost a copy. So that
    compile time stays linear, a kernel takes in about 512 ops, 256 operands and 8
    levels of branches at most. The maps that read one window's results become one.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::complex::ComplexDialect",
    "::mlir::pane::sched::ScheduleDialect"];
}

def InferIndexingMaps : Pass<"pane-infer-indexing-maps"> {
  let summary = "Turns affine reads into operands with indexing maps";
  let description = [{
    Only a read that is clamped, conditional or dependent on data stays a
    `tensor.extract`.

    ```text
    linalg.generic outs(%y) { tensor.extract %x[2 * index 0 + 1] ... }
    // becomes
    linalg.generic {indexing_maps = [(d0) -> (d0 * 2 + 1), ...]} ins(%x) outs(%y)
    ```
  }];
}
