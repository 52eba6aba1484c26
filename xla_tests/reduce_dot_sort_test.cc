// Reductions, dots and sorts. Operands are small whole numbers, so every order of summing is exact.
#include <algorithm>
#include <cmath>

#include "xla/hlo/builder/lib/comparators.h"
#include "xla_tests/typed_test.h"

namespace xla {
namespace {

using opgauge::Dtype;
using opgauge::Values;

class ReduceTest : public TypedTest {
 protected:
  XlaOp Fold(BinaryOp op, opgauge::Real identity, XlaOp operand, Dimensions axes) {
    return Reduce(operand, Array({}, {identity}), OnScalars(op), axes);
  }
};
INSTANTIATE_TEST_SUITE_P(, ReduceTest,
                         testing::Values(opgauge::kInt8, opgauge::kInt32, opgauge::kUint64, opgauge::kHalf,
                                         opgauge::kFloat, opgauge::kDouble),
                         XlaDtypeName);

XLA_TEST_P(ReduceTest, SumOfColumns) {
  Expect(Fold(Add, 0, Array({2, 3}, {1, 2, 3, 10, 20, 30}), {0}), Of({3}, {11, 22, 33}));
}
XLA_TEST_P(ReduceTest, ProductOfRows) {
  Expect(Fold(Mul, 1, Array({2, 3}, {1, 2, 3, 4, 5, 6}), {1}), Of({2}, {6, 120}));
}

XLA_TEST_P(ReduceTest, SumOverEachAxis) {
  for (const int64_t axis : {0, 1, 2}) Check(Fold(Add, 0, Array({5, 35, 19}), {axis}));
}
XLA_TEST_P(ReduceTest, SumOverTwoAxes) { Check(Fold(Add, 0, Array({5, 6, 19}), {0, 2})); }
XLA_TEST_P(ReduceTest, SumOverEveryAxis) { Check(Fold(Add, 0, Array({7, 9, 13}), {0, 1, 2})); }
XLA_TEST_P(ReduceTest, SumOverNoAxis) { Check(Fold(Add, 0, Array({4, 3}), {})); }

XLA_TEST_P(ReduceTest, MaxAndMinOfALongVector) {
  Values values(5003, 50);
  values.back() = 99;
  values[4096] = 7;
  Expect(Fold(Max, Bottom(), Array({5003}, values), {0}), Of({}, {99}));
  Expect(Fold(Min, Top(), Array({5003}, values), {0}), Of({}, {7}));
}

XLA_TEST_P(ReduceTest, OfNothingIsTheIdentity) {
  Expect(Fold(Mul, 1, Array({0, 3}), {0}), Of({3}, {1}));
  Expect(Fold(Max, Bottom(), Array({0}), {0}), Of({}, {Bottom()}));
}
XLA_TEST_P(ReduceTest, ToNothing) { Expect(Fold(Add, 0, Array({0, 3}), {1}), Of({0}, {0})); }

class FloatReduceTest : public ReduceTest {};
INSTANTIATE_TEST_SUITE_P(, FloatReduceTest, testing::ValuesIn(opgauge::kFloats), XlaDtypeName);

XLA_TEST_P(FloatReduceTest, MaxPropagatesNanFromEachPosition) {
  SetFastMathDisabled(true);
  Values diagonal(38, 1);
  diagonal.front() = NAN;
  Expect(Fold(Max, Bottom(), Array({37, 37}, diagonal), {1}), Of({37}, {NAN}));
}

XLA_TEST_P(FloatReduceTest, MaxOfTheLowestValues) {
  Expect(Fold(Max, Bottom(), Array({70}, {Bottom()}), {0}), Of({}, {Bottom()}));
}

class PredicateReduceTest : public ReduceTest {};
INSTANTIATE_TEST_SUITE_P(, PredicateReduceTest, testing::Values(opgauge::kBool), XlaDtypeName);

XLA_TEST_P(PredicateReduceTest, AllAndAny) {
  Expect(Fold(And, true, Array({3, 2}, {1, 1, 1, 0, 0, 0}), {1}), Of({3}, {1, 0, 0}));
  Expect(Fold(Or, false, Array({3, 2}, {1, 1, 1, 0, 0, 0}), {1}), Of({3}, {1, 1, 0}));
}

class DotTest : public TypedTest {
 protected:
  XlaOp General(XlaOp lhs, XlaOp rhs, int batch_dimensions, int64_t lhs_contracting,
                int64_t rhs_contracting) {
    DotDimensionNumbers numbers;
    numbers.add_lhs_contracting_dimensions(lhs_contracting);
    numbers.add_rhs_contracting_dimensions(rhs_contracting);
    for (int i = 0; i < batch_dimensions; ++i) {
      numbers.add_lhs_batch_dimensions(i);
      numbers.add_rhs_batch_dimensions(i);
    }
    return DotGeneral(lhs, rhs, numbers);
  }
};
INSTANTIATE_TEST_SUITE_P(, DotTest,
                         testing::ValuesIn(opgauge::Dtypes{opgauge::kInt32, opgauge::kUint64} +
                                           opgauge::kInexacts),
                         XlaDtypeName);

XLA_TEST_P(DotTest, Vectors) { Expect(Dot(Array({3}, {1, 2, 3}), Array({3}, {4, 5, 6})), Of({}, {32})); }
XLA_TEST_P(DotTest, SmallMatrices) {
  Expect(Dot(Array({2, 3}, {1, 2, 3, 4, 5, 6}), Array({3, 2}, {1, 2, 3, 4, 5, 6})),
         Of({2, 2}, {22, 28, 49, 64}));
}
XLA_TEST_P(DotTest, MatrixByVector) { Check(Dot(Array({17, 19}), Array({19}))); }
XLA_TEST_P(DotTest, VectorByMatrix) { Check(Dot(Array({19}), Array({19, 33}))); }
XLA_TEST_P(DotTest, LargeMatrices) { Check(Dot(Array({65, 27}), Array({27, 47}))); }
XLA_TEST_P(DotTest, TransposedOperands) { Check(General(Array({9, 5}), Array({7, 9}), 0, 0, 1)); }
XLA_TEST_P(DotTest, Batched) { Check(General(Array({3, 4, 17}), Array({3, 17, 5}), 1, 2, 1)); }
XLA_TEST_P(DotTest, BatchedTwice) { Check(General(Array({2, 3, 4, 6}), Array({2, 3, 5, 6}), 2, 3, 3)); }
XLA_TEST_P(DotTest, OfNothingIsZero) { Expect(Dot(Array({2, 0}), Array({0, 3})), Of({2, 3}, {0})); }

class SortTest : public TypedTest {
 protected:
  XlaComputation Ascending(std::vector<PrimitiveType> payloads = {}) {
    payloads.insert(payloads.begin(), XlaType(dtype_));
    return CreateScalarLtComputation(payloads, &b_);
  }
  Literal Indices(Dimensions dimensions, const Values& values) {
    return MakeLiteral(opgauge::kInt32, dimensions, values);
  }
};
INSTANTIATE_TEST_SUITE_P(, SortTest,
                         testing::Values(opgauge::kInt8, opgauge::kUint32, opgauge::kInt64,
                                         opgauge::kBfloat16, opgauge::kFloat, opgauge::kDouble),
                         XlaDtypeName);

XLA_TEST_P(SortTest, ALongVector) {
  Values values = opgauge::RepeatToFill(opgauge::DefaultInput(dtype_), 1000);
  values.insert(values.begin() + 500, {dtype_.max(), dtype_.lowest()});
  const XlaOp sorted = Sort({Array({1002}, values)}, Ascending());
  std::sort(values.begin(), values.end(), [](auto x, auto y) { return x.real() < y.real(); });
  Expect(sorted, Of({1002}, values));
}

XLA_TEST_P(SortTest, AlongEachAxis) {
  for (const int64_t axis : {0, 1, 2}) Check(Sort({Array({5, 18, 7})}, Ascending(), axis));
}

XLA_TEST_P(SortTest, Descending) {
  Expect(Sort({Array({4}, {2, 9, 0, 5})}, CreateScalarGtComputation({XlaType(dtype_)}, &b_)),
         Of({4}, {9, 5, 2, 0}));
}

XLA_TEST_P(SortTest, StableWithAPayload) {
  Expect(Sort({Array({6}, {2, 1, 2, 0, 1, 2}), Iota(&b_, S32, 6)}, Ascending({S32}), 0, /*is_stable=*/true),
         LiteralUtil::MakeTupleOwned(Of({6}, {0, 1, 1, 2, 2, 2}), Indices({6}, {3, 1, 4, 0, 2, 5})));
}

XLA_TEST_P(SortTest, Nothing) { Expect(Sort({Array({2, 0})}, Ascending()), Of({2, 0}, {0})); }

XLA_TEST_P(SortTest, TopKBreaksTiesByIndex) {
  Expect(TopK(Array({2, 5}, {4, 9, 1, 9, 6, 3, 3, 3, 8, 0}), 3, /*largest=*/true),
         LiteralUtil::MakeTupleOwned(Of({2, 3}, {9, 9, 6, 8, 3, 3}), Indices({2, 3}, {1, 3, 4, 3, 0, 1})));
}

XLA_TEST_P(SortTest, TopKSmallest) {
  Expect(TopK(Array({5}, {4, 9, 1, 9, 6}), 2, /*largest=*/false),
         LiteralUtil::MakeTupleOwned(Of({2}, {1, 4}), Indices({2}, {2, 0})));
}

class FloatSortTest : public SortTest {};
INSTANTIATE_TEST_SUITE_P(, FloatSortTest, testing::ValuesIn(opgauge::kFloats), XlaDtypeName);

XLA_TEST_P(FloatSortTest, SpecialValuesInTotalOrder) {
  Expect(Sort({Array({6}, {NAN, 0, INFINITY, -0.0, -INFINITY, 1})}, Ascending()),
         Of({6}, {-INFINITY, -0.0, 0, 1, INFINITY, NAN}));
}

}  // namespace
}  // namespace xla
