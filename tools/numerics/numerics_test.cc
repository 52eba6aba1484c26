// The formats, inputs, special functions and judge that the C++ suites rest on.
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <set>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tools/numerics/baselines.h"
#include "tools/numerics/budget.h"
#include "tools/numerics/flushing.h"
#include "tools/numerics/judge.h"

namespace opgauge {
namespace {

TEST(DtypeTest, EveryNarrowCodeReadsBack) {
  for (const Dtype& dtype : kFloat8s + Dtypes{kHalf, kBfloat16, kInt16, kUint8}) {
    for (uint32_t code = 0; code < 1 << dtype.bits; ++code) {
      const Number value = dtype.Load(&code);
      uint32_t stored = 0;
      dtype.Store(value, &stored);
      ASSERT_TRUE(stored == code || std::isnan(value.real())) << dtype.numpy_name << " " << code;
    }
  }
}

TEST(DtypeTest, LargestValuesAreTheFormats) {
  std::vector<Real> largest;
  for (const Dtype& dtype : kFloat8s + Dtypes{kHalf, kFloat, kComplex128, kInt8, kUint64}) {
    largest.push_back(dtype.max());
  }
  EXPECT_THAT(largest, testing::ElementsAre(57344, 240, 15.5, 448, 57344, 240, 30, 0x1p127, 65504, FLT_MAX,
                                            DBL_MAX, 127, 0x1p64L - 1));
}

TEST(DtypeTest, RoundsAsTheHardwareDoes) {
  for (Real x : {0.1L, -1e-42L, 1 + 0x1p-24L, 1 + 0x3p-24L, 1e39L, 0x1.ffffffp127L, 1e-320L, -0.0L}) {
    float single;
    double wide;
    kFloat.Store(x, &single);
    kDouble.Store(x, &wide);
    EXPECT_EQ(single, static_cast<float>(x));
    EXPECT_EQ(wide, static_cast<double>(x));
    EXPECT_EQ(std::signbit(single), std::signbit(x));
  }
}

TEST(InputsTest, EachListKeepsItsPromise) {
  const std::pair<Inputs, bool (*)(Real)> promises[] = {
      {NonZero, [](Real x) { return x != 0; }},
      {AboveZero, [](Real x) { return x > 0; }},
      {AtLeastZero, [](Real x) { return x >= 0; }},
      {AtLeastOne, [](Real x) { return x >= 1; }},
      {BetweenMinusOneAndOne, [](Real x) { return std::abs(x) < 1; }},
      {NearZeroAndExtreme, [](Real x) { return std::isfinite(x); }},
  };
  for (const auto& [inputs, holds] : promises) {
    for (const Dtype& dtype : kNumbers) {
      ASSERT_FALSE(inputs(dtype).empty());
      for (Number value : inputs(dtype)) {
        EXPECT_TRUE(holds(value.real()) && dtype.Represent(value) == value) << dtype.Format(value);
      }
    }
  }
  EXPECT_THAT(NearZeroAndExtreme(kInt64), testing::IsSupersetOf(Values{-0x1p63L, 0x1p63L - 1}));
  EXPECT_EQ(ShiftCounts(kUint16).back(), Number(15));
  EXPECT_EQ(ComplexFrom({1, 2}, {3}), (Values{{1, 3}, {2, 3}}));
  EXPECT_EQ(RepeatToFill({1, 2}, 3), (Values{1, 2, 1}));
}

TEST(InputsTest, ASampleOfCombinationsMeetsEveryValue) {
  Values list;
  for (int i = 0; i < 400; ++i) list.push_back(i);
  for (const Values& column : Combinations({list, list})) {
    std::set<Real> met;
    for (Number value : column) met.insert(value.real());
    EXPECT_EQ(met.size(), list.size());
  }
}

TEST(BaselineTest, SpecialFunctionsMatchClosedForms) {
  const Real pi = std::acos(-1.0L), gamma = 0.577215664901532860606512L, zeta3 = 1.202056903159594285399738L;
  const auto expect = [](Baseline function, Values operands, Real want) {
    const Real got = function({kDouble, kDouble, operands}).value.real();
    EXPECT_LT(std::abs(got / want - 1), 2e-17L) << got << " for " << want;
  };
  expect(baseline::Digamma, {1}, -gamma);
  expect(baseline::Digamma, {-0.25L}, 4 - gamma + pi / 2 - 3 * std::log(2.0L));
  expect(baseline::Zeta, {2, 1}, pi * pi / 6);
  expect(baseline::Zeta, {3, -0.5L}, 7 * zeta3 - 8);
  expect(baseline::Polygamma, {1, 0.5L}, pi * pi / 2);
  expect(baseline::Polygamma, {2, 1}, -2 * zeta3);
}

TEST(BudgetTest, ComesFromTheOpTable) {
  EXPECT_EQ(UlpBudget("Exp", kDouble), 3);
  EXPECT_EQ(UlpBudget("AddV2", kHalf), 0.5);
  EXPECT_THROW(UlpBudget("NoSuchOp", kFloat), std::out_of_range);
}

// Whether `got` passes where the right answer is `want`.
bool Passes(const Dtype& dtype, Tolerance tolerance, Expected want, Number got, Number operand = 1) {
  return Judge{dtype, dtype, [&](const Operands&) { return want; }, tolerance, XlaFlushes("cpu")}.Accepts(
      {operand}, got);
}

const Tolerance kExact{0}, kRounded{0.5}, kFourUlps{4}, kPedantic{4, {}, {}, true};

TEST(JudgeTest, CountsUlpsOfTheResultsDtype) {
  EXPECT_TRUE(Passes(kFloat, kFourUlps, 1.0L, 1 + 4 * FLT_EPSILON));
  EXPECT_FALSE(Passes(kFloat, kFourUlps, 1.0L, 1 + 5 * FLT_EPSILON));
  EXPECT_FALSE(Passes(kDouble, kFourUlps, 1.0L, 1 + 5 * DBL_EPSILON));
  EXPECT_FALSE(Passes(kInt64, kFourUlps, 0x1p62L, 0x1p62L + 1));
}

TEST(JudgeTest, HasNoAbsoluteFloor) { EXPECT_FALSE(Passes(kFloat, kFourUlps, 1e-30L, 0)); }

TEST(JudgeTest, CorrectRoundingBreaksTiesToEven) {
  EXPECT_TRUE(Passes(kHalf, kRounded, 2049.0L, 2048));
  EXPECT_FALSE(Passes(kHalf, kRounded, 2049.0L, 2050));
  EXPECT_FALSE(Passes(kDouble, kExact, 0x1p53L + 1, 0x1p53L + 2));
}

TEST(JudgeTest, SpecialValuesMustAgree) {
  EXPECT_TRUE(Passes(kFloat, kExact, kNan, -kNan));
  EXPECT_FALSE(Passes(kFloat, kFourUlps, 1.0L, kNan));
  EXPECT_FALSE(Passes(kFloat, kFourUlps, kNan, kInfinity));
  EXPECT_FALSE(Passes(kFloat, kFourUlps, kInfinity, FLT_MAX));
  EXPECT_FALSE(Passes(kFloat, kFourUlps, -0.0L, 0));
  EXPECT_TRUE(Passes(kFloat, kExact, Expected(-0.0L).WithEitherZero(), 0));
}

TEST(JudgeTest, OverflowAtTheEdgeIsAnErrorLikeAnyOther) {
  EXPECT_TRUE(Passes(kHalf, kFourUlps, 65504.0L, kInfinity));
  EXPECT_FALSE(Passes(kHalf, kFourUlps, 60000.0L, kInfinity));
  EXPECT_FALSE(Passes(kHalf, kFourUlps, 70000.0L, 65504));
}

TEST(JudgeTest, ExcusesOnlyDeclaredFlushing) {
  EXPECT_TRUE(Passes(kFloat, kFourUlps, 1e-39L, 0));
  EXPECT_TRUE(Passes(kFloat, kFourUlps, 1.0L, 0, /*operand=*/1e-39L));
  EXPECT_FALSE(Passes(kFloat, kFourUlps, 1e-37L, 0));
  EXPECT_FALSE(Passes(kFloat, kPedantic, 1e-39L, 0));
  EXPECT_FALSE(Passes(kHalf, kFourUlps, 1e-5L, 0));
}

TEST(JudgeTest, AGpuKeepsSubnormalsExceptInTensorFlowsFloatKernels) {
  const auto passes_zero = [](const Dtype& dtype, const Dtypes& flushes) {
    const auto subnormal = [&](const Operands&) { return dtype.smallest_normal() / 2; };
    return Judge{dtype, dtype, subnormal, kFourUlps, flushes}.Accepts({1}, 0);
  };
  EXPECT_FALSE(passes_zero(kFloat, XlaFlushes("gpu")));
  EXPECT_FALSE(passes_zero(kBfloat16, XlaFlushes("gpu")));
  EXPECT_TRUE(passes_zero(kFloat, TfKernelFlushes("gpu")));
  EXPECT_FALSE(passes_zero(kDouble, TfKernelFlushes("gpu")));
}

TEST(JudgeTest, MeasuresComplexResultsByNorm) {
  EXPECT_TRUE(Passes(kComplex64, kFourUlps, Number(1, 1e-9L), {1, 0}));
  EXPECT_FALSE(Passes(kComplex64, kFourUlps, Number(0, -2), {0, 2}));
  EXPECT_FALSE(Passes(kComplex64, kFourUlps, Number(1, 1), {kNan, 1}));
  EXPECT_FALSE(Passes(kComplex64, kRounded, Number(1, 1e-9L), {1, 0}));
}

TEST(JudgeTest, AnnexGCountsOnlyWhenPedantic) {
  for (const Tolerance& tolerance : {kFourUlps, kPedantic}) {
    EXPECT_NE(Passes(kComplex64, tolerance, Number(kInfinity, 0), {kNan, kNan}), tolerance.pedantic);
    EXPECT_NE(Passes(kComplex64, tolerance, Number(1, -0.0L), {1, 0}), tolerance.pedantic);
    EXPECT_NE(Passes(kComplex64, tolerance, Number(0), kNan, /*operand=*/kInfinity), tolerance.pedantic);
  }
}

TEST(JudgeTest, AllowsForConditioningNearAZero) {
  const Judge judge{kFloat, kFloat, baseline::Lgamma, kFourUlps};
  EXPECT_TRUE(judge.Accepts({2}, FLT_EPSILON));
  EXPECT_FALSE(judge.Accepts({2}, 1e-5L));
}

}  // namespace
}  // namespace opgauge
