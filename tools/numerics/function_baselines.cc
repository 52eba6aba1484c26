// Baselines of the elementary functions and the activations, from the C library's long double functions.
#include <cmath>

#include "tools/numerics/baselines.h"

namespace opgauge::baseline {
namespace {

Real ExpMinusOne(Real x) { return std::expm1(x); }

Number ExpMinusOne(Number z) {
  if (!(std::abs(z.real()) < 1)) return std::exp(z) - Real{1};
  const Real half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine, std::exp(z).imag()};
}

Real LogOnePlus(Real x) { return std::log1p(x); }

Number LogOnePlus(Number z) {
  const Number plain = std::log(Number(1 + z.real(), z.imag()));
  return std::abs(z) < 0.5L ? Number(std::log1p(2 * z.real() + std::norm(z)) / 2, plain.imag()) : plain;
}

// Zero where x is, whatever the logarithm; a NaN logarithm may also give NaN there.
Expected TimesLogarithm(const Operands& o, Function logarithm) {
  const Number factor = logarithm({o.dtype, o.result_dtype, {o.w()}}).value;
  if (o.z() != Number(0)) return Mul({o.dtype, o.result_dtype, {o.z(), factor}});
  Expected zero = Zeros(o).WithEitherZero();
  return std::isnan(std::abs(o.w())) ? zero.Or(kNan) : zero;
}

}  // namespace

// clang-format off
Expected Sqrt(const Operands& o) { return o.Apply([](auto x) { return std::sqrt(x); }); }
Expected Rsqrt(const Operands& o) { return o.Apply([](auto x) { return Real{1} / std::sqrt(x); }); }
Expected Exp(const Operands& o) { return o.Apply([](auto x) { return std::exp(x); }); }
Expected Expm1(const Operands& o) { return o.Apply([](auto x) { return ExpMinusOne(x); }); }
Expected Log(const Operands& o) { return o.Apply([](auto x) { return std::log(x); }); }
Expected Log1p(const Operands& o) { return o.Apply([](auto x) { return LogOnePlus(x); }); }
Expected Sin(const Operands& o) { return o.Apply([](auto x) { return std::sin(x); }); }
Expected Cos(const Operands& o) { return o.Apply([](auto x) { return std::cos(x); }); }
Expected Tan(const Operands& o) { return o.Apply([](auto x) { return std::tan(x); }); }
Expected Asin(const Operands& o) { return o.Apply([](auto x) { return std::asin(x); }); }
Expected Acos(const Operands& o) { return o.Apply([](auto x) { return std::acos(x); }); }
Expected Atan(const Operands& o) { return o.Apply([](auto x) { return std::atan(x); }); }
Expected Sinh(const Operands& o) { return o.Apply([](auto x) { return std::sinh(x); }); }
Expected Cosh(const Operands& o) { return o.Apply([](auto x) { return std::cosh(x); }); }
Expected Tanh(const Operands& o) { return o.Apply([](auto x) { return std::tanh(x); }); }
Expected Asinh(const Operands& o) { return o.Apply([](auto x) { return std::asinh(x); }); }
Expected Acosh(const Operands& o) { return o.Apply([](auto x) { return std::acosh(x); }); }
Expected Atanh(const Operands& o) { return o.Apply([](auto x) { return std::atanh(x); }); }
// clang-format on

Expected Cbrt(const Operands& o) { return std::cbrt(o.x()); }
Expected Atan2(const Operands& o) { return std::atan2(o.x(), o.y()); }
Expected Angle(const Operands& o) { return std::arg(o.z()); }
Expected Xlogy(const Operands& o) { return TimesLogarithm(o, Log); }
Expected Xlog1py(const Operands& o) { return TimesLogarithm(o, Log1p); }

Expected Relu(const Operands& o) { return Maximum({o.dtype, o.result_dtype, {o.x(), 0}}); }

Expected Elu(const Operands& o) { return Expected(o.x() > 0 ? o.x() : std::expm1(o.x())).WithEitherZero(); }

Expected Selu(const Operands& o) {
  constexpr Real kScale = 1.0507009873554804934193349852946L, kAlpha = 1.6732632423543772848170429916717L;
  return Expected(kScale * (o.x() > 0 ? o.x() : kAlpha * std::expm1(o.x()))).WithEitherZero();
}

Expected Sigmoid(const Operands& o) {
  Expected result = o.Apply([](auto x) {
    return std::real(x) < 0 ? std::exp(x) / (Real{1} + std::exp(x)) : Real{1} / (Real{1} + std::exp(-x));
  });
  // Near a complex pole, 1 + exp(-x) cancels.
  return result.AtScale(std::abs(result.value * (Real{1} - result.value)));
}

Expected Softplus(const Operands& o) { return std::fmax(o.x(), 0) + std::log1p(std::exp(-std::abs(o.x()))); }

// At infinity the limit is 1, and the documented formula gives NaN.
Expected Softsign(const Operands& o) {
  Expected result = o.x() / (std::abs(o.x()) + 1);
  return std::isinf(o.x()) ? result.Or(std::copysign(Real{1}, o.x())) : result;
}

}  // namespace opgauge::baseline
