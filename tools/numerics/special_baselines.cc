// Baselines of the special functions.
#include <algorithm>
#include <cmath>
#include <iterator>

#include "tools/numerics/baselines.h"

namespace opgauge::baseline {
namespace {

constexpr Real kPi = 3.14159265358979323846264338327950288L;

// B2, B4, ... B20.
constexpr Real kBernoulli[] = {1.0L / 6,       -1.0L / 30, 1.0L / 42,      -1.0L / 30,     5.0L / 66,
                               -691.0L / 2730, 7.0L / 6,   -3617.0L / 510, 43867.0L / 798, -174611.0L / 330};

// Kernels sum term by term up from a negative offset, and their time grows with the order too.
constexpr Real kLowestOffset = -1000, kHighestOrder = 1000;

bool IsPole(Real x) { return x <= 0 && x == std::floor(x); }

Real DigammaOfPositive(Real x) {
  Real sum = 0;
  for (; x < 20; ++x) sum -= 1 / x;
  for (int k = std::size(kBernoulli); k > 0; --k) sum -= kBernoulli[k - 1] / (2 * k * std::pow(x, 2 * k));
  return sum + std::log(x) - 1 / (2 * x);
}

// The sum of (q + k)^-s by Euler and Maclaurin, at the scale of its terms' magnitudes.
Expected HurwitzZeta(Real s, Real q) {
  Real sum = 0, magnitudes = 0;
  for (; q < 30 + 2 * s; ++q) {
    sum += std::pow(q, -s);
    magnitudes += std::pow(std::abs(q), -s);
  }
  Real tail = std::pow(q, 1 - s) / (s - 1) + std::pow(q, -s) / 2;
  Real factor = s / 2 * std::pow(q, -s - 1);
  for (int k = 1; k <= std::size(kBernoulli); ++k) {
    tail += kBernoulli[k - 1] * factor;
    factor *= (s + 2 * k - 1) * (s + 2 * k) / ((2 * k + 1) * (2 * k + 2) * q * q);
  }
  return Expected(sum + tail).AtScale(magnitudes);
}

}  // namespace

Expected Erf(const Operands& o) { return std::erf(o.x()); }
Expected Erfc(const Operands& o) { return std::erfc(o.x()); }

// Near its zeros the result is a difference of terms of size 1, or of the reflection formula's.
Expected Lgamma(const Operands& o) {
  const Real reflected = o.x() < 0 && !IsPole(o.x()) ? std::lgamma(1 - o.x()) : 0;
  return Expected(std::lgamma(o.x())).AtScale(std::max<Real>(1, reflected));
}

Expected Digamma(const Operands& o) {
  const Real x = o.x();
  if (x == 0) return Expected::kOpen;
  if (IsPole(x) || std::isnan(x)) return kNan;
  if (x > 0) return Expected(DigammaOfPositive(x)).AtScale(1);
  const Real reflected = DigammaOfPositive(1 - x);
  return Expected(reflected - kPi / std::tan(kPi * (x - std::round(x))))
      .AtScale(std::max<Real>(1, reflected));
}

Expected Zeta(const Operands& o) {
  const Real s = o.x(), q = o.y();
  if (s > kHighestOrder || q < kLowestOffset) return Expected::kNotRun;
  if (s == 1 || IsPole(q)) return Expected::kOpen;
  if (s < 1 || std::isnan(s)) return kNan;
  if (std::isnan(q) || (q < 0 && s != std::floor(s))) return kNan;
  return HurwitzZeta(s, q);
}

Expected Polygamma(const Operands& o) {
  const Real order = o.x();
  if (order == 0) return Digamma({o.dtype, o.result_dtype, {o.w()}});
  Expected result = Zeta({o.dtype, o.result_dtype, {order + 1, o.w()}});
  if (result.status == Expected::kNotRun) return result;
  // TensorFlow defines it for whole, non-negative orders alone.
  if (order < 0 || order != std::floor(order)) return Expected::kOpen;
  const Real factor = std::pow(Real{-1}, order + 1) * std::tgamma(order + 1);
  result.value = result.value.real() * factor;
  return result.AtScale(result.scale * std::abs(factor)).WithEitherZero();
}

}  // namespace opgauge::baseline
