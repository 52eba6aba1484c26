// Elementwise ops on operands of different shapes, and on lengths around the vector width.
#include "gmock/gmock.h"
#include "tools/numerics/baselines.h"
#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

using opgauge::CountingLiteral;
using Dimensions = std::vector<int64_t>;

struct Broadcasting {
  const char* name;
  Dimensions lhs, rhs, broadcast_dimensions;
};

class BroadcastingTest : public ClientLibraryTestWithParam<Broadcasting> {
 protected:
  void ExpectOp(XlaOp op(XlaOp, XlaOp, absl::Span<const int64_t>), const opgauge::Dtype& dtype) {
    XlaBuilder b(TestName());
    op(ConstantLiteral(&b, CountingLiteral(dtype, GetParam().lhs)),
       ConstantLiteral(&b, CountingLiteral(dtype, GetParam().rhs)), GetParam().broadcast_dimensions);
    ComputeAndCompare(&b, {});
  }
};

const Broadcasting kBroadcastings[] = {
    {"ScalarOnTheLeft", {}, {3, 5}},
    {"ScalarOnTheRight", {3, 5}, {}},
    {"VectorAlongRows", {4, 4}, {4}, {1}},
    {"VectorAlongColumns", {4}, {4, 4}, {0}},
    {"MatrixIntoOuterDimensions", {2, 3, 17}, {2, 17}, {0, 2}},
    {"WithinADimension", {3, 1, 5}, {3, 4, 5}},
    {"OnBothSides", {7, 1}, {1, 9}},
    {"ByRankAndWithinADimension", {5, 1}, {2, 1, 3}, {1, 2}},
    {"Rank5", {2, 1, 3, 1, 2}, {1, 3, 3, 2, 1}},
    {"Empty", {0, 1}, {1, 4}},
};
INSTANTIATE_TEST_SUITE_P(, BroadcastingTest, testing::ValuesIn(kBroadcastings),
                         [](const auto& info) { return info.param.name; });

XLA_TEST_P(BroadcastingTest, SubF32) { ExpectOp(Sub, opgauge::kFloat); }
XLA_TEST_P(BroadcastingTest, MulS8) { ExpectOp(Mul, opgauge::kInt8); }
XLA_TEST_P(BroadcastingTest, LtU32) { ExpectOp(Lt, opgauge::kUint32); }

class BroadcastingByHandTest : public ClientLibraryTestBase {
 protected:
  XlaBuilder b_{TestName()};
};

XLA_TEST_F(BroadcastingByHandTest, TheNamedDimensionIsTheVectors) {
  Sub(ConstantR2<int32_t>(&b_, {{10, 20}, {30, 40}}), ConstantR1<int32_t>(&b_, {1, 2}), {0});
  ComputeAndCompareR2<int32_t>(&b_, {{9, 19}, {28, 38}}, {});
}

XLA_TEST_F(BroadcastingByHandTest, ScalarZeroMinusZeroIsPositive) {
  Sub(ConstantR0<float>(&b_, 0), ConstantR1<float>(&b_, {0, 1, -0.0f}));
  ComputeAndCompareR1<float>(&b_, {0, -1, 0}, {});
}

XLA_TEST_F(BroadcastingByHandTest, TheBuilderRefusesIncompatibleShapes) {
  Add(ConstantR1<float>(&b_, {1, 2}), ConstantR1<float>(&b_, {1, 2, 3}));
  EXPECT_THAT(b_.Build().status().message(), testing::HasSubstr("incompatible shapes"));
}

using LengthTest = ClientLibraryTestWithParam<std::tuple<opgauge::Dtype, int>>;
INSTANTIATE_TEST_SUITE_P(
    , LengthTest,
    testing::Combine(testing::Values(opgauge::kInt8, opgauge::kHalf, opgauge::kFloat, opgauge::kDouble),
                     testing::Values(0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129, 4099)),
    [](const auto& info) {
      return absl::StrCat(std::get<0>(info.param).xla_name, "_", std::get<1>(info.param));
    });

XLA_TEST_P(LengthTest, BodyAndTailAgree) {
  const auto& [dtype, length] = GetParam();
  ComputeAndJudge([](auto x) { return x[0] * x[1]; }, {dtype, dtype, opgauge::baseline::Mul, {/*ulps=*/0.5}},
                  opgauge::Staggered({opgauge::NonZero(dtype), opgauge::NonZero(dtype)}, length));
}

}  // namespace
}  // namespace xla
