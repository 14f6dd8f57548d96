// RUN: pane-opt %s --split-input-file --verify-diagnostics

func.func @wrong_result(%x: tensor<9x9xi32>, %init: i32) {
  // expected-error @below {{must take a 'tensor<9x9xi32>' as input 0, and give a 'tensor<7x7xi32>'}}
  %y = sched.window %x init %init window [3, 3] monoid
      : tensor<9x9xi32> -> tensor<7x8xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @promise_without_monoid(%x: tensor<9x9xi32>, %init: i32) {
  // expected-error @below {{can make other promises only if it is a monoid}}
  %y = sched.window %x init %init window [3, 3] commutative
      : tensor<9x9xi32> -> tensor<7x7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @no_such_flag(%x: tensor<9x9xi32>, %init: i32) {
  // expected-error @below {{has no integer at 1 that could be a flag}}
  %y = sched.window %x init %init window [3, 3] monoid present [1]
      : tensor<9x9xi32> -> tensor<7x7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @axis_left_out(%x: tensor<9x9xi32>, %init: i32) {
  // expected-error @below {{works along the axes [0, 1], and each must be in one step of its schedule}}
  %y = sched.window %x init %init window [3, 3] monoid schedule <[<direct [1]>]>
      : tensor<9x9xi32> -> tensor<7x7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @wrong_order(%x: tensor<9x9xi32>, %init: i32) {
  // expected-error @below {{is not commutative, so its steps must take the last axis first}}
  %y = sched.window %x init %init window [3, 3] monoid schedule <[<direct [0]>, <direct [1]>]>
      : tensor<9x9xi32> -> tensor<7x7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @no_monoid(%x: tensor<9x9xi32>, %init: i32) {
  // expected-error @below {{is no monoid, so its schedule must be a scan}}
  %y = sched.window %x init %init window [3, 3] schedule <[<direct [0, 1]>]>
      : tensor<9x9xi32> -> tensor<7x7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @holes(%x: tensor<5xi32>, %init: i32) {
  // expected-error @below {{has base dilations, which no method takes}}
  %y = sched.window %x init %init window [3] base_dilations [2] monoid schedule <[<direct [0]>]>
      : tensor<5xi32> -> tensor<7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @empty(%x: tensor<2xi32>, %init: i32) {
  // expected-error @below {{is empty, and so takes no schedule}}
  %y = sched.window %x init %init window [3] monoid schedule <[<direct [0]>]>
      : tensor<2xi32> -> tensor<0xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @one_element(%x: tensor<9xi32>, %init: i32) {
  // expected-error @below {{has one element along axis 0, which needs the direct method}}
  %y = sched.window %x init %init window [1] strides [2] monoid schedule <[<van_herk [0]>]>
      : tensor<9xi32> -> tensor<5xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @wrong_last_level(%x: tensor<9xi32>, %init: i32) {
  // expected-error @below {{has 3 elements along axis 0, but its last level has 4}}
  %y = sched.window %x init %init window [3] monoid schedule <[<doubling [0] levels [2, 4]>]>
      : tensor<9xi32> -> tensor<7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @too_many_taps(%x: tensor<309xi32>, %init: i32) {
  // expected-error @below {{would unroll 300 taps, but the limit is 256}}
  %y = sched.window %x init %init window [300] monoid schedule <[<direct [0]>]>
      : tensor<309xi32> -> tensor<10xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @not_a_scan(%x: tensor<9xi32>, %init: i32) {
  // expected-error @below {{is no scan along axis 0}}
  %y = sched.window %x init %init window [3] monoid schedule <[<scan [0]>]>
      : tensor<9xi32> -> tensor<7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @chunks_of_a_left_fold(%x: tensor<9xi32>, %init: i32) {
  // expected-error @below {{is no monoid, so its scan must be inclusive, forward and in one chunk}}
  %y = sched.window %x init %init window [9] padding [[8, 0]] schedule <[<scan [0]>], chunk = 4>
      : tensor<9xi32> -> tensor<9xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @tile_rank(%x: tensor<9x9xi32>, %init: i32) {
  // expected-error @below {{has rank 2, but its tile has rank 1}}
  %y = sched.window %x init %init window [3, 3] monoid schedule <[<direct [0, 1]>] tile [4]>
      : tensor<9x9xi32> -> tensor<7x7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @tile_size(%x: tensor<9x9xi32>, %init: i32) {
  // expected-error @below {{tile size 8 in dimension 1 is not from 1 to the result's size 7}}
  %y = sched.window %x init %init window [3, 3] monoid schedule <[<direct [0, 1]>] tile [4, 8]>
      : tensor<9x9xi32> -> tensor<7x7xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @flags_in_a_tree(%x: tensor<9xi32>, %init: i32) {
  // expected-error @below {{starts a tree or a scan from its identity}}
  %y = sched.window %x init %init window [9] monoid present [0] schedule <[<tree [0]>]>
      : tensor<9xi32> -> tensor<1xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

func.func @flags_with_padding(%x: tensor<9xi32>, %init: i32) {
  // expected-error @below {{cannot repeat the edge for the padding of axis 0}}
  %y = sched.window %x init %init window [3] padding [[2, 0]] monoid present [0] schedule <[<direct [0]>]>
      : tensor<9xi32> -> tensor<9xi32> {
  ^bb0(%a: i32, %b: i32):
    sched.yield %a : i32
  }
  return
}

// -----

// expected-error @below {{a step takes one axis, or if it is direct, several}}
#bad = #sched.step<doubling [0, 1]>

// -----

// expected-error @below {{the axes of a step must ascend}}
#bad = #sched.step<direct [1, 0]>

// -----

// expected-error @below {{only doubling has levels}}
#bad = #sched.step<tree [0] levels [2]>

// -----

// expected-error @below {{levels must ascend, from 2 or more}}
#bad = #sched.step<doubling [0] levels [4, 4]>

// -----

// expected-error @below {{van Herk's method needs a multiple of the level before, but 9 is none of 4}}
#bad = #sched.step<doubling [0] levels [4, 9] van_herk 9>

// -----

// expected-error @below {{van_herk must name a level after the first}}
#bad = #sched.step<doubling [0] levels [4, 8] van_herk 4>

// -----

// expected-error @below {{a tree or a scan stands alone, and has no tile}}
#bad = #sched.schedule<[<tree [0]>] tile [4]>

// -----

// expected-error @below {{staged and by_rows need a tile}}
#bad = #sched.schedule<[<direct [0]>], staged = true>

// -----

// expected-error @below {{by_rows needs several steps}}
#bad = #sched.schedule<[<direct [0]>] tile [4], by_rows = true>

// -----

// expected-error @below {{a chunk must be positive, and that of a scan}}
#bad = #sched.schedule<[<direct [0]>], chunk = 4>

// -----

// expected-error @below {{vector_bytes is 24, but must be a power of two from 16 to 256}}
#bad = #sched.target<chip = "", vector_bytes = 24, warp_size = 1, tile_threads = 1, workers = 2, line_bytes = 64, cache_bytes = 0, scratch_bytes = 1024, max_scratch_bytes = 1024, native = []>

// -----

// expected-error @below {{1 <= scratch_bytes <= max_scratch_bytes}}
#bad = #sched.target<chip = "", vector_bytes = 32, warp_size = 1, tile_threads = 1, workers = 2, line_bytes = 64, cache_bytes = 0, scratch_bytes = 2048, max_scratch_bytes = 1024, native = []>

// -----

// expected-error @below {{"sched.target" must be a #sched.target}}
module attributes {sched.target = "sm_90"} {}

// -----

func.func @too_few_choices(%g: tensor<4xf32>, %at: tensor<3xi32>, %x: tensor<9xf32>) {
  // expected-error @below {{needs a value and a choice for each of its windows}}
  %y = sched.scatter %g at %at into %x window [3] strides [2]
      : tensor<4xf32>, tensor<3xi32> into tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    sched.yield %a : f32
  }
  return
}

// -----

func.func @other_values(%g: tensor<4xf64>, %at: tensor<4xi32>, %x: tensor<9xf32>) {
  // expected-error @below {{needs values of the result's element type}}
  %y = sched.scatter %g at %at into %x window [3] strides [2]
      : tensor<4xf64>, tensor<4xi32> into tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    sched.yield %a : f32
  }
  return
}

// -----

func.func @empty_tile(%g: tensor<4xf32>, %at: tensor<4xi32>, %x: tensor<9xf32>) {
  // expected-error @below {{needs a tile size from 1 to 2^48 for each dimension}}
  %y = sched.scatter %g at %at into %x window [3] strides [2] tile [0]
      : tensor<4xf32>, tensor<4xi32> into tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    sched.yield %a : f32
  }
  return
}

// -----

func.func @two_results(%g: tensor<4xf32>, %at: tensor<4xi32>, %x: tensor<9xf32>) {
  // expected-error @below {{but must yield}}
  %y = sched.scatter %g at %at into %x window [3] strides [2]
      : tensor<4xf32>, tensor<4xi32> into tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    sched.yield %a, %b : f32, f32
  }
  return
}
