// Each function plants one fault, which both simulators must report.

// DEFINE: %{run} = mlir-runner %t --shared-libs=%runtime --entry-point-result=void
// DEFINE: %{all} = for entry in $(sed -n 's/^  func.func @\([a-z_]*\)() .*/\1/p' %s); do \
// DEFINE:   echo "$entry"; expect-exit 1 %{run} -e $entry 2>&1 || exit; done
// RUN: pane-opt %s --pane-gpu-to-simulator-pipeline=chip=sm_90 -o %t
// RUN: %{all} | FileCheck %s --check-prefixes=CHECK,CUDA
// RUN: pane-opt %s --pane-gpu-to-simulator-pipeline=chip=gfx942 -o %t
// RUN: %{all} | FileCheck %s --check-prefixes=CHECK,ROCM

!buffer = memref<100xi32>
!shared = memref<64xi32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @fill(%out: !buffer, %offset: index) kernel {
      %thread = gpu.thread_id x
      %block = gpu.block_id x
      %c64 = arith.constant 64 : index
      %first = arith.muli %block, %c64 : index
      %own = arith.addi %first, %thread : index
      %at = arith.addi %own, %offset : index
      %one = arith.constant 1 : i32
      memref.store %one, %out[%at] : !buffer
      gpu.return
    }

    gpu.func @wide(%out: !buffer) kernel {
      %thread = gpu.thread_id x
      %c0 = arith.constant 0 : index
      %four = vector.load %out[%thread] {alignment = 16} : !buffer, vector<4xi32>
      vector.store %four, %out[%c0] {alignment = 16} : !buffer, vector<4xi32>
      gpu.return
    }

    // Thread t of block b loads from %early + t, and stores to b * %spacing + t / %sharing.
    gpu.func @overlap(%out: !buffer, %early: index, %spacing: index, %sharing: index) kernel {
      %thread = gpu.thread_id x
      %block = gpu.block_id x
      %from = arith.addi %early, %thread : index
      %old = memref.load %out[%from] : !buffer
      %first = arith.muli %block, %spacing : index
      %own = arith.divui %thread, %sharing : index
      %to = arith.addi %first, %own : index
      memref.store %old, %out[%to] : !buffer
      gpu.return
    }

    // Thread t loads from t + %early, stores to t / %sharing, and loads from t + %late.
    gpu.func @share(%out: !buffer, %early: index, %sharing: index, %late: index)
        workgroup(%scratch: !shared, %next: !shared) kernel {
      %thread = gpu.thread_id x
      %first = arith.addi %thread, %early : index
      %old = memref.load %scratch[%first] : !shared
      %own = arith.divui %thread, %sharing : index
      memref.store %old, %scratch[%own] : !shared
      memref.store %old, %next[%thread] : !shared
      %second = arith.maxsi %thread, %late : index
      %third = arith.subi %second, %late : index
      %new = memref.load %next[%third] : !shared
      memref.store %new, %out[%thread] : !buffer
      gpu.return
    }

    gpu.func @wait(%out: !buffer, %count: index, %otherwise: i1) kernel {
      %thread = gpu.thread_id x
      %waits = arith.cmpi ult, %thread, %count : index
      scf.if %waits {
        gpu.barrier
        %one = arith.constant 1 : i32
        memref.store %one, %out[%thread] : !buffer
      } else {
        scf.if %otherwise {
          gpu.barrier
        }
      }
      gpu.return
    }

    gpu.func @exchange(%out: !buffer, %count: index) kernel {
      %thread = gpu.thread_id x
      %joins = arith.cmpi ult, %thread, %count : index
      scf.if %joins {
        %c16 = arith.constant 16 : i32
        %c32 = arith.constant 32 : i32
        %own = arith.index_cast %thread : index to i32
        %got, %valid = gpu.shuffle xor %own, %c16, %c32 : i32
        memref.store %got, %out[%thread] : !buffer
      }
      gpu.return
    }

    gpu.func @greedy(%out: !buffer)
        workgroup(%scratch: memref<20000xi32, #gpu.address_space<workgroup>>) kernel {
      %thread = gpu.thread_id x
      %given = memref.load %out[%thread] : !buffer
      %place = arith.index_cast %given : i32 to index
      memref.store %given, %scratch[%place] : memref<20000xi32, #gpu.address_space<workgroup>>
      %value = memref.load %scratch[%thread] : memref<20000xi32, #gpu.address_space<workgroup>>
      memref.store %value, %out[%thread] : !buffer
      gpu.return
    }
  }

  func.func private @fill(%out: !buffer, %x: index, %y: index, %threads: index, %offset: index) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@fill blocks in (%x, %y, %c1) threads in (%threads, %c1, %c1)
        args(%out : !buffer, %offset : index)
    return
  }

  func.func private @share(%early: index, %sharing: index, %late: index) {
    %out = memref.alloc() : !buffer
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    gpu.launch_func @kernels::@share blocks in (%c1, %c1, %c1) threads in (%c32, %c1, %c1)
        args(%out : !buffer, %early : index, %sharing : index, %late : index)
    return
  }

  func.func private @overlap(%blocks: index, %early: index, %spacing: index, %sharing: index) {
    %out = memref.alloc() : !buffer
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    gpu.launch_func @kernels::@overlap blocks in (%blocks, %c1, %c1) threads in (%c8, %c1, %c1)
        args(%out : !buffer, %early : index, %spacing : index, %sharing : index)
    return
  }

  func.func private @wait(%otherwise: i1) {
    %c1 = arith.constant 1 : index
    %out = memref.alloc() : !buffer
    %c70 = arith.constant 70 : index
    %c128 = arith.constant 128 : index
    gpu.launch_func @kernels::@wait blocks in (%c1, %c1, %c1) threads in (%c128, %c1, %c1)
        args(%out : !buffer, %c70 : index, %otherwise : i1)
    return
  }

  func.func private @exchange(%threads: index) {
    %out = memref.alloc() : !buffer
    %c1 = arith.constant 1 : index
    %c20 = arith.constant 20 : index
    gpu.launch_func @kernels::@exchange blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1)
        args(%out : !buffer, %c20 : index)
    return
  }

  // CHECK-LABEL: past_the_end
  // CHECK-NEXT: kernel fill: block (1, 0, 0), thread (36, 0, 0): a global store of 4 bytes is out of bounds, at offset 400 of 400 bytes
  func.func @past_the_end() {
    %out = memref.alloc() : !buffer
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c64 = arith.constant 64 : index
    call @fill(%out, %c2, %c1, %c64, %c0) : (!buffer, index, index, index, index) -> ()
    return
  }

  // CHECK-LABEL: into_the_next_temporary
  // CHECK-NEXT: thread (0, 0, 0): a global store of 4 bytes is out of bounds, at offset 512 of 400 bytes
  func.func @into_the_next_temporary() {
    %arena = memref.alloc() : memref<2048xi8>
    %c1 = arith.constant 1 : index
    %c128 = arith.constant 128 : index
    %out = memref.view %arena[%c128][] : memref<2048xi8> to !buffer
    call @fill(%out, %c1, %c1, %c1, %c128) : (!buffer, index, index, index, index) -> ()
    return
  }

  // CHECK-LABEL: temporary_outside_its_block
  // CHECK-NEXT: a temporary of 400 bytes is out of bounds, at offset 128 of 512 bytes
  func.func @temporary_outside_its_block() {
    %arena = memref.alloc() : memref<512xi8>
    %c128 = arith.constant 128 : index
    %out = memref.view %arena[%c128][] : memref<512xi8> to !buffer
    return
  }

  // CHECK-LABEL: before_the_start
  // CHECK-NEXT: thread (0, 0, 0): a global store of 4 bytes is out of bounds, at offset -4 of 400 bytes
  func.func @before_the_start() {
    %out = memref.alloc() : !buffer
    %c1 = arith.constant 1 : index
    %back = arith.constant -1 : index
    call @fill(%out, %c1, %c1, %c1, %back) : (!buffer, index, index, index, index) -> ()
    return
  }

  // CHECK-LABEL: after_free
  // CHECK-NEXT: a global store of 4 bytes is of device memory that was freed
  func.func @after_free() {
    %out = memref.alloc() : !buffer
    memref.dealloc %out : !buffer
    %c1 = arith.constant 1 : index
    call @fill(%out, %c1, %c1, %c1, %c1) : (!buffer, index, index, index, index) -> ()
    return
  }

  // CHECK-LABEL: missing_copy
  // CHECK-NEXT: a global store of 4 bytes is not of device memory
  func.func @missing_copy() {
    %out = memref.alloca() {alignment = 16} : !buffer
    %c1 = arith.constant 1 : index
    call @fill(%out, %c1, %c1, %c1, %c1) : (!buffer, index, index, index, index) -> ()
    return
  }

  // CHECK-LABEL: misaligned
  // CHECK-NEXT: kernel wide: block (0, 0, 0), thread (1, 0, 0): a global load of 16 bytes is misaligned by 4
  func.func @misaligned() {
    %out = memref.alloc() : !buffer
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @kernels::@wide blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%out : !buffer)
    return
  }

  // CHECK-LABEL: blocks_store_alike
  // CHECK-NEXT: block (1, 0, 0), thread (0, 0, 0): a global store of 4 bytes at offset 28 races with a store by another block
  func.func @blocks_store_alike() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c7 = arith.constant 7 : index
    %c50 = arith.constant 50 : index
    call @overlap(%c2, %c50, %c7, %c1) : (index, index, index, index) -> ()
    return
  }

  // CHECK-LABEL: block_overwrites_what_another_loads
  // CHECK-NEXT: block (1, 0, 0), thread (0, 0, 0): a global store of 4 bytes at offset 200 races with a load by another block
  func.func @block_overwrites_what_another_loads() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c50 = arith.constant 50 : index
    call @overlap(%c2, %c50, %c50, %c1) : (index, index, index, index) -> ()
    return
  }

  // CHECK-LABEL: shift_in_place
  // CHECK-NEXT: thread (1, 0, 0): a global store of 4 bytes at offset 4 races with a load by thread 0
  func.func @shift_in_place() {
    %c1 = arith.constant 1 : index
    call @overlap(%c1, %c1, %c1, %c1) : (index, index, index, index) -> ()
    return
  }

  // The next array follows this one, but is not its.
  // CHECK-LABEL: past_shared
  // CHECK-NEXT: kernel share: block (0, 0, 0), thread (24, 0, 0): a shared load of 4 bytes is out of bounds, at offset 256 of 256 bytes
  func.func @past_shared() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c40 = arith.constant 40 : index
    call @share(%c40, %c1, %c0) : (index, index, index) -> ()
    return
  }

  // CHECK-LABEL: store_after_load
  // CHECK-NEXT: thread (1, 0, 0): a shared store of 4 bytes at offset 4 races with a load by thread 0
  func.func @store_after_load() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    call @share(%c1, %c1, %c0) : (index, index, index) -> ()
    return
  }

  // CHECK-LABEL: store_after_store
  // CHECK-NEXT: thread (1, 0, 0): a shared store of 4 bytes at offset 0 races with a store by thread 0
  func.func @store_after_store() {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    call @share(%c0, %c2, %c0) : (index, index, index) -> ()
    return
  }

  // CHECK-LABEL: load_after_store
  // CHECK-NEXT: thread (1, 0, 0): a shared load of 4 bytes at offset 0 races with a store by thread 0
  func.func @load_after_store() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    call @share(%c0, %c1, %c1) : (index, index, index) -> ()
    return
  }

  // CHECK-LABEL: skipped_barrier
  // CHECK-NEXT: kernel wait: block (0, 0, 0), thread (70, 0, 0): it misses a barrier that thread (0, 0, 0) waits at
  func.func @skipped_barrier() {
    %false = arith.constant false
    call @wait(%false) : (i1) -> ()
    return
  }

  // CHECK-LABEL: other_barrier
  // CHECK-NEXT: thread (70, 0, 0): it misses a barrier that thread (0, 0, 0) waits at
  func.func @other_barrier() {
    %true = arith.constant true
    call @wait(%true) : (i1) -> ()
    return
  }

  // CHECK-LABEL: skipped_shuffle
  // CHECK-NEXT: kernel exchange: block (0, 0, 0), thread (20, 0, 0): it misses a shuffle that thread (0, 0, 0) waits at
  func.func @skipped_shuffle() {
    %c64 = arith.constant 64 : index
    call @exchange(%c64) : (index) -> ()
    return
  }

  // CHECK-LABEL: absent_lane
  // CHECK-NEXT: thread (4, 0, 0): a shuffle reads lane 20, which has no thread
  func.func @absent_lane() {
    %c20 = arith.constant 20 : index
    call @exchange(%c20) : (index) -> ()
    return
  }

  // CHECK-LABEL: large_block
  // CHECK-NEXT: kernel fill: block (1025, 1, 1) is past the limit
  func.func @large_block() {
    %out = memref.alloc() : !buffer
    %c1 = arith.constant 1 : index
    %c1025 = arith.constant 1025 : index
    call @fill(%out, %c1, %c1, %c1025, %c1) : (!buffer, index, index, index, index) -> ()
    return
  }

  // CHECK-LABEL: tall_grid
  // CUDA-NEXT: kernel fill: grid (1, 65536, 1) is past the limit of (2147483647, 65535, 65535)
  // ROCM-NEXT: kernel fill: grid (1, 65536, 1) is past the limit of (67108863, 65535, 65535)
  func.func @tall_grid() {
    %out = memref.alloc() : !buffer
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c65536 = arith.constant 65536 : index
    call @fill(%out, %c1, %c65536, %c64, %c1) : (!buffer, index, index, index, index) -> ()
    return
  }

  // CHECK-LABEL: much_shared
  // CUDA-NEXT: kernel greedy: 80000 bytes of shared memory are past the limit of 49152
  // ROCM-NEXT: kernel greedy: 80000 bytes of shared memory are past the limit of 65536
  func.func @much_shared() {
    %out = memref.alloc() : !buffer
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@greedy blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%out : !buffer)
    return
  }
}
