#include "tf_kernels_tests/fixture/kernel_tests.h"
#include "tools/numerics/baselines.h"

namespace opgauge {
namespace {

KERNEL_TESTS(Arithmetic) {
  Binary("AddV2", kNumbers, baseline::Add);
  Binary("Sub", kNumbers, baseline::Sub);
  Binary("Mul", kNumbers, baseline::Mul);
  Binary("MulNoNan", kInexacts, baseline::MulNoNan);
  Binary("SquaredDifference", Dtypes{kInt32, kInt64} + kInexacts, baseline::SquaredDifference);
  Binary("Maximum", kReals, baseline::Maximum);
  Binary("Minimum", kReals, baseline::Minimum);
  Binary("Pow", kSignedInts, baseline::Pow, DefaultInput, ShiftCounts);
  Binary("Pow", kInexacts, baseline::Pow, AboveZero, DefaultInput);
  Binary("NextAfter", kWideFloats, baseline::NextAfter);
}

KERNEL_TESTS(Division) {
  Binary("Div", kNumbers, baseline::Div, DefaultInput, NonZero);
  Binary("DivNoNan", kInexacts, baseline::DivNoNan);
  Binary("Xdivy", kInexacts, baseline::Xdivy, DefaultInput, NonZero);
  Binary("FloorDiv", kReals, baseline::FloorDiv, DefaultInput, NonZero);
  Binary("FloorMod", kReals, baseline::FloorMod, DefaultInput, NonZero);
  Binary("TruncateDiv", kReals, baseline::TruncateDiv, DefaultInput, NonZero);
}

KERNEL_TESTS(Functions) {
  Binary("Atan2", kFloats, baseline::Atan2);
  Binary("Xlogy", kInexacts, baseline::Xlogy, DefaultInput, AboveZero);
  Binary("Xlog1py", kInexacts, baseline::Xlog1py, DefaultInput, AtLeastZero);
  Binary("Polygamma", kWideFloats, baseline::Polygamma, Listed({1, 0, 2, 3, 6}), AboveZero);
  Binary("Zeta", kWideFloats, baseline::Zeta, Listed({2, 1.25, 3, 4.5, 9}), AboveZero);
}

KERNEL_TESTS(Comparisons) {
  const auto predicate = OpsTestConfig().Returns(kBool);
  Binary("Equal", kNumbersAndBool, baseline::Equal, DefaultInput, NonZero, predicate);
  Binary("NotEqual", kNumbersAndBool, baseline::NotEqual, DefaultInput, NonZero, predicate);
  Binary("Less", kReals, baseline::Less, DefaultInput, DefaultInput, predicate);
  Binary("LessEqual", kReals, baseline::LessEqual, DefaultInput, DefaultInput, predicate);
  Binary("Greater", kReals, baseline::Greater, DefaultInput, DefaultInput, predicate);
  Binary("GreaterEqual", kReals, baseline::GreaterEqual, DefaultInput, DefaultInput, predicate);
}

KERNEL_TESTS(BitsAndLogic) {
  Binary("BitwiseAnd", kInts, baseline::And);
  Binary("BitwiseOr", kInts, baseline::Or);
  Binary("BitwiseXor", kInts, baseline::Xor);
  Binary("LeftShift", kInts, baseline::LeftShift, DefaultInput, ShiftCounts);
  Binary("RightShift", kInts, baseline::RightShift, DefaultInput, ShiftCounts);
  Binary("LogicalAnd", {kBool}, baseline::And, DefaultInput, DefaultInput, OpsTestConfig().NoT());
  Binary("LogicalOr", {kBool}, baseline::Or, DefaultInput, DefaultInput, OpsTestConfig().NoT());
}

KERNEL_TESTS(Combining) {
  const auto complex_result = [](const Dtype& part) { return part == kFloat ? kComplex64 : kComplex128; };
  Binary("Complex", kWideFloats, baseline::Complex, DefaultInput, DefaultInput,
         OpsTestConfig().Returns(complex_result).AddTout());
  Selecting("SelectV2", kNumbersAndBool, baseline::Select);
}

}  // namespace
}  // namespace opgauge
