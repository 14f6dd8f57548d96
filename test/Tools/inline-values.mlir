// Values of every kind are read from the command line, and printed so that they read back.

// DEFINE: %{run} = pane-runner %s --verify-each --input=2x2xi1=true,0,1,false \
// DEFINE:   '--input=2x1x2xi64=[[-9223372036854775808 +7]][[0x10, 9223372036854775807]]' \
// DEFINE:   --input 2xui64=18446744073709551615 --input=6xf32=0.1,-0,inf,-inf,NaN,1e-45 \
// DEFINE:   --input=2xbf16=1.00390625,3.39e38 '--input=2xcomplex<f64>=(0.1,-2) (3,4)' \
// DEFINE:   --input=0x3xf16= --input=2000xi16=-5
// RUN: %{run} --target=interpreter | FileCheck %s --match-full-lines
// RUN: %{run} --target=cpu | FileCheck %s --match-full-lines

// CHECK:      result 0: 2x2xi1=[1 0][1 0]
// CHECK-NEXT: result 1: 2x1x2xi64={{\[\[}}-9223372036854775808 7]]{{\[\[}}16 9223372036854775807]]
// CHECK-NEXT: result 2: 2xui64=18446744073709551615 18446744073709551615
// CHECK-NEXT: result 3: 6xf32=0.1 -0 inf -inf nan 1e-45
// CHECK-NEXT: result 4: 2xbf16=1 3.3895314e+38
// CHECK-NEXT: result 5: 2xcomplex<f64>=(0.1,-2) (3,4)
// CHECK-NEXT: result 6: 0x3xf16=
// CHECK-NEXT: result 7: 2000xi16=-5 -5 -5 -5 -5 -5 -5 -5 ... -5 -5 -5 -5 -5 -5 -5 -5

!a = tensor<2x2xi1>
!b = tensor<2x1x2xi64>
!c = tensor<2xui64>
!d = tensor<6xf32>
!e = tensor<2xbf16>
!f = tensor<2xcomplex<f64>>
!g = tensor<0x3xf16>
!h = tensor<2000xi16>
func.func @main(%a: !a, %b: !b, %c: !c, %d: !d, %e: !e, %f: !f, %g: !g, %h: !h)
    -> (!a, !b, !c, !d, !e, !f, !g, !h) {
  return %a, %b, %c, %d, %e, %f, %g, %h : !a, !b, !c, !d, !e, !f, !g, !h
}
