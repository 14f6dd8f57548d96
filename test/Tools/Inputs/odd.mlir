// Modules that verify, and that no pipeline would make.

func.func @upstream_loop(%a: memref<64xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %a[%c0] : memref<64xf32>
    memref.store %v, %a[%i] : memref<64xf32>
  }
  return
}

// -----

func.func @unbounded_launch(%a: memref<64xf32>, %n: index, %v: f32) {
  kernel.launch (%i < %n) {
    memref.store %v, %a[%i] : memref<64xf32>
  }
  return
}

// -----

func.func @bounded_launch(%a: memref<64xf32>, %n: index, %v: f32) {
  kernel.launch repeatable (%i < %n max 64, %j < %n max 3) {
    memref.store %v, %a[%i] : memref<64xf32>
  }
  return
}

// -----

func.func @strided(%a: memref<?x?xcomplex<f32>, strided<[?, 2], offset: ?>>, %b: memref<4x4xi1>, %n: index) {
  kernel.launch (%i < %n max 4, %j < 4) {
    %z = memref.load %a[%i, %j] : memref<?x?xcomplex<f32>, strided<[?, 2], offset: ?>>
    %same = complex.eq %z, %z : complex<f32>
    memref.store %same, %b[%i, %j] : memref<4x4xi1>
  }
  return
}

// -----

func.func @odd_elements(%a: memref<64xi7>, %b: memref<64xf80>, %c: memref<64xindex>, %d: memref<64xvector<2xf32>>) {
  %c0 = arith.constant 0 : index
  kernel.launch (%i < 64) {
    %0 = memref.load %a[%c0] : memref<64xi7>
    memref.store %0, %a[%i] : memref<64xi7>
    %1 = memref.load %b[%c0] : memref<64xf80>
    memref.store %1, %b[%i] : memref<64xf80>
    memref.store %i, %c[%i] : memref<64xindex>
    %2 = memref.load %d[%c0] : memref<64xvector<2xf32>>
    memref.store %2, %d[%i] : memref<64xvector<2xf32>>
  }
  return
}

// -----

func.func @no_work() {
  kernel.launch (%i < 1000000) {}
  kernel.launch tiled (%i < 4) {
    %unused = kernel.scratch : memref<0xf32>
    kernel.stage (%j < 1) {}
  }
  return
}

// -----

func.func @scratch_of_rank_two(%a: memref<4xf32>, %v: f32) {
  kernel.launch tiled (%i < 4) {
    %table = kernel.scratch : memref<4x4xf32>
    kernel.stage (%j < 4) {
      memref.store %v, %table[%i, %j] : memref<4x4xf32>
    }
    %first = memref.load %table[%i, %i] : memref<4x4xf32>
    memref.store %first, %a[%i] : memref<4xf32>
  }
  return
}

// -----

func.func @vectors_without_lanes(%a: memref<64xf32>, %v: vector<3xf32>) {
  kernel.launch (%i < 16) {
    vector.store %v, %a[%i] : memref<64xf32>, vector<3xf32>
  }
  return
}

// -----

func.func @fold_of_indices(%a: memref<64xindex>, %n: index, %c: i1) {
  kernel.launch (%line < 64) {
    %total, %flag = kernel.fold %n init %n, %c : index, i1 read {
    ^bb0(%i: index):
      kernel.yield %i, %c : index, i1
    } combine {
    ^bb0(%x: index, %p: i1, %y: index, %q: i1):
      %z = memref.load %a[%y] : memref<64xindex>
      kernel.yield %z, %q : index, i1
    }
    memref.store %total, %a[%line] : memref<64xindex>
  }
  return
}

// -----

func.func @blocks(%a: memref<64xf32>, %v: f32, %c: i1) {
  %t = memref.alloc() : memref<64xf32>
  cf.cond_br %c, ^work, ^end
^work:
  kernel.launch (%i < 64) {
    memref.store %v, %t[%i] : memref<64xf32>
  }
  memref.copy %t, %a : memref<64xf32> to memref<64xf32>
  cf.br ^end
^end:
  return
}

// -----

%v = arith.constant 1.0 : f32
%outside_a_function = memref.alloc() : memref<1000000xf32>
kernel.launch (%i < 1000000) {
  memref.store %v, %outside_a_function[%i] : memref<1000000xf32>
}

// -----

func.func private @declared(tensor<4xf32>) -> tensor<4xf32>
func.func @calls(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = call @declared(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @unknown_extents(%x: tensor<?xf32>, %u: tensor<*xf32>, %init: f32, %i: index) -> (tensor<?xf32>, tensor<2xf16>, tensor<*xf32>) {
  %y = sched.window %x init %init window [9] monoid schedule <[<doubling [0]>]> : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%a: f32, %b: f32):
    sched.yield %a : f32
  }
  %part = pane.dynamic_slice %y[%i] sizes [2] : tensor<?xf32>[index] -> tensor<2xf32>
  %narrow = pane.convert %part : tensor<2xf32> -> tensor<2xf16>
  return %y, %narrow, %u : tensor<?xf32>, tensor<2xf16>, tensor<*xf32>
}

// -----

func.func @window_in_a_map(%x: tensor<20xf32>, %init: f32) -> tensor<12xf32> {
  %all = tensor.generate {
  ^bb0(%i: index):
    %y = sched.window %x init %init window [9] monoid schedule <[<van_herk [0]>] tile [4]> : tensor<20xf32> -> tensor<12xf32> {
    ^bb0(%a: f32, %b: f32):
      sched.yield %a : f32
    }
    %element = tensor.extract %y[%i] : tensor<12xf32>
    tensor.yield %element : f32
  } : tensor<12xf32>
  return %all : tensor<12xf32>
}

// -----

func.func @structured(%a: tensor<4x4xf32>, %b: memref<4x4xf32>, %v: f32) -> (tensor<4x4xf32>, tensor<8x4xf32>) {
  %product = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      outs(%b : memref<4x4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %v : f32
  }
  %both = tensor.concat dim(0) %a, %product : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<8x4xf32>
  return %product, %both : tensor<4x4xf32>, tensor<8x4xf32>
}

// -----

module attributes {gpu.container_module} {
  module @nested {
    func.func @scalar_buffers(%a: memref<f32>, %b: memref<*xf32>) -> memref<f32> {
      return %a : memref<f32>
    }
  }
  gpu.module @kernels {
    gpu.func @by_hand(%a: memref<?x3xf16>, %v: vector<2x3xf16>, %w: vector<3xf16>) kernel {
      %i = gpu.thread_id x
      vector.store %v, %a[%i, %i] : memref<?x3xf16>, vector<2x3xf16>
      vector.store %w, %a[%i, %i] : memref<?x3xf16>, vector<3xf16>
      gpu.return
    }
  }
}
