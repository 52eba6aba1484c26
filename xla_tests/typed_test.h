// A fixture that runs on each of several dtypes. Its operands are small whole numbers, so that every order
// of summing is exact.
#pragma once

#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {

using Dimensions = absl::Span<const int64_t>;
using BinaryOp = XlaOp (*)(XlaOp, XlaOp, Dimensions);

class TypedTest : public ClientLibraryTestWithParam<opgauge::Dtype> {
 protected:
  Literal Of(Dimensions dimensions, const opgauge::Values& values) {
    return MakeLiteral(dtype_, dimensions, values);
  }
  XlaOp Array(Dimensions dimensions, const opgauge::Values& values = {3, -1, 0, 2, -2, 1, -3, 1, 2, 0, -1}) {
    return ConstantLiteral(&b_, Of(dimensions, values));
  }
  XlaComputation OnScalars(BinaryOp op) {
    return MakeComputation(Of({}, {0}).shape(), 2, [&](auto x) { return op(x[0], x[1], {}); });
  }
  opgauge::Real Bottom() const { return dtype_.is_inexact() ? -opgauge::kInfinity : dtype_.lowest(); }
  opgauge::Real Top() const { return dtype_.is_inexact() ? opgauge::kInfinity : dtype_.max(); }

  void Expect(XlaOp, const Literal& expected) { ComputeAndCompareLiteral(&b_, expected, {}); }
  // The order of summing decides the sign of a zero, which ErrorSpec(0) leaves free.
  void Check(XlaOp) { ComputeAndCompare(&b_, {}, ErrorSpec(0)); }

  XlaBuilder b_{TestName()};
  const opgauge::Dtype dtype_ = GetParam();
};

}  // namespace xla
