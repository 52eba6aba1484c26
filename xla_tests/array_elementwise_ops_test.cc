// Every elementwise op of XlaBuilder, on each of its dtypes, held to the op table's budgets.
#include <cmath>

#include "tools/numerics/baselines.h"
#include "tools/numerics/budget.h"
#include "xla/hlo/builder/lib/math.h"
#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

using namespace opgauge;

struct Op {
  std::string name;
  int arity;
  std::function<XlaOp(absl::Span<const XlaOp>)> build;
  Dtypes dtypes;
  Baseline baseline;
  // The op in the op table whose budget applies; none for an exact op.
  std::string budget = "";
  Inputs inputs = DefaultInput;
};

#define UNARY(op) #op, 1, [](auto x) { return op(x[0]); }
// By default the builder would expand these into other ops.
#define OPCODE(op) #op, 1, [](auto x) { return op(x[0], std::nullopt, /*expand=*/false); }
#define BINARY(op) #op, 2, [](auto x) { return op(x[0], x[1]); }
#define TERNARY(op) #op, 3, [](auto x) { return op(x[0], x[1], x[2]); }

// A comparison in the order that puts -0 below 0, and NaN above all.
Baseline InTotalOrder(Baseline compare) {
  return [compare](Operands o) {
    for (Number& x : o.values) {
      const opgauge::Real beyond = 2 * o.dtype.max(), just_below_zero = -o.dtype.Ulp(0) / 2;
      if (std::isinf(x.real())) x = std::copysign(beyond, x.real());
      if (std::isnan(x.real())) x = kInfinity;
      if (x.real() == 0 && std::signbit(x.real())) x = just_below_zero;
    }
    return compare(o);
  };
}

Expected HighHalfOfProduct(const Operands& o) {
  return o.Wrapped(static_cast<unsigned __int128>(o.i()) * o.j() >> o.dtype.bits);
}

// To the precision and range of float16, without its subnormals.
Expected ReducedToHalf(const Operands& o) {
  const opgauge::Real rounded = kHalf.Round(o.x() * 2) / 2;
  if (std::abs(o.x()) > 1 || std::isnan(o.x())) return kHalf.Round(o.x());
  return std::abs(rounded) < kHalf.smallest_normal() ? 0 * o.x() : rounded;
}

const Dtypes kBits = Dtypes{kBool} + kInts;
const Dtypes kOrdered = Dtypes{kBool} + kReals;

const Op kOps[] = {
    {UNARY(Abs), kSignedInts + kInexacts, baseline::Abs, "Abs"},
    {UNARY(Neg), kNumbers, baseline::Neg},
    {UNARY(Sign), kSignedInts + kInexacts, baseline::Sign, "Sign"},
    {UNARY(Copy), kNumbersAndBool, [](const Operands& o) { return o.z(); }},
    {UNARY(Ceil), kFloats, baseline::Ceil},
    {UNARY(Floor), kFloats, baseline::Floor},
    {UNARY(Round), kFloats, baseline::RoundHalfAway},
    {UNARY(RoundNearestEven), kFloats, baseline::RoundHalfEven},
    {"ReducePrecision", 1, [](auto x) { return ReducePrecision(x[0], 5, 10); }, kWideFloats, ReducedToHalf},
    {UNARY(IsFinite), kFloats, baseline::IsFinite},
    {UNARY(Not), kBits, baseline::Not},
    {UNARY(Clz), kInts, baseline::CountLeadingZeros},
    {UNARY(PopulationCount), kInts, baseline::PopulationCount},
    {"Real", 1, [](auto x) { return xla::Real(x[0]); }, kInexacts, baseline::RealPart},
    {UNARY(Imag), kInexacts, baseline::ImagPart},
    {UNARY(Conj), kComplexes, baseline::Conj},
    {UNARY(Sqrt), kInexacts, baseline::Sqrt, "Sqrt", AtLeastZero},
    {UNARY(Rsqrt), kInexacts, baseline::Rsqrt, "Rsqrt", AboveZero},
    // OpenCL C gives cbrt and rsqrt one budget.
    {UNARY(Cbrt), kFloats, baseline::Cbrt, "Rsqrt"},
    {UNARY(Exp), kInexacts, baseline::Exp, "Exp"},
    {UNARY(Expm1), kInexacts, baseline::Expm1, "Expm1"},
    {UNARY(Log), kInexacts, baseline::Log, "Log", AboveZero},
    {UNARY(Log1p), kInexacts, baseline::Log1p, "Log1p", AtLeastZero},
    {UNARY(Logistic), kInexacts, baseline::Sigmoid, "Sigmoid"},
    {UNARY(Sin), kInexacts, baseline::Sin, "Sin"},
    {UNARY(Cos), kInexacts, baseline::Cos, "Cos"},
    {UNARY(Tan), kInexacts, baseline::Tan, "Tan"},
    {UNARY(Tanh), kInexacts, baseline::Tanh, "Tanh"},
    {OPCODE(Asin), kFloats, baseline::Asin, "Asin", BetweenMinusOneAndOne},
    {OPCODE(Acos), kFloats, baseline::Acos, "Acos", BetweenMinusOneAndOne},
    {OPCODE(Sinh), kFloats, baseline::Sinh, "Sinh"},
    {OPCODE(Cosh), kFloats, baseline::Cosh, "Cosh"},
    {OPCODE(Asinh), kFloats, baseline::Asinh, "Asinh"},
    {OPCODE(Acosh), kFloats, baseline::Acosh, "Acosh", AtLeastOne},
    {OPCODE(Atanh), kFloats, baseline::Atanh, "Atanh", BetweenMinusOneAndOne},
    {UNARY(Erf), kFloats, baseline::Erf, "Erf"},
    {BINARY(Add), kNumbers, baseline::Add, "AddV2"},
    {BINARY(Sub), kNumbers, baseline::Sub, "Sub"},
    {BINARY(Mul), kNumbers, baseline::Mul, "Mul"},
    {BINARY(Mulhi), kInts, HighHalfOfProduct},
    {BINARY(Div), kNumbers, baseline::Div, "Div", NonZero},
    {BINARY(Rem), kReals, baseline::TruncateMod, "", NonZero},
    {BINARY(Pow), kNumbers, baseline::Pow, "Pow", AboveZero},
    {BINARY(Atan2), kFloats, baseline::Atan2, "Atan2"},
    {BINARY(Max), kOrdered, baseline::Maximum},
    {BINARY(Min), kOrdered, baseline::Minimum},
    {BINARY(Complex), kWideFloats, baseline::Complex},
    {BINARY(And), kBits, baseline::And},
    {BINARY(Or), kBits, baseline::Or},
    {BINARY(Xor), kBits, baseline::Xor},
    {BINARY(ShiftLeft), kInts, baseline::LeftShift, "", ShiftCounts},
    {BINARY(ShiftRightArithmetic), kInts, baseline::RightShiftArithmetic, "", ShiftCounts},
    {BINARY(ShiftRightLogical), kInts, baseline::RightShiftLogical, "", ShiftCounts},
    {BINARY(Eq), kNumbersAndBool, baseline::Equal},
    {BINARY(Ne), kNumbersAndBool, baseline::NotEqual},
    {BINARY(Lt), kOrdered, baseline::Less},
    {BINARY(Le), kOrdered, baseline::LessEqual},
    {BINARY(Gt), kOrdered, baseline::Greater},
    {BINARY(Ge), kOrdered, baseline::GreaterEqual},
    {BINARY(EqTotalOrder), kFloats, InTotalOrder(baseline::Equal)},
    {BINARY(NeTotalOrder), kFloats, InTotalOrder(baseline::NotEqual)},
    {BINARY(LtTotalOrder), kFloats, InTotalOrder(baseline::Less)},
    {BINARY(LeTotalOrder), kFloats, InTotalOrder(baseline::LessEqual)},
    {BINARY(GtTotalOrder), kFloats, InTotalOrder(baseline::Greater)},
    {BINARY(GeTotalOrder), kFloats, InTotalOrder(baseline::GreaterEqual)},
    {TERNARY(Clamp), kReals, baseline::Clamp},
    {"Select", 3, [](auto x) { return Select(ConvertElementType(x[0], PRED), x[1], x[2]); }, kOrdered,
     baseline::Select},
};

struct OpAndDtype {
  const Op* op;
  Dtype dtype;
};

void PrintTo(const OpAndDtype& each, std::ostream* out) { *out << each.op->name << " on " << each.dtype; }

std::vector<OpAndDtype> OpsAndDtypes(bool exact) {
  std::vector<OpAndDtype> all;
  for (const Op& op : kOps) {
    for (const Dtype& dtype : op.dtypes) {
      if (exact == (!dtype.is_inexact() || op.budget.empty())) all.push_back({&op, dtype});
    }
  }
  return all;
}

class ArrayElementwiseOpTest : public ClientLibraryTestWithParam<OpAndDtype> {
 protected:
  // Fast min and max, on by default, give up NaN on purpose.
  ArrayElementwiseOpTest() { SetFastMathDisabled(true); }

  void ExpectOn(std::initializer_list<Inputs> lists) {
    const Tolerance budget{op_.budget.empty() ? 0 : UlpBudget(op_.budget, dtype_)};
    ComputeAndJudge(op_.build, {dtype_, ResultDtype(), op_.baseline, budget},
                    Combinations(Columns(op_.arity, Joined(lists)(dtype_))));
  }

  // As XLA's shape inference has it; the device is held to that.
  Dtype ResultDtype() const {
    const XlaComputation scalar =
        MakeComputation(ShapeUtil::MakeScalarShape(XlaType(dtype_)), op_.arity, op_.build);
    return DtypeOf(scalar.GetProgramShape()->result()).value();
  }

  const Op& op_ = *GetParam().op;
  const Dtype dtype_ = GetParam().dtype;
};

std::string OpAndDtypeName(const testing::TestParamInfo<OpAndDtype>& info) {
  return info.param.op->name + "_" + info.param.dtype.xla_name;
}

class ExactElementwiseTest : public ArrayElementwiseOpTest {};
INSTANTIATE_TEST_SUITE_P(, ExactElementwiseTest, testing::ValuesIn(OpsAndDtypes(/*exact=*/true)),
                         OpAndDtypeName);

XLA_TEST_P(ExactElementwiseTest, AllValues) {
  ExpectOn({op_.inputs, NearZeroAndExtreme, NearZeroInfinityAndNan});
}

// AllValues has larger exponents too. An xfail for those leaves these guarded.
using IntegerPowTest = ClientLibraryTestWithParam<Dtype>;
INSTANTIATE_TEST_SUITE_P(, IntegerPowTest, testing::ValuesIn(kInts), XlaDtypeName);

XLA_TEST_P(IntegerPowTest, ExponentsBelow64) {
  const Dtype dtype = GetParam();
  ComputeAndJudge([](auto x) { return Pow(x[0], x[1]); }, {dtype, dtype, baseline::Pow},
                  Combinations({Joined({DefaultInput, NearZeroAndExtreme})(dtype), ShiftCounts(kInt64)}));
}

// Each list has a test of its own here, so that an xfail for one leaves the others guarded.
class InexactElementwiseTest : public ArrayElementwiseOpTest {};
INSTANTIATE_TEST_SUITE_P(, InexactElementwiseTest, testing::ValuesIn(OpsAndDtypes(/*exact=*/false)),
                         OpAndDtypeName);

XLA_TEST_P(InexactElementwiseTest, Typical) { ExpectOn({op_.inputs}); }
XLA_TEST_P(InexactElementwiseTest, Extremes) { ExpectOn({NearZeroAndExtreme}); }
XLA_TEST_P(InexactElementwiseTest, Specials) { ExpectOn({NearZeroInfinityAndNan}); }

}  // namespace
}  // namespace xla
