// A check that the driver makes and one that is compiled to cf.assert agree.

// DEFINE: %{run} = pane-runner %s --verify-each --input=4xf32=1,-0,nan,inf
// DEFINE: %{passes} = %{run} --input=i1=0
// DEFINE: %{fails} = expect-exit 1 %{passes}
// DEFINE: %{fails_inside} = expect-exit 1 %{run} --input=i1=1

// RUN: %each_target %{run} --input=i1=1 --entry=equal --input=4xf32=1,0,nan,inf
// RUN: %{passes} --entry=equal --input=4xf32=1,0,nan,inf
// RUN: %{fails} --entry=equal --input=4xf32=1.0000001,0,nan,inf
// RUN: %{fails_inside} --entry=equal --input=4xf32=1,0,0,inf 2>&1 | FileCheck %s

// Three steps are close, also across zero. Four are not, nor is the largest float to infinity.
// RUN: %each_target %{run} --input=i1=1 --entry=close --input=4xf32=1.00000036,4e-45,nan,inf
// RUN: %{passes} --entry=close --input=4xf32=1.00000036,4e-45,nan,inf
// RUN: %{fails} --entry=close --input=4xf32=1.00000048,0,nan,inf
// RUN: %{fails_inside} --entry=close --input=4xf32=1.00000048,0,nan,inf
// RUN: %{fails} --entry=close --input=4xf32=1,0,nan,3.4028235e38
// RUN: %{fails_inside} --entry=close --input=4xf32=1,0,nan,3.4028235e38

// RUN: %each_target %{run} --input=i1=1 --entry=almost --input=4xf32=1.25,-0.25,nan,inf
// RUN: %{passes} --entry=almost --input=4xf32=1.25,-0.25,nan,inf
// RUN: %{fails} --entry=almost --input=4xf32=1.3,0,nan,inf
// RUN: %{fails_inside} --entry=almost --input=4xf32=1,0,nan,-inf

// The older check.eq has a tolerance and a result.
// RUN: %{passes} --entry=older --input=4xf32=1.00001,0,nan,inf | FileCheck %s --check-prefix=OLDER
// RUN: %{fails} --entry=older --input=4xf32=1.001,0,nan,inf
// RUN: %{run} --input=i1=1 --entry=older --input=4xf32=1.00001,0,nan,inf | FileCheck %s --check-prefix=OLDER
// OLDER: result 0: i1=1

!x = tensor<4xf32>

func.func @older(%x: !x, %inside: i1, %y: !x) -> tensor<i1> {
  %outer = stablehlo.custom_call @check.eq(%x, %y) : (!x, !x) -> tensor<i1>
  %passed = scf.if %inside -> tensor<i1> {
    %inner = stablehlo.custom_call @check.eq(%x, %y) : (!x, !x) -> tensor<i1>
    scf.yield %inner : tensor<i1>
  } else {
    scf.yield %outer : tensor<i1>
  }
  return %passed : tensor<i1>
}

func.func private @expect_equal(%x: !x, %y: !x) {
  // CHECK: check.expect_eq failed on line [[@LINE+1]]
  stablehlo.custom_call @check.expect_eq(%x, %y) : (!x, !x) -> ()
  return
}

func.func private @expect_close(%x: !x, %y: !x) {
  stablehlo.custom_call @check.expect_close(%x, %y) : (!x, !x) -> ()
  return
}

func.func private @expect_almost(%x: !x, %y: !x) {
  check.expect_almost_eq %x, %y, tolerance = 0.25 : !x
  return
}

func.func @equal(%x: !x, %inside: i1, %y: !x) {
  %checked = arith.select %inside, %x, %y : !x
  call @expect_equal(%x, %checked) : (!x, !x) -> ()
  scf.if %inside {
    func.call @expect_equal(%x, %y) : (!x, !x) -> ()
  }
  return
}

func.func @close(%x: !x, %inside: i1, %y: !x) {
  %checked = arith.select %inside, %x, %y : !x
  call @expect_close(%x, %checked) : (!x, !x) -> ()
  scf.if %inside {
    func.call @expect_close(%x, %y) : (!x, !x) -> ()
  }
  return
}

func.func @almost(%x: !x, %inside: i1, %y: !x) {
  %checked = arith.select %inside, %x, %y : !x
  call @expect_almost(%x, %checked) : (!x, !x) -> ()
  scf.if %inside {
    func.call @expect_almost(%x, %y) : (!x, !x) -> ()
  }
  return
}
