// Ops that move elements without changing them.
#include <cmath>

#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

// Low, high and interior padding, by dimension.
PaddingConfig Padded(std::initializer_list<std::array<int64_t, 3>> dimensions) {
  PaddingConfig config;
  for (const auto& [low, high, interior] : dimensions) {
    PaddingConfig::PaddingConfigDimension& dimension = *config.add_dimensions();
    dimension.set_edge_padding_low(low);
    dimension.set_edge_padding_high(high);
    dimension.set_interior_padding(interior);
  }
  return config;
}

// Takes whole slices along `axis`, as numpy.take does with a vector of indices.
XlaOp Take(XlaOp operand, absl::Span<const int32_t> indices, int axis) {
  const Shape shape = operand.builder()->GetShape(operand).value();
  std::vector<int64_t> sizes(shape.dimensions().begin(), shape.dimensions().end());
  sizes[axis] = 1;
  GatherDimensionNumbers numbers;
  for (int i = 0; i < sizes.size(); ++i) {
    if (i != axis) numbers.add_offset_dims(i);
  }
  numbers.add_collapsed_slice_dims(axis);
  numbers.add_start_index_map(axis);
  numbers.set_index_vector_dim(1);
  return Gather(operand, ConstantR1<int32_t>(operand.builder(), indices), numbers, sizes);
}

// Small cases with the answer written out, which pin down what each op means.
class DataMovementTest : public ClientLibraryTestBase {
 protected:
  XlaOp Index(int32_t index) { return ConstantR0<int32_t>(&b_, index); }
  void Expect(XlaOp, const Array2D<int32_t>& expected) { ComputeAndCompareR2<int32_t>(&b_, expected, {}); }

  XlaBuilder b_{TestName()};
  const XlaOp matrix_ = ConstantR2<int32_t>(&b_, {{1, 2, 3}, {4, 5, 6}});
};

XLA_TEST_F(DataMovementTest, Pad) {
  Expect(Pad(matrix_, Index(9), Padded({{1, 0, 0}, {-1, 1, 1}})),
         {{9, 9, 9, 9, 9}, {9, 2, 9, 3, 9}, {9, 5, 9, 6, 9}});
}

XLA_TEST_F(DataMovementTest, PadKeepsASpecialFillValue) {
  for (const float fill : {-0.0f, -INFINITY, NAN}) {
    Pad(ConstantR1<float>(&b_, {1, 2}), ConstantR0<float>(&b_, fill), Padded({{1, 0, 1}}));
    ComputeAndCompareR1<float>(&b_, {fill, 1, fill, 2}, {});
  }
}

XLA_TEST_F(DataMovementTest, Concatenate) {
  Expect(ConcatInDim(&b_, {ConstantR2<int32_t>(&b_, {{7}, {8}}), matrix_}, 1), {{7, 1, 2, 3}, {8, 4, 5, 6}});
}

XLA_TEST_F(DataMovementTest, Slice) { Expect(Slice(matrix_, {1, 0}, {2, 3}, {1, 2}), {{4, 6}}); }

XLA_TEST_F(DataMovementTest, DynamicSliceClampsItsStart) {
  Expect(DynamicSlice(matrix_, {Index(-3), Index(7)}, {1, 2}), {{2, 3}});
}

XLA_TEST_F(DataMovementTest, DynamicUpdateSliceClampsItsStart) {
  Expect(DynamicUpdateSlice(matrix_, ConstantR2<int32_t>(&b_, {{8, 9}}), {Index(5), Index(-1)}),
         {{1, 2, 3}, {8, 9, 6}});
}

XLA_TEST_F(DataMovementTest, Transpose) { Expect(Transpose(matrix_, {1, 0}), {{1, 4}, {2, 5}, {3, 6}}); }
XLA_TEST_F(DataMovementTest, Reshape) { Expect(Reshape(matrix_, {3, 2}), {{1, 2}, {3, 4}, {5, 6}}); }
XLA_TEST_F(DataMovementTest, Reverse) { Expect(Rev(matrix_, {1}), {{3, 2, 1}, {6, 5, 4}}); }
XLA_TEST_F(DataMovementTest, Iota) {
  Expect(Iota(&b_, ShapeUtil::MakeShape(S32, {2, 3}), 0), {{0, 0, 0}, {1, 1, 1}});
}
XLA_TEST_F(DataMovementTest, GatherClampsItsIndices) {
  Expect(Take(matrix_, {9, -1, 1}, 1), {{3, 1, 2}, {6, 4, 5}});
}

XLA_TEST_F(DataMovementTest, BroadcastToRank3) {
  Broadcast(matrix_, {2});
  ComputeAndCompareR3<int32_t>(&b_, {{{1, 2, 3}, {4, 5, 6}}, {{1, 2, 3}, {4, 5, 6}}}, {});
}

XLA_TEST_F(DataMovementTest, BroadcastInDimToRank4) {
  BroadcastInDim(ConstantR1<int32_t>(&b_, {7, 8}), {1, 2, 1, 2}, {1});
  ComputeAndCompareR4<int32_t>(&b_, {{{{7, 7}}, {{8, 8}}}}, {});
}

// Larger cases against the evaluator, for an element of each width.
class DataMovementByTypeTest : public ClientLibraryTestWithParam<opgauge::Dtype> {
 protected:
  XlaOp Array(absl::Span<const int64_t> dimensions) {
    return ConstantLiteral(&b_, CountingLiteral(GetParam(), dimensions));
  }
  XlaOp Fill() { return ConstantLiteral(&b_, MakeLiteral(GetParam(), {}, {-1})); }
  XlaOp Index(int64_t index) { return ConstantR0<int64_t>(&b_, index); }
  void Check(XlaOp) { ComputeAndCompare(&b_, {}); }

  XlaBuilder b_{TestName()};
};
INSTANTIATE_TEST_SUITE_P(, DataMovementByTypeTest,
                         testing::Values(opgauge::kBool, opgauge::kInt8, opgauge::kBfloat16, opgauge::kFloat,
                                         opgauge::kUint64, opgauge::kComplex128),
                         XlaDtypeName);

XLA_TEST_P(DataMovementByTypeTest, PadRank4) {
  Check(Pad(Array({2, 3, 4, 17}), Fill(), Padded({{0, 1, 0}, {2, 0, 1}, {-1, -1, 0}, {3, -2, 2}})));
}
XLA_TEST_P(DataMovementByTypeTest, PadNothing) {
  Check(Pad(Array({0, 2}), Fill(), Padded({{1, 2, 3}, {0, 0, 0}})));
}

XLA_TEST_P(DataMovementByTypeTest, ConcatenateMajor) {
  Check(ConcatInDim(&b_, {Array({3, 9}), Array({0, 9}), Array({14, 9})}, 0));
}
XLA_TEST_P(DataMovementByTypeTest, ConcatenateMinor) {
  Check(ConcatInDim(&b_, {Array({2, 3, 1}), Array({2, 3, 33}), Array({2, 3, 7})}, 2));
}

XLA_TEST_P(DataMovementByTypeTest, SliceWithStrides) {
  Check(Slice(Array({5, 7, 40}), {1, 0, 3}, {5, 6, 39}, {2, 1, 5}));
}
XLA_TEST_P(DataMovementByTypeTest, SliceToNothing) { Check(Slice(Array({5, 7}), {2, 7}, {4, 7}, {1, 1})); }

XLA_TEST_P(DataMovementByTypeTest, DynamicSlice) {
  Check(DynamicSlice(Array({6, 5, 37}), {Index(2), Index(4), Index(9)}, {3, 2, 17}));
}
XLA_TEST_P(DataMovementByTypeTest, DynamicUpdateSlice) {
  Check(DynamicUpdateSlice(Array({6, 37}), Array({2, 19}), {Index(3), Index(11)}));
}

XLA_TEST_P(DataMovementByTypeTest, TransposeLargeMatrix) { Check(Transpose(Array({67, 129}), {1, 0})); }
XLA_TEST_P(DataMovementByTypeTest, TransposeRank4) { Check(Transpose(Array({2, 3, 5, 7}), {2, 0, 3, 1})); }

XLA_TEST_P(DataMovementByTypeTest, ReshapeOfATranspose) {
  Check(Reshape(Transpose(Array({6, 10}), {1, 0}), {4, 1, 15}));
}
XLA_TEST_P(DataMovementByTypeTest, ReshapeToAScalar) { Check(Reshape(Slice(Array({9}), {7}, {8}, {1}), {})); }

XLA_TEST_P(DataMovementByTypeTest, ReverseTwoDimensions) { Check(Rev(Array({3, 4, 35}), {0, 2})); }

XLA_TEST_P(DataMovementByTypeTest, BroadcastAScalar) { Check(Broadcast(Fill(), {3, 33})); }
XLA_TEST_P(DataMovementByTypeTest, BroadcastInDim) {
  Check(BroadcastInDim(Array({3, 1}), {2, 3, 5, 9}, {1, 3}));
}

XLA_TEST_P(DataMovementByTypeTest, GatherRows) { Check(Take(Array({9, 21}), {8, 0, 3, 3}, 0)); }
XLA_TEST_P(DataMovementByTypeTest, GatherFromTheMiddle) { Check(Take(Array({2, 9, 5}), {4, 100, -7}, 1)); }
XLA_TEST_P(DataMovementByTypeTest, GatherNothing) { Check(Take(Array({9, 2}), {}, 0)); }

using IotaTest = ClientLibraryTestWithParam<opgauge::Dtype>;
INSTANTIATE_TEST_SUITE_P(, IotaTest, testing::ValuesIn(opgauge::kNumbers), XlaDtypeName);

XLA_TEST_P(IotaTest, CountsAlongTheMiddleDimension) {
  opgauge::Values counts;
  for (int count = 0; count < 100; ++count) counts.insert(counts.end(), 3, count);
  XlaBuilder b(TestName());
  Iota(&b, ShapeUtil::MakeShape(XlaType(GetParam()), {2, 100, 3}), 1);
  ComputeAndCompareLiteral(&b, MakeLiteral(GetParam(), {2, 100, 3}, counts), {});
}

}  // namespace
}  // namespace xla
