// Conversions are vector instructions and call no helper. AVX-512's own rounding to bf16 flushes
// subnormals, so it must not appear.
// DEFINE: %{entry} =
// DEFINE: %{asm} = pane-compile %s --target=cpu --emit=asm -o - --entry=%{entry}
// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{call|cvtneps2bf16}}' --check-prefix
// DEFINE: %{run} = %{asm} --chip=x86-64-v3 | %{check}=%{entry}-AVX2 && \
// DEFINE:          %{asm} --chip=x86-64 | %{check}=%{entry}-SSE2

// REDEFINE: %{entry} = f32_to_f16
// RUN: %{run}
// f32_to_f16-AVX2: vcvtps2ph $4, %ymm
// f32_to_f16-SSE2: addps
func.func @f32_to_f16(%x: tensor<1024xf32>) -> tensor<1024xf16> {
  %0 = pane.convert %x : tensor<1024xf32> -> tensor<1024xf16>
  return %0 : tensor<1024xf16>
}

// REDEFINE: %{entry} = f16_to_f32
// RUN: %{run}
// f16_to_f32-AVX2: vcvtph2ps {{.*}}%ymm
// f16_to_f32-SSE2: mulps
func.func @f16_to_f32(%x: tensor<1024xf16>) -> tensor<1024xf32> {
  %0 = pane.convert %x : tensor<1024xf16> -> tensor<1024xf32>
  return %0 : tensor<1024xf32>
}

// REDEFINE: %{entry} = f32_to_bf16
// RUN: %{run}
// RUN: %{asm} --chip=sapphirerapids | %{check}=f32_to_bf16-AVX512
// f32_to_bf16-AVX512: vpaddd
// f32_to_bf16-AVX2: vpaddd {{.*}}%ymm
// f32_to_bf16-SSE2: paddd
func.func @f32_to_bf16(%x: tensor<1024xf32>) -> tensor<1024xbf16> {
  %0 = pane.convert %x : tensor<1024xf32> -> tensor<1024xbf16>
  return %0 : tensor<1024xbf16>
}

// REDEFINE: %{entry} = f32_to_f8E4M3FN
// RUN: %{run}
// f32_to_f8E4M3FN-AVX2: vaddps {{.*}}%ymm
// f32_to_f8E4M3FN-SSE2: addps
func.func @f32_to_f8E4M3FN(%x: tensor<1024xf32>) -> tensor<1024xf8E4M3FN> {
  %0 = pane.convert %x : tensor<1024xf32> -> tensor<1024xf8E4M3FN>
  return %0 : tensor<1024xf8E4M3FN>
}

// REDEFINE: %{entry} = f8E4M3FN_to_f32
// RUN: %{run}
// f8E4M3FN_to_f32-AVX2: vmulps {{.*}}%ymm
// f8E4M3FN_to_f32-SSE2: mulps
func.func @f8E4M3FN_to_f32(%x: tensor<1024xf8E4M3FN>) -> tensor<1024xf32> {
  %0 = pane.convert %x : tensor<1024xf8E4M3FN> -> tensor<1024xf32>
  return %0 : tensor<1024xf32>
}

// REDEFINE: %{entry} = f64_to_bf16
// RUN: %{run}
// f64_to_bf16-AVX2: vaddpd {{.*}}%ymm
// f64_to_bf16-SSE2: addpd
func.func @f64_to_bf16(%x: tensor<1024xf64>) -> tensor<1024xbf16> {
  %0 = pane.convert %x : tensor<1024xf64> -> tensor<1024xbf16>
  return %0 : tensor<1024xbf16>
}

// REDEFINE: %{entry} = i32_to_bf16
// RUN: %{run}
// i32_to_bf16-AVX2: vcvtdq2ps {{.*}}%ymm
// i32_to_bf16-SSE2: cvtdq2ps
func.func @i32_to_bf16(%x: tensor<1024xi32>) -> tensor<1024xbf16> {
  %0 = pane.convert %x : tensor<1024xi32> -> tensor<1024xbf16>
  return %0 : tensor<1024xbf16>
}

// REDEFINE: %{entry} = f32_to_i8
// RUN: %{run}
// f32_to_i8-AVX2: vcvttps2dq {{.*}}%ymm
// f32_to_i8-SSE2: cvttps2dq
func.func @f32_to_i8(%x: tensor<1024xf32>) -> tensor<1024xi8> {
  %0 = pane.convert %x : tensor<1024xf32> -> tensor<1024xi8>
  return %0 : tensor<1024xi8>
}

// REDEFINE: %{entry} = f32_to_quantized
// RUN: %{run}
// f32_to_quantized-AVX2: vdivps {{.*}}%ymm
// f32_to_quantized-SSE2: divps
func.func @f32_to_quantized(%x: tensor<1024xf32>) -> tensor<1024x!quant.uniform<u8:f32, 0.3:7>> {
  %0 = pane.convert %x : tensor<1024xf32> -> tensor<1024x!quant.uniform<u8:f32, 0.3:7>>
  return %0 : tensor<1024x!quant.uniform<u8:f32, 0.3:7>>
}
