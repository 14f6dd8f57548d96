// Only transcendental functions need a vendor's library, and all of them come from it.

// DEFINE: %{cuda} = pane-compile %s --target=cuda --chip=sm_90
// DEFINE: %{rocm} = pane-compile %s --target=rocm --chip=gfx942
// RUN: CUDA_HOME=%t %{cuda} --entry=exact --emit=asm \
// RUN:   | FileCheck %s --check-prefix=PTX --implicit-check-not='{{fma|ftz|approx}}'
// RUN: ROCM_PATH=%t %{rocm} --entry=exact --emit=asm | FileCheck %s --check-prefix=GCN
// RUN: %{rocm} --entry=inexact --emit=rocdl | FileCheck %s --check-prefix=OCML

// RUN: CUDA_HOME=%t expect-exit 3 %{cuda} --entry=inexact --emit=asm 2>&1 | grep 'cannot find libdevice.*__nv_'
// RUN: ROCM_PATH=%t expect-exit 3 %{rocm} --entry=inexact --emit=asm 2>&1 | grep 'cannot find ocml.bc.*__ocml_'
// RUN: CUDA_HOME=%t expect-exit 3 %{cuda} --entry=exact --emit=binary -o %t.cubin 2>&1 | grep 'cannot find ptxas'
// RUN: %if libdevice && ptxas %{ %{cuda} --entry=inexact --emit=binary -o %t.binary %}
// RUN: %if rocm-device-libs %{ %{rocm} --entry=inexact --emit=binary -o %t.binary %}

// PTX-DAG: mul.rn.f32
// PTX-DAG: add.rn.f32
// PTX-DAG: sqrt.rn.f32
// PTX-DAG: div.rn.f32
// PTX-DAG: max.NaN.f32
// PTX-DAG: cvt.rmi.f32.f32
// GCN: v_mul_f32
// GCN: v_add_f32
// GCN: v_div_fixup_f32
// GCN: .amdhsa_float_denorm_mode_32 3
func.func @exact(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.multiply %x, %y : tensor<f32>
  %1 = stablehlo.add %0, %x : tensor<f32>
  %2 = stablehlo.sqrt %1 : tensor<f32>
  %3 = stablehlo.divide %2, %y : tensor<f32>
  %4 = stablehlo.maximum %3, %x : tensor<f32>
  %5 = stablehlo.floor %4 : tensor<f32>
  return %5 : tensor<f32>
}

// RUN: pane-compile %s --target=rocm --chip=gfx1100 --entry=rounds_twice --emit=asm \
// RUN:   | FileCheck %s --check-prefix=TWICE
// TWICE: v_mul_f32
// TWICE: v_cvt_f16_f32
func.func @rounds_twice(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f16> {
  %0 = stablehlo.multiply %x, %y : tensor<f32>
  %1 = stablehlo.convert %0 : (tensor<f32>) -> tensor<f16>
  return %1 : tensor<f16>
}

// OCML: llvm.call @__ocml_log1p_f32
// OCML: llvm.call @__ocml_expm1_f32
// OCML: llvm.call @__ocml_sin_f32
// OCML: llvm.call @__ocml_tanh_f32
// OCML: llvm.call @__ocml_pow_f32
// OCML: llvm.call @__ocml_exp_f64
func.func @inexact(%x: tensor<8xf32>) -> tensor<8xf64> {
  %0 = stablehlo.log_plus_one %x : tensor<8xf32>
  %1 = stablehlo.exponential_minus_one %0 : tensor<8xf32>
  %2 = stablehlo.sine %1 : tensor<8xf32>
  %3 = stablehlo.tanh %2 : tensor<8xf32>
  %4 = stablehlo.power %3, %x : tensor<8xf32>
  %5 = stablehlo.convert %4 : (tensor<8xf32>) -> tensor<8xf64>
  %6 = stablehlo.exponential %5 : tensor<8xf64>
  return %6 : tensor<8xf64>
}
