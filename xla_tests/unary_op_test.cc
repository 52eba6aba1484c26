// Abs and sign at each rank, and predicates as numbers.
#include <cmath>
#include <limits>

#include "gmock/gmock.h"
#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

// A complex abs or sign takes a square root, so it gets the least complex budget: 4 ULPs.
constexpr ErrorSpec kComplexError(0, 4 * std::numeric_limits<float>::epsilon());

class UnaryOpTest : public ClientLibraryTestBase {
 protected:
  XlaBuilder b_{TestName()};
};

struct Sample {
  opgauge::Dtype dtype;
  opgauge::Values values, magnitudes, signs;
};

class AbsAndSignTest : public UnaryOpTest, public testing::WithParamInterface<std::tuple<Sample, int>> {
 protected:
  void Expect(XlaOp op(XlaOp), const opgauge::Dtype& result_dtype, const opgauge::Values& expected) {
    op(ConstantLiteral(&b_, MakeLiteral(sample_.dtype, dimensions_, sample_.values)));
    ComputeAndCompareLiteral(&b_, MakeLiteral(result_dtype, dimensions_, expected), {},
                             sample_.dtype.is_complex() ? Error(kComplexError) : std::nullopt);
  }

  const Sample sample_ = std::get<0>(GetParam());
  const std::vector<int64_t> dimensions_ = kShapes[std::get<1>(GetParam())].second;

 public:
  static inline const std::pair<std::string, std::vector<int64_t>> kShapes[] = {
      {"R0", {}}, {"R1", {6}}, {"R2", {2, 3}}, {"R1Size0", {0}}, {"R2Size0", {3, 0}}};
};

const Sample kSamples[] = {
    {opgauge::kInt32,
     {-8, 0, 31, -1, 2147483647, -2147483647},
     {8, 0, 31, 1, 2147483647, 2147483647},
     {-1, 0, 1, -1, 1, -1}},
    {opgauge::kFloat,
     {-2.75, 0, 1e-30, INFINITY, -INFINITY, NAN},
     {2.75, 0, 1e-30, INFINITY, INFINITY, NAN},
     {-1, 0, 1, 1, -1, NAN}},
    {opgauge::kComplex64,
     {{3, -4}, 0, {-7, 0}, {0, 2}, {-20, 15}, {0.6, 0.8}},
     {5, 0, 7, 2, 25, 1},
     {{0.6, -0.8}, 0, -1, {0, 1}, {-0.8, 0.6}, {0.6, 0.8}}},
};
INSTANTIATE_TEST_SUITE_P(, AbsAndSignTest,
                         testing::Combine(testing::ValuesIn(kSamples), testing::Range(0, 5)),
                         [](const auto& info) {
                           return std::get<0>(info.param).dtype.xla_name +
                                  AbsAndSignTest::kShapes[std::get<1>(info.param)].first;
                         });

XLA_TEST_P(AbsAndSignTest, Abs) { Expect(Abs, sample_.dtype.part(), sample_.magnitudes); }
XLA_TEST_P(AbsAndSignTest, Sign) { Expect(Sign, sample_.dtype, sample_.signs); }

XLA_TEST_F(UnaryOpTest, AbsOfNegativeZeroIsPositive) {
  Abs(ConstantR1<float>(&b_, {-0.0f, 0.0f}));
  ComputeAndCompareR1<float>(&b_, {0.0f, 0.0f}, {});
}

XLA_TEST_F(UnaryOpTest, SignOfNegativeZeroIsAZero) {
  Sign(ConstantR0<float>(&b_, -0.0f));
  ComputeAndCompareR0<float>(&b_, 0, {}, ErrorSpec(0));
}

XLA_TEST_F(UnaryOpTest, AbsOfTheLowestS32WrapsAround) {
  Abs(ConstantR0<int32_t>(&b_, std::numeric_limits<int32_t>::min()));
  ComputeAndCompareR0<int32_t>(&b_, std::numeric_limits<int32_t>::min(), {});
}

XLA_TEST_F(UnaryOpTest, ComplexAbsIsReal) {
  Abs(ConstantR1<complex64>(&b_, {{-5, 12}, {-INFINITY, 1}, {-0.0f, INFINITY}, {-0.0f, -0.0f}}));
  ComputeAndCompareR1<float>(&b_, {13, INFINITY, INFINITY, 0}, {}, kComplexError);
}

XLA_TEST_F(UnaryOpTest, TheBuilderRefusesAbsOfU32) {
  Abs(ConstantR1<uint32_t>(&b_, {1, 2}));
  EXPECT_THAT(b_.Build().status().message(), testing::HasSubstr("U32"));
}

XLA_TEST_F(UnaryOpTest, TheBuilderRefusesSignOfU32) {
  Sign(ConstantR1<uint32_t>(&b_, {1, 2}));
  EXPECT_THAT(b_.Build().status().message(), testing::HasSubstr("U32"));
}

XLA_TEST_F(UnaryOpTest, SignTimesAbsIsTheValueS32) {
  const XlaOp x = ConstantR2<int32_t>(&b_, {{-9, 0}, {14, -1}});
  Sub(Sign(x) * Abs(x), x);
  ComputeAndCompareR2<int32_t>(&b_, {{0, 0}, {0, 0}}, {});
}

XLA_TEST_F(UnaryOpTest, SignTimesAbsIsTheValueF32) {
  const XlaOp x = ConstantR1<float>(&b_, {-9.25f, 0, 3e38f, -1e-30f});
  Sub(Sign(x) * Abs(x), x);
  ComputeAndCompareR1<float>(&b_, {0, 0, 0, 0}, {});
}

XLA_TEST_F(UnaryOpTest, SignTimesAbsIsTheValueC64) {
  const XlaOp x = ConstantR1<complex64>(&b_, {{0.6f, -0.8f}, {0, 0}, {-1, 0}});
  Sub(Sign(x) * ConvertElementType(Abs(x), C64), x);
  // The magnitudes are at most 1, so sign, abs and product may each be off by the relative bound.
  ComputeAndCompareR1<complex64>(&b_, {0, 0, 0}, {}, ErrorSpec(3 * kComplexError.rel));
}

XLA_TEST_F(UnaryOpTest, PredicateToS32) {
  ConvertElementType(Lt(ConstantR1<int32_t>(&b_, {1, 5, -2}), ConstantR0<int32_t>(&b_, 2)), S32);
  ComputeAndCompareR1<int32_t>(&b_, {1, 0, 1}, {});
}

XLA_TEST_F(UnaryOpTest, PredicateToF32) {
  ConvertElementType(Lt(ConstantR1<int32_t>(&b_, {1, 5, -2}), ConstantR0<int32_t>(&b_, 2)), F32);
  ComputeAndCompareR1<float>(&b_, {1, 0, 1}, {});
}

}  // namespace
}  // namespace xla
