// Dimensions whose size is known only at run time, and layouts other than row-major.
#include "xla/hlo/builder/lib/arithmetic.h"
#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

class DynamicShapeTest : public ClientLibraryTestBase {
 protected:
  // {{1, 2}, {3, 4}, {5, 6}}, of which only the first rows exist.
  XlaOp FirstRows(int32_t count) {
    return SetDimensionSize(ConstantR2<int32_t>(&b_, {{1, 2}, {3, 4}, {5, 6}}), Scalar(count), 0);
  }
  XlaOp Scalar(int32_t value) { return ConstantR0<int32_t>(&b_, value); }
  XlaOp Sum(XlaOp x) { return ReduceAll(x, Scalar(0), CreateScalarAddComputation(S32, &b_)); }

  XlaBuilder b_{TestName()};
};

TEST_F(DynamicShapeTest, TheSizeFollowsItsDimension) {
  GetDimensionSize(Transpose(Neg(FirstRows(2)), {1, 0}), 1);
  ComputeAndCompareR0<int32_t>(&b_, 2, {});
}
TEST_F(DynamicShapeTest, ASumLeavesOutWhatDoesNotExist) {
  for (const auto [rows, sum] : {std::pair{0, 0}, {2, 10}, {3, 21}}) {
    Sum(FirstRows(rows));
    ComputeAndCompareR0<int32_t>(&b_, sum, {});
  }
}
TEST_F(DynamicShapeTest, SoDoesADot) {
  Dot(Transpose(FirstRows(2), {1, 0}), FirstRows(2));
  ComputeAndCompareR2<int32_t>(&b_, {{10, 14}, {14, 20}}, {});
}
TEST_F(DynamicShapeTest, AReshapeClosesTheGaps) {
  const XlaOp flat = DynamicReshape(Transpose(FirstRows(2), {1, 0}), {Scalar(4)}, {6}, {true});
  Sum(flat * SetDimensionSize(ConstantR1<int32_t>(&b_, {1000, 100, 10, 1, 7, 7}), Scalar(4), 0));
  ComputeAndCompareR0<int32_t>(&b_, 1324, {});
}

class LayoutTest : public ClientLibraryTestWithParam<std::vector<int64_t>> {
 protected:
  Literal LaidOut(const Literal& literal) { return literal.Relayout(LayoutUtil::MakeLayout(GetParam())); }

  const Literal cube_ = opgauge::CountingLiteral(opgauge::kInt32, {5, 17, 9});
  XlaBuilder b_{TestName()};
};
INSTANTIATE_TEST_SUITE_P(, LayoutTest,
                         testing::Values(std::vector<int64_t>{0, 1, 2}, std::vector<int64_t>{0, 2, 1},
                                         std::vector<int64_t>{1, 0, 2}, std::vector<int64_t>{1, 2, 0},
                                         std::vector<int64_t>{2, 0, 1}),
                         [](const auto& info) { return absl::StrJoin(info.param, ""); });

TEST_P(LayoutTest, OfTheResult) {
  Neg(Neg(ConstantLiteral(&b_, cube_)));
  const Shape layout = LaidOut(cube_).shape();
  ComputeAndCompareLiteral(&b_, cube_, {}, &layout);
}
TEST_P(LayoutTest, OfOneArgumentOfSeveralOps) {
  XlaOp x, y;
  const Literal laid_out = CreateParameter(LaidOut(cube_), 0, "x", &b_, &x);
  const Literal row_major = CreateParameter(cube_.Clone(), 1, "y", &b_, &y);
  const XlaOp sums = Reduce(x, ConstantR0<int32_t>(&b_, 0), CreateScalarAddComputation(S32, &b_), {1});
  Tuple(&b_, {x * y, sums, Dot(Reshape(x, {85, 9}), Reshape(y, {9, 85})),
              Slice(x, {1, 2, 3}, {4, 17, 8}, {2, 3, 1})});
  ComputeAndCompare(&b_, {&laid_out, &row_major});
}

using LayoutTextTest = ClientLibraryTestBase;

TEST_F(LayoutTextTest, ABitcastReadsTheMemoryInItsOrder) {
  EXPECT_TRUE(RunAndCompareNoHloPasses(R"(
    fused {
      x = s32[2,3]{1,0} parameter(0)
      turned = s32[3,2]{0,1} bitcast(x)
      ROOT y = s32[3,2]{1,0} copy(turned)
    }
    ENTRY main {
      argument = s32[2,3]{1,0} parameter(0)
      ROOT result = s32[3,2]{1,0} fusion(argument), kind=kLoop, calls=fused
    })",
                                       std::nullopt));
}

}  // namespace
}  // namespace xla
