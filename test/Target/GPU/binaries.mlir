// A program is one ELF file for every chip, even if it has no kernels.

// DEFINE: %{chips} = pane-compile %s --target=$target --chip=none --emit=asm 2>&1 | grep -oE '(sm_|gfx)[0-9a]+'
// DEFINE: %{each} = for chip in $(%{chips}); do for entry in main idle; do \
// DEFINE:   pane-compile %s --target=$target --chip=$chip --entry=$entry --emit=binary -o %t && \
// DEFINE:   llvm-readelf --file-header --dyn-syms %t || exit; done; done
// RUN: target=rocm; %{each} > %t.txt
// RUN: FileCheck %s --check-prefix=AMD < %t.txt
// RUN: test $(grep -c 'map_0.kd' %t.txt) = 10
// AMD-COUNT-20: Machine: EM_AMDGPU
// RUN: %if ptxas %{ for chip in sm_80 sm_90; do for entry in main idle; do \
// RUN:   pane-compile %s --target=cuda --chip=$chip --entry=$entry --emit=binary -o %t && \
// RUN:   llvm-readelf --file-header %t; done; done | FileCheck %s --check-prefix=NVIDIA %}
// NVIDIA-COUNT-4: Machine: NVIDIA CUDA

// RUN: not pane-opt %s --pane-nvvm-pipeline=chip=gfx942 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: unknown NVIDIA chip 'gfx942'; the known ones are sm_80, sm_75
// RUN: expect-exit 2 pane-compile %s --target=cpu --chip=sm_90 --emit=asm 2>&1 | grep "unknown CPU 'sm_90'"

func.func @main(%x: tensor<100xf32>) -> (tensor<100xf8E5M2>, tensor<100xbf16>) {
  %small = stablehlo.convert %x : (tensor<100xf32>) -> tensor<100xf8E5M2>
  %short = stablehlo.convert %x : (tensor<100xf32>) -> tensor<100xbf16>
  return %small, %short : tensor<100xf8E5M2>, tensor<100xbf16>
}

func.func @idle() {
  return
}
