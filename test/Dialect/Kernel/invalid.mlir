// RUN: pane-opt %s --split-input-file --verify-diagnostics

func.func @empty(%y: memref<8xf32>, %n: index, %x: f32) {
  // expected-error @below {{extent 0 in dimension 1 is not positive}}
  kernel.launch (%i < 4, %j < 0) {}
  return
}

// -----

func.func @too_many_points(%y: memref<8xf32>, %n: index, %x: f32) {
  // expected-error @below {{has more points than the limit of 2^56}}
  kernel.launch (%i < 4294967296, %j < %n max 4294967296) {}
  return
}

// -----

func.func @no_dimensions(%y: memref<8xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs an index, an extent and a limit for each of one or more dimensions}}
  kernel.launch () {}
  return
}

// -----

func.func @wrong_limit(%y: memref<8xf32>, %n: index, %x: f32) {
  // expected-error @below {{has the limit 9 in dimension 0, whose extent is 8}}
  "kernel.launch"() <{static_extents = array<i64: 8>, limits = array<i64: 9>}> ({
  ^bb0(%i: index):
    kernel.yield
  }) : () -> ()
  return
}

// -----

func.func @allocates(%y: memref<8xf32>, %n: index, %x: f32) {
  kernel.launch (%i < 8) {
    // expected-error @below {{cannot run in a kernel}}
    %buffer = memref.alloc() : memref<8xf32>
  }
  return
}

// -----

func.func @nested_launch(%y: memref<8xf32>, %n: index, %x: f32) {
  kernel.launch (%i < 8) {
    // expected-error @below {{cannot run in a kernel}}
    kernel.launch (%j < 8) {}
  }
  return
}

// -----

func.func @yields(%y: memref<8xf32>, %n: index, %x: f32) {
  // expected-error @below {{body yields ('f32'), but must yield ()}}
  kernel.launch (%i < 8) {
    kernel.yield %x : f32
  }
  return
}

// -----

func.func @stage_without_tile(%y: memref<8xf32>, %n: index, %x: f32) {
  kernel.launch (%i < 8) {
    // expected-error @below {{must be in a tiled launch, and in no other stage}}
    kernel.stage (%j < 8) {}
  }
  return
}

// -----

func.func @nested_stage(%y: memref<8xf32>, %n: index, %x: f32) {
  kernel.launch tiled (%i < 8) {
    kernel.stage (%j < 8) {
      // expected-error @below {{must be in a tiled launch, and in no other stage}}
      kernel.stage (%k < 8) {}
    }
  }
  return
}

// -----

func.func @unbounded_stage(%y: memref<8xf32>, %n: index, %x: f32) {
  kernel.launch tiled (%i < 8) {
    // expected-error @below {{needs a `max` for each extent that is a value}}
    kernel.stage (%j < %n) {}
  }
  return
}

// -----

func.func @scratch_without_tile(%y: memref<8xf32>, %n: index, %x: f32) {
  kernel.launch (%i < 8) {
    // expected-error @below {{must be in a tiled launch}}
    %table = kernel.scratch : memref<8xf32>
  }
  return
}

// -----

func.func @fold_in_tile(%y: memref<8xf32>, %n: index, %x: f32) {
  // expected-error @below {{may hold one fold, or none if it is tiled}}
  kernel.launch tiled (%line < 8) {
    kernel.fold %n init %x : f32 read {
    ^bb0(%i: index):
      kernel.yield %x : f32
    } combine {
    ^bb0(%a: f32, %b: f32):
      kernel.yield %a : f32
    }
  }
  return
}

// -----

func.func @reads_another_type(%y: memref<8xf32>, %n: index, %x: f32) {
  kernel.launch (%line < 8) {
    // expected-error @below {{read yields ('index'), but must yield ('f32')}}
    kernel.fold %n init %x : f32 read {
    ^bb0(%i: index):
      kernel.yield %i : index
    } combine {
    ^bb0(%a: f32, %b: f32):
      kernel.yield %a : f32
    }
  }
  return
}

// -----

func.func @combines_one(%y: memref<8xf32>, %n: index, %x: f32) {
  kernel.launch (%line < 8) {
    // expected-error @below {{combine takes ('f32'), but must take ('f32', 'f32')}}
    kernel.fold %n init %x : f32 read {
    ^bb0(%i: index):
      kernel.yield %x : f32
    } combine {
    ^bb0(%a: f32):
      kernel.yield %a : f32
    }
  }
  return
}

// -----

func.func @read_stores(%y: memref<8xf32>, %n: index, %x: f32) {
  kernel.launch (%line < 8) {
    // expected-error @below {{may store only in its write region}}
    kernel.fold %n init %x : f32 read {
    ^bb0(%i: index):
      memref.store %x, %y[%i] : memref<8xf32>
      kernel.yield %x : f32
    } combine {
    ^bb0(%a: f32, %b: f32):
      kernel.yield %a : f32
    }
  }
  return
}

// -----

func.func @negative_trips(%y: memref<8xf32>, %n: index, %x: f32) {
  // expected-error @below {{"kernel.max_trips" must be a count}}
  scf.for %i = %n to %n step %n {
  } {kernel.max_trips = -1}
  return
}

// -----

// expected-error @below {{"kernel.may_alias" must name an earlier argument of the same type}}
func.func private @other_size(memref<4xf32>, memref<8xf32> {kernel.may_alias = 0})

// -----

// expected-error @below {{"kernel.signature" must be a function type}}
func.func private @no_signature() attributes {kernel.signature = f32}
