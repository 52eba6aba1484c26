// Baselines that need nothing beyond arithmetic, comparison and bits.
#include <algorithm>
#include <cmath>

#include "tools/numerics/baselines.h"

namespace opgauge::baseline {
namespace {

using Bits = unsigned __int128;

Bits UnsignedBits(const Operands& o) { return static_cast<Bits>(o.i()) & ((Bits{1} << o.dtype.bits) - 1); }

bool IsOverWide(const Operands& o) { return o.j() < 0 || o.j() >= o.dtype.bits; }

Expected IntegerPow(const Operands& o) {
  if (o.j() < 0) return Expected::kOpen;
  Bits result = 1, square = o.i();
  for (Bits exponent = o.j(); exponent; exponent >>= 1, square *= square) {
    if (exponent & 1) result *= square;
  }
  return o.Wrapped(result);
}

Expected ComplexPow(const Operands& o) {
  // C99 leaves the other powers of a complex zero open.
  if (o.z() == Number(0)) return o.y() > 0 && o.w().imag() == 0 ? Expected(Number(0)) : Expected::kOpen;
  if (o.w() == Number(0)) return std::isnan(std::abs(o.z())) ? Expected(Expected::kOpen) : Number(1);
  if (o.z() == Number(1) && std::isnan(std::abs(o.w()))) return Expected::kOpen;
  const Number exponent = o.w() * std::log(o.z());
  // The rounding of the exponent alone is then worth a tenth of the result.
  if (std::abs(exponent) * o.dtype.Ulp(1) > 0.1L) return Expected::kOpen;
  const Number result = std::exp(exponent);
  return Expected(result).AtScale(std::abs(result) * std::max<Real>(1, std::abs(exponent)));
}

// TensorFlow documents these as rounding `x / y`, which is itself rounded; NumPy rounds the exact quotient.
Expected RoundedQuotient(const Operands& o, Real round(Real)) {
  const Real quotient = o.x() / o.y();
  return Expected(round(o.dtype.Round(quotient))).Or(round(quotient));
}

Expected Extremum(const Operands& o, Real value) {
  if (std::isnan(o.x()) || std::isnan(o.y())) return kNan;
  return o.x() == o.y() ? Expected(value).WithEitherZero() : value;
}

}  // namespace

Expected Abs(const Operands& o) {
  return o.dtype.is_inexact() ? std::abs(o.z()) : o.Wrapped(o.i() < 0 ? -o.i() : o.i());
}

Expected Neg(const Operands& o) {
  return o.dtype.is_inexact() ? o.Apply([](auto x) { return -x; }) : o.Wrapped(-o.i());
}

Expected Sign(const Operands& o) {
  if (o.z() == Number(0)) return Expected(o.z()).WithEitherZero();
  if (o.dtype.is_complex()) return o.z() / std::abs(o.z());
  return std::isnan(o.x()) ? kNan : std::copysign(Real{1}, o.x());
}

Expected Add(const Operands& o) {
  return o.dtype.is_inexact() ? o.Apply([](auto x, auto y) { return x + y; }) : o.Wrapped(o.i() + o.j());
}

Expected Sub(const Operands& o) {
  return o.dtype.is_inexact() ? o.Apply([](auto x, auto y) { return x - y; }) : o.Wrapped(o.i() - o.j());
}

Expected Mul(const Operands& o) {
  return o.dtype.is_inexact() ? o.Apply([](auto x, auto y) { return x * y; })
                              : o.Wrapped(Bits(o.i()) * o.j());
}

Expected Div(const Operands& o) {
  if (o.dtype.is_inexact()) return o.Apply([](auto x, auto y) { return x / y; });
  return o.j() == 0 ? Expected::kOpen : o.Wrapped(o.i() / o.j());
}

Expected Reciprocal(const Operands& o) { return Div({o.dtype, o.result_dtype, {1, o.z()}}); }

Expected Square(const Operands& o) { return Mul({o.dtype, o.result_dtype, {o.z(), o.z()}}); }

Expected SquaredDifference(const Operands& o) {
  const Number difference = Sub(o).value;
  return o.dtype.is_complex() ? std::norm(difference) : Square({o.dtype, o.result_dtype, {difference}});
}

Expected Pow(const Operands& o) {
  if (o.dtype.is_complex()) return ComplexPow(o);
  return o.dtype.is_inexact() ? std::pow(o.x(), o.y()) : IntegerPow(o);
}

Expected Maximum(const Operands& o) { return Extremum(o, std::max(o.x(), o.y())); }
Expected Minimum(const Operands& o) { return Extremum(o, std::min(o.x(), o.y())); }

Expected DivNoNan(const Operands& o) { return o.w() == Number(0) ? Zeros(o).WithEitherZero() : Div(o); }
Expected MulNoNan(const Operands& o) { return o.w() == Number(0) ? Zeros(o).WithEitherZero() : Mul(o); }
Expected Xdivy(const Operands& o) { return o.z() == Number(0) ? Zeros(o).WithEitherZero() : Div(o); }

Expected NextAfter(const Operands& o) {
  if (o.dtype == kFloat) return Real{std::nextafterf(o.x(), o.y())};
  return Real{std::nextafter(static_cast<double>(o.x()), static_cast<double>(o.y()))};
}

Expected Ceil(const Operands& o) { return std::ceil(o.x()); }
Expected Floor(const Operands& o) { return std::floor(o.x()); }
Expected RoundHalfEven(const Operands& o) { return std::nearbyint(o.x()); }
Expected RoundHalfAway(const Operands& o) { return std::round(o.x()); }

Expected FloorDiv(const Operands& o) {
  if (o.dtype.is_inexact()) return RoundedQuotient(o, std::floor);
  if (o.j() == 0) return Expected::kOpen;
  return o.Wrapped(o.i() / o.j() - (o.i() % o.j() != 0 && (o.i() < 0) != (o.j() < 0)));
}

Expected FloorMod(const Operands& o) {
  Expected remainder = TruncateMod(o);
  if (remainder.value == Number(0)) return remainder.WithEitherZero();
  if ((remainder.value.real() < 0) != (o.y() < 0)) remainder.value += o.y();
  return remainder;
}

Expected TruncateDiv(const Operands& o) {
  return o.dtype.is_inexact() ? RoundedQuotient(o, std::trunc) : Div(o);
}

Expected TruncateMod(const Operands& o) {
  if (o.dtype.is_inexact()) return std::fmod(o.x(), o.y());
  return o.j() == 0 ? Expected::kOpen : o.Wrapped(o.i() % o.j());
}

Expected Equal(const Operands& o) { return o.z() == o.w(); }
Expected NotEqual(const Operands& o) { return o.z() != o.w(); }
Expected Less(const Operands& o) { return o.x() < o.y(); }
Expected LessEqual(const Operands& o) { return o.x() <= o.y(); }
Expected Greater(const Operands& o) { return o.x() > o.y(); }
Expected GreaterEqual(const Operands& o) { return o.x() >= o.y(); }
Expected IsFinite(const Operands& o) { return std::isfinite(o.x()); }
Expected IsInf(const Operands& o) { return std::isinf(o.x()); }
Expected IsNan(const Operands& o) { return std::isnan(o.x()); }

Expected And(const Operands& o) { return o.Wrapped(o.i() & o.j()); }
Expected Or(const Operands& o) { return o.Wrapped(o.i() | o.j()); }
Expected Xor(const Operands& o) { return o.Wrapped(o.i() ^ o.j()); }
Expected Not(const Operands& o) { return o.Wrapped(~o.i()); }

Expected LeftShift(const Operands& o) {
  return IsOverWide(o) ? Expected::kOpen : o.Wrapped(Bits(o.i()) << o.j());
}
Expected RightShift(const Operands& o) { return IsOverWide(o) ? Expected::kOpen : o.Wrapped(o.i() >> o.j()); }

Expected RightShiftArithmetic(const Operands& o) {
  const int unused = 128 - o.dtype.bits;
  const __int128 sign_extended = static_cast<__int128>(UnsignedBits(o) << unused) >> unused;
  return IsOverWide(o) ? Expected::kOpen : o.Wrapped(sign_extended >> o.j());
}

Expected RightShiftLogical(const Operands& o) {
  return IsOverWide(o) ? Expected::kOpen : o.Wrapped(UnsignedBits(o) >> o.j());
}

Expected CountLeadingZeros(const Operands& o) {
  int zeros = o.dtype.bits;
  for (Bits bits = UnsignedBits(o); bits; bits >>= 1) --zeros;
  return o.Wrapped(zeros);
}

Expected PopulationCount(const Operands& o) { return o.Wrapped(__builtin_popcountll(UnsignedBits(o))); }

Expected Cast(const Operands& o) {
  const Dtype& to = o.result_dtype;
  // From a complex number, TensorFlow and XLA document taking the real part, and NumPy tests both parts.
  if (to.kind == Dtype::kBoolean) return Expected(o.x() != 0).Or(o.z() != Number(0));
  if (to.is_complex()) return o.z();
  if (to.specials == Dtype::kUnsignedPowersOfTwo) {
    // Such a type has no even neighbour to break a tie towards, and nothing to underflow to.
    if (!(o.x() >= to.smallest_normal())) return Expected::kOpen;
    if (o.x() == 1.5L * to.Ulp(o.x())) return Expected(o.x()).Or(to.Ulp(o.x()));
  }
  if (to.is_inexact()) return o.x();
  if (!o.dtype.is_inexact()) return o.Wrapped(o.i());
  const Real whole = std::trunc(o.x());
  return to.lowest() <= whole && whole <= to.max() ? Expected(whole) : Expected::kOpen;
}

Expected Ones(const Operands&) { return Real{1}; }
Expected Zeros(const Operands&) { return Real{0}; }
Expected Select(const Operands& o) { return o.values.at(o.x() ? 1 : 2); }

Expected Clamp(const Operands& o) {
  const Number raised = Maximum(o).value, high = o.values.at(2);
  return Minimum({o.dtype, o.result_dtype, {raised, high}}).WithEitherZero();
}

Expected Complex(const Operands& o) { return Number(o.x(), o.y()); }
Expected RealPart(const Operands& o) { return o.x(); }
Expected ImagPart(const Operands& o) { return o.z().imag(); }
Expected Conj(const Operands& o) { return Expected(std::conj(o.z())).WithEitherZero(); }

}  // namespace opgauge::baseline
