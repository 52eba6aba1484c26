// Ops on scalars. Expected values are written out, or come from the baselines for a grid.
#include <cmath>
#include <cstdint>
#include <limits>

#include "tools/numerics/baselines.h"
#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

using opgauge::Dtype;
namespace baseline = opgauge::baseline;

using BinaryOp = XlaOp (*)(XlaOp, XlaOp, absl::Span<const int64_t>);

constexpr int32_t kInt32Min = std::numeric_limits<int32_t>::min();
constexpr int32_t kInt32Max = std::numeric_limits<int32_t>::max();

// Relative bounds that the op table's budgets imply.
ErrorSpec F32Ulps(double count) { return ErrorSpec(0, count * std::numeric_limits<float>::epsilon()); }
ErrorSpec F64Ulps(double count) { return ErrorSpec(0, count * std::numeric_limits<double>::epsilon()); }

class ScalarComputationsTest : public ClientLibraryTestBase {
 protected:
  template <typename T>
  XlaOp Scalar(T value) {
    return ConstantR0<T>(&b_, value);
  }

  template <typename T>
  void Expect(XlaOp, T expected, Error error = std::nullopt) {
    ComputeAndCompareR0<T>(&b_, expected, {}, error);
  }

  // Applies `op` to each pair as scalars, all in one program.
  void ExpectOnGrid(BinaryOp op, const opgauge::Judge& judge, const opgauge::Values& values) {
    const opgauge::Columns pairs =
        judge.RowsThatAre(opgauge::Expected::kDefined, opgauge::Combinations({values, values}));
    const auto on_each_pair = [&](absl::Span<const XlaOp> columns) {
      const XlaComputation scalar_op = MakeComputation(ShapeUtil::MakeScalarShape(XlaType(judge.dtype)), 2,
                                                       [&](auto x) { return op(x[0], x[1], {}); });
      return Map(columns[0].builder(), columns, scalar_op, {0});
    };
    ComputeAndJudge(on_each_pair, judge, pairs);
  }

  XlaBuilder b_{TestName()};
};

template <typename T>
class ScalarArithmeticTest : public ScalarComputationsTest {
 protected:
  void ExpectBinary(BinaryOp op, T x, T y, T expected, Error error = std::nullopt) {
    Expect<T>(op(Scalar(x), Scalar(y), {}), expected, error);
  }
};
using ArithmeticTypes = testing::Types<float, double, int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t>;
TYPED_TEST_SUITE(ScalarArithmeticTest, ArithmeticTypes, XlaTypeNames);

XLA_TYPED_TEST(ScalarArithmeticTest, Negate) {
  this->Expect(Neg(this->Scalar(TypeParam{23})), static_cast<TypeParam>(-23));
}
XLA_TYPED_TEST(ScalarArithmeticTest, Add) { this->ExpectBinary(Add, 58, 41, 99); }
XLA_TYPED_TEST(ScalarArithmeticTest, Subtract) {
  this->ExpectBinary(Sub, 19, 64, static_cast<TypeParam>(-45));
}
XLA_TYPED_TEST(ScalarArithmeticTest, Multiply) { this->ExpectBinary(Mul, 13, 9, 117); }
XLA_TYPED_TEST(ScalarArithmeticTest, Divide) {
  this->ExpectBinary(Div, 93, 8, static_cast<TypeParam>(11.625));
}
XLA_TYPED_TEST(ScalarArithmeticTest, Remainder) { this->ExpectBinary(Rem, 93, 8, 5); }
XLA_TYPED_TEST(ScalarArithmeticTest, Minimum) { this->ExpectBinary(Min, 93, 8, 8); }
XLA_TYPED_TEST(ScalarArithmeticTest, Maximum) { this->ExpectBinary(Max, 8, 93, 93); }

XLA_TYPED_TEST(ScalarArithmeticTest, ClampLowMiddleAndHigh) {
  for (const auto& [x, clamped] : {std::pair<TypeParam, TypeParam>{3, 10}, {15, 15}, {99, 20}}) {
    this->Expect(Clamp(this->Scalar(TypeParam{10}), this->Scalar(x), this->Scalar(TypeParam{20})), clamped);
  }
}

XLA_TYPED_TEST(ScalarArithmeticTest, Select) {
  for (const bool first : {true, false}) {
    const XlaOp choice = Select(this->Scalar(first), this->Scalar(TypeParam{4}), this->Scalar(TypeParam{9}));
    this->Expect(choice, static_cast<TypeParam>(first ? 4 : 9));
  }
}

XLA_TYPED_TEST(ScalarArithmeticTest, Parameters) {
  XlaOp x, y, z;
  const Literal x_value = this->CreateR0Parameter(TypeParam{11}, 0, "x", &this->b_, &x);
  const Literal z_value = this->CreateR0Parameter(TypeParam{3}, 2, "z", &this->b_, &z);
  const Literal y_value = this->CreateR0Parameter(TypeParam{7}, 1, "y", &this->b_, &y);
  Sub(Mul(x, y), z);
  this->ComputeAndCompareR0(&this->b_, TypeParam{74}, {&x_value, &y_value, &z_value});
}

XLA_TYPED_TEST(ScalarArithmeticTest, CompoundExpression) {
  const auto n = [&](TypeParam value) { return this->Scalar(value); };
  this->Expect(((n(9) - n(2)) * (n(5) + n(3)) + n(4)) / n(4) - n(17) % n(5), TypeParam{13});
}

class ScalarGridTest : public ScalarComputationsTest, public testing::WithParamInterface<Dtype> {
 protected:
  void ExpectOnEdges(BinaryOp op, opgauge::Baseline baseline) {
    ExpectOnGrid(op, {GetParam(), GetParam(), baseline}, opgauge::NearZeroAndExtreme(GetParam()));
  }
};
INSTANTIATE_TEST_SUITE_P(, ScalarGridTest, testing::ValuesIn(opgauge::kInts), XlaDtypeName);

XLA_TEST_P(ScalarGridTest, AddWrapsAround) { ExpectOnEdges(Add, baseline::Add); }
XLA_TEST_P(ScalarGridTest, SubtractWrapsAround) { ExpectOnEdges(Sub, baseline::Sub); }
XLA_TEST_P(ScalarGridTest, MultiplyWrapsAround) { ExpectOnEdges(Mul, baseline::Mul); }
XLA_TEST_P(ScalarGridTest, Divide) { ExpectOnEdges(Div, baseline::Div); }
XLA_TEST_P(ScalarGridTest, Remainder) { ExpectOnEdges(Rem, baseline::TruncateMod); }

// A compiler turns these into multiplications and shifts, in another way for each kind of divisor.
XLA_TEST_P(ScalarGridTest, RunTimeDividendByConstantDivisor) {
  const Dtype dtype = GetParam();
  for (opgauge::Number divisor :
       opgauge::Listed({1, -1, 2, -4, 7, -10, 64, dtype.max(), dtype.lowest()})(dtype)) {
    if (divisor.real() == 0) continue;
    for (const auto& [op, baseline] :
         {std::pair<BinaryOp, opgauge::Baseline>{Div, baseline::Div}, {Rem, baseline::TruncateMod}}) {
      const auto by_constant = [&, op = op](absl::Span<const XlaOp> x) {
        return op(x[0], ConstantLiteral(x[0].builder(), MakeLiteral(dtype, {}, {divisor})), {});
      };
      ComputeAndJudge(by_constant, {dtype, dtype, baseline},
                      opgauge::Combinations({opgauge::NearZeroAndExtreme(dtype), {divisor}}));
    }
  }
}

struct Division {
  const char* name;
  int32_t dividend, divisor, quotient, remainder;
};

class ScalarDivisionTest : public ScalarComputationsTest, public testing::WithParamInterface<Division> {};
constexpr Division kDivisions[] = {
    {"BothPositive", 23, 5, 4, 3},
    {"NegativeDividend", -23, 5, -4, -3},
    {"NegativeDivisor", 23, -5, -4, 3},
    {"BothNegative", -23, -5, 4, -3},
    {"ZeroDividend", 0, -5, 0, 0},
    {"Exact", -40, 8, -5, 0},
    {"MinByOne", kInt32Min, 1, kInt32Min, 0},
    {"MinByMinusOne", kInt32Min, -1, kInt32Min, 0},
    {"MinByThree", kInt32Min, 3, -715827882, -2},
    {"MinByMinusTwo", kInt32Min, -2, 1 << 30, 0},
    {"MinByMin", kInt32Min, kInt32Min, 1, 0},
    {"MinByMax", kInt32Min, kInt32Max, -1, -1},
    {"MaxByMin", kInt32Max, kInt32Min, 0, kInt32Max},
    {"MinusOneByMin", -1, kInt32Min, 0, -1},
};
INSTANTIATE_TEST_SUITE_P(, ScalarDivisionTest, testing::ValuesIn(kDivisions),
                         [](const auto& info) { return info.param.name; });

XLA_TEST_P(ScalarDivisionTest, Quotient) {
  Expect(Scalar(GetParam().dividend) / Scalar(GetParam().divisor), GetParam().quotient);
}

XLA_TEST_P(ScalarDivisionTest, Remainder) {
  Expect(Scalar(GetParam().dividend) % Scalar(GetParam().divisor), GetParam().remainder);
}

XLA_TEST_P(ScalarDivisionTest, RunTimeDividend) {
  XlaOp x;
  const Literal dividend = CreateR0Parameter(GetParam().dividend, 0, "x", &b_, &x);
  Tuple(&b_, {x / Scalar(GetParam().divisor), x % Scalar(GetParam().divisor)});
  ComputeAndCompareTuple(&b_,
                         LiteralUtil::MakeTupleOwned(LiteralUtil::CreateR0(GetParam().quotient),
                                                     LiteralUtil::CreateR0(GetParam().remainder)),
                         {&dividend});
}

class ScalarComparisonTest : public ScalarComputationsTest, public testing::WithParamInterface<Dtype> {
 protected:
  void ExpectComparison(BinaryOp op, opgauge::Baseline baseline) {
    const Dtype dtype = GetParam();
    const opgauge::Values values = {0,       -0.0L,    1,         -1, dtype.max(), dtype.lowest(),
                                    0x1p31L, INFINITY, -INFINITY, NAN};
    ExpectOnGrid(op, {dtype, opgauge::kBool, baseline}, opgauge::Listed(values)(dtype));
  }
};
INSTANTIATE_TEST_SUITE_P(, ScalarComparisonTest,
                         testing::Values(opgauge::kInt32, opgauge::kUint32, opgauge::kFloat), XlaDtypeName);

XLA_TEST_P(ScalarComparisonTest, Eq) { ExpectComparison(Eq, baseline::Equal); }
XLA_TEST_P(ScalarComparisonTest, Ne) { ExpectComparison(Ne, baseline::NotEqual); }
XLA_TEST_P(ScalarComparisonTest, Lt) { ExpectComparison(Lt, baseline::Less); }
XLA_TEST_P(ScalarComparisonTest, Le) { ExpectComparison(Le, baseline::LessEqual); }
XLA_TEST_P(ScalarComparisonTest, Gt) { ExpectComparison(Gt, baseline::Greater); }
XLA_TEST_P(ScalarComparisonTest, Ge) { ExpectComparison(Ge, baseline::GreaterEqual); }

XLA_TEST_F(ScalarComputationsTest, ConstantsCompareAsIeeeSays) {
  Expect(Eq(Scalar(0.0f), Scalar(-0.0f)), true);
  Expect(Lt(Scalar(-INFINITY), Scalar(INFINITY)), true);
  const XlaOp nan = Scalar(NAN);
  Expect(Ge(nan, nan), false);
}

XLA_TEST_F(ScalarComputationsTest, AndOrNotOfPredicates) {
  for (const bool x : {false, true}) {
    Expect(Not(Scalar(x)), !x);
    for (const bool y : {false, true}) {
      Expect(And(Scalar(x), Scalar(y)), x && y);
      Expect(Or(Scalar(x), Scalar(y)), x || y);
    }
  }
}

XLA_TEST_F(ScalarComputationsTest, AndOrNotOfS32) {
  Expect(And(Scalar(-6), Scalar(13)), 8);
  Expect(Or(Scalar(-6), Scalar(13)), -1);
  Expect(Not(Scalar(kInt32Min)), kInt32Max);
}

XLA_TEST_F(ScalarComputationsTest, AndOrNotOfU32) {
  Expect(And(Scalar(0xF0F0FFFFu), Scalar(0x9999000Fu)), 0x9090000Fu);
  Expect(Or(Scalar(0xF0000000u), Scalar(0x0000000Au)), 0xF000000Au);
  Expect(Not(Scalar(0xFFu)), 0xFFFFFF00u);
}

XLA_TEST_F(ScalarComputationsTest, SelectOnAComparison) {
  Expect(Select(Gt(Scalar(2.5f), Scalar(NAN)), Scalar(1), Scalar(2)), 2);
}

XLA_TEST_F(ScalarComputationsTest, NegateKeepsTheSignOfZero) { Expect(Neg(Scalar(0.0f)), -0.0f); }
XLA_TEST_F(ScalarComputationsTest, NegateMinWrapsAround) { Expect(Neg(Scalar(kInt32Min)), kInt32Min); }

XLA_TEST_F(ScalarComputationsTest, RemainderF32HasTheDividendsSign) {
  Expect(Scalar(-7.5f) % Scalar(2.0f), -1.5f);
  Expect(Scalar(7.5f) % Scalar(-2.0f), 1.5f);
}

XLA_TEST_F(ScalarComputationsTest, AddF64KeepsWhatF32WouldLose) {
  Expect(Scalar(1.0) + Scalar(0x1p-50), 1 + 0x1p-50);
}

XLA_TEST_F(ScalarComputationsTest, Exp) { Expect(Exp(Scalar(3.0f)), 20.08553692f, F32Ulps(3)); }
XLA_TEST_F(ScalarComputationsTest, Log) { Expect(Log(Scalar(10.0f)), 2.302585093f, F32Ulps(3)); }
XLA_TEST_F(ScalarComputationsTest, Tanh) { Expect(Tanh(Scalar(0.5f)), 0.4621171573f, F32Ulps(5)); }
XLA_TEST_F(ScalarComputationsTest, TanhF64) { Expect(Tanh(Scalar(0.5)), 0.46211715726000974, F64Ulps(5)); }
XLA_TEST_F(ScalarComputationsTest, Pow) { Expect(Pow(Scalar(6.25f), Scalar(1.5f)), 15.625f, F32Ulps(16)); }

XLA_TEST_F(ScalarComputationsTest, SqrtOfZero) {
  Expect(Sqrt(Scalar(0.0f)), 0.0f);
  Expect(Sqrt(Scalar(-0.0f)), -0.0f);
}

XLA_TEST_F(ScalarComputationsTest, MinMaxAndClampPropagateNan) {
  SetFastMathDisabled(true);
  for (const auto& [x, y] : {std::pair{NAN, 1.0f}, {1.0f, NAN}}) {
    Expect(Min(Scalar(x), Scalar(y)), NAN);
    Expect(Max(Scalar(x), Scalar(y)), NAN);
  }
  Expect(Clamp(Scalar(0.0f), Scalar(NAN), Scalar(1.0f)), NAN);
}

XLA_TEST_F(ScalarComputationsTest, MinAndMaxU32AreUnsigned) {
  Expect(Min(Scalar(0xFFFFFFFFu), Scalar(1u)), 1u);
  Expect(Max(Scalar(0xFFFFFFFFu), Scalar(1u)), 0xFFFFFFFFu);
}

XLA_TEST_F(ScalarComputationsTest, CompoundExpressionOfFunctions) {
  const XlaOp x = Scalar(3.0f), y = Scalar(-4.0f);
  Expect(Sqrt(x * x + y * y) * Exp(x - Abs(x)), 5.0f, F32Ulps(6));
}

}  // namespace
}  // namespace xla
