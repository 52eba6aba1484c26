#include "tf_kernels_tests/fixture/kernel_tests.h"
#include "tools/numerics/baselines.h"

namespace opgauge {
namespace {

KERNEL_TESTS(SignAndRounding) {
  Unary("Abs", kSignedInts + kFloats, baseline::Abs);
  Unary("Neg", kSignedInts + kInexacts, baseline::Neg);
  Unary("Sign", kSignedInts + kInexacts, baseline::Sign);
  Unary("Ceil", kFloats, baseline::Ceil);
  Unary("Floor", kFloats, baseline::Floor);
  Unary("Rint", kFloats, baseline::RoundHalfEven);
  Unary("Round", kSignedInts + kFloats, baseline::RoundHalfEven);
}

KERNEL_TESTS(PowersAndLogarithms) {
  Unary("Square", kNumbers, baseline::Square);
  Unary("Reciprocal", kInexacts, baseline::Reciprocal, NonZero);
  Unary("Sqrt", kInexacts, baseline::Sqrt, AtLeastZero);
  Unary("Rsqrt", kInexacts, baseline::Rsqrt, AboveZero);
  Unary("Exp", kInexacts, baseline::Exp);
  Unary("Expm1", kInexacts, baseline::Expm1);
  Unary("Log", kInexacts, baseline::Log, AboveZero);
  Unary("Log1p", kInexacts, baseline::Log1p, AtLeastZero);
}

KERNEL_TESTS(TrigonometricAndHyperbolic) {
  Unary("Sin", kInexacts, baseline::Sin);
  Unary("Cos", kInexacts, baseline::Cos);
  Unary("Tan", kInexacts, baseline::Tan);
  Unary("Asin", kInexacts, baseline::Asin, BetweenMinusOneAndOne);
  Unary("Acos", kInexacts, baseline::Acos, BetweenMinusOneAndOne);
  Unary("Atan", kInexacts, baseline::Atan);
  Unary("Sinh", kInexacts, baseline::Sinh);
  Unary("Cosh", kInexacts, baseline::Cosh);
  Unary("Tanh", kInexacts, baseline::Tanh);
  Unary("Asinh", kInexacts, baseline::Asinh);
  Unary("Acosh", kInexacts, baseline::Acosh, AtLeastOne);
  Unary("Atanh", kInexacts, baseline::Atanh, BetweenMinusOneAndOne);
}

KERNEL_TESTS(SpecialFunctions) {
  Unary("Erf", kFloats, baseline::Erf);
  Unary("Erfc", kFloats, baseline::Erfc);
  Unary("Lgamma", kFloats, baseline::Lgamma, NonZero);
  Unary("Digamma", kFloats, baseline::Digamma, NonZero);
}

KERNEL_TESTS(Activations) {
  Unary("Relu", kReals, baseline::Relu);
  Unary("Elu", kFloats, baseline::Elu);
  Unary("Selu", kFloats, baseline::Selu);
  Unary("Sigmoid", kInexacts, baseline::Sigmoid);
  Unary("Softplus", kFloats, baseline::Softplus);
  Unary("Softsign", kFloats, baseline::Softsign);
}

KERNEL_TESTS(PredicatesAndBits) {
  const auto predicate = OpsTestConfig().Returns(kBool).NoBufferReuse();
  Unary("IsFinite", kFloats, baseline::IsFinite, NearZeroInfinityAndNan, predicate);
  Unary("IsInf", kFloats, baseline::IsInf, NearZeroInfinityAndNan, predicate);
  Unary("IsNan", kFloats, baseline::IsNan, NearZeroInfinityAndNan, predicate);
  Unary("Invert", kInts, baseline::Not);
  Unary("LogicalNot", {kBool}, baseline::Not, DefaultInput, OpsTestConfig().NoT());
}

KERNEL_TESTS(ComplexParts) {
  const auto real_result = OpsTestConfig().Returns(&Dtype::part).AddTout().NoBufferReuse();
  Unary("Angle", kComplexes, baseline::Angle, DefaultInput, real_result);
  Unary("ComplexAbs", kComplexes, baseline::Abs, DefaultInput, real_result);
  Unary("Imag", kComplexes, baseline::ImagPart, DefaultInput, real_result);
  Unary("Real", kComplexes, baseline::RealPart, DefaultInput, real_result);
  // The GPU's kernel always allocates its result.
  Unary("Conj", kComplexes, baseline::Conj, DefaultInput,
        CurrentBackend() == "gpu" ? OpsTestConfig().NoBufferReuse() : OpsTestConfig());
}

KERNEL_TESTS(Fills) {
  Unary("OnesLike", kNumbersAndBool, baseline::Ones);
  Unary("ZerosLike", kNumbersAndBool, baseline::Zeros);
}

KERNEL_TESTS(Casts) {
  const auto cast = OpsTestConfig().InputAttribute("SrcT").OutputAttribute("DstT").ExpectStrictlyEqual();
  for (const Dtype& from : kNumbersAndBool) {
    for (const Dtype& to : kNumbersAndBool) {
      OpsTestConfig config = OpsTestConfig(cast).Returns(to);
      Unary("Cast", {from}, baseline::Cast, DefaultInput, from == to ? config : config.NoBufferReuse());
    }
  }
}

}  // namespace
}  // namespace opgauge
