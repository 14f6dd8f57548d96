// RUN: pane-opt %s --pane-plan-memory --cse | FileCheck %s

// The third temporary takes the place of the first.
//      CHECK: %[[ARENA:.*]] = memref.alloc() : memref<1024xi8>
//      CHECK: %[[FIRST:.*]] = memref.view %[[ARENA]][%c0]
//      CHECK: %[[SECOND:.*]] = memref.view %[[ARENA]][%c512]
//      CHECK: memref.copy %[[FIRST]], %[[SECOND]]
// CHECK-NEXT: memref.copy %[[SECOND]], %[[FIRST]]
//      CHECK: memref.dealloc %[[ARENA]]
func.func @chain(%x: memref<100xf32>) {
  %a = memref.alloc() : memref<100xf32>
  %b = memref.alloc() : memref<100xf32>
  %c = memref.alloc() : memref<100xf32>
  memref.copy %x, %a : memref<100xf32> to memref<100xf32>
  memref.copy %a, %b : memref<100xf32> to memref<100xf32>
  memref.copy %b, %c : memref<100xf32> to memref<100xf32>
  memref.copy %c, %x : memref<100xf32> to memref<100xf32>
  return
}
