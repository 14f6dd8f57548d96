// A function of the math library may be a few roundings off, but an exact one may not.

// DEFINE: %{run} = pane-runner %s --target=cpu --input=1xf32=4
// RUN: %{run} --entry=exp --expected-output=1xf32=54.59816
// RUN: expect-exit 1 %{run} --entry=exp --expected-output=1xf32=54.6
// RUN: %{run} --entry=sqrt --expected-output=1xf32=2
// RUN: expect-exit 1 %{run} --entry=sqrt --expected-output=1xf32=2.0000002

// A NaN matches a NaN under a tolerance too, and nothing else.
// RUN: pane-runner %s --entry=exp --input=1xf32=nan --expected-output=1xf32=-nan
// RUN: expect-exit 1 pane-runner %s --entry=exp --input=1xf32=nan --expected-output=1xf32=1

func.func @exp(%x: tensor<1xf32>) -> tensor<1xf32> {
  %y = math.exp %x : tensor<1xf32>
  return %y : tensor<1xf32>
}

func.func @sqrt(%x: tensor<1xf32>) -> tensor<1xf32> {
  %y = math.sqrt %x : tensor<1xf32>
  return %y : tensor<1xf32>
}
