#include "tools/numerics/dtype.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace opgauge {
namespace {

uint64_t Ones(int count) { return count == 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

bool IsUnsigned(const Dtype& type) { return type.specials == Dtype::kUnsignedPowersOfTwo; }

int MinExponent(const Dtype& type) { return IsUnsigned(type) ? -type.bias : 1 - type.bias; }

uint64_t SignBit(const Dtype& type) { return IsUnsigned(type) ? 0 : uint64_t{1} << (type.bits - 1); }

uint64_t NanCode(const Dtype& type) {
  return type.specials == Dtype::kNanForNegativeZero ? SignBit(type) : Ones(type.bits) & ~SignBit(type);
}

uint64_t LargestFiniteCode(const Dtype& type) {
  return NanCode(type) - (type.specials == Dtype::kIeee ? uint64_t{1} << (type.precision - 1) : 1);
}

Real DecodeFloat(const Dtype& type, uint64_t code) {
  const uint64_t magnitude = code & ~SignBit(type);
  const Real sign = code & SignBit(type) ? -1 : 1;
  if (type.specials == Dtype::kIeee && magnitude == LargestFiniteCode(type) + 1) return sign * kInfinity;
  if (code == NanCode(type) || magnitude > LargestFiniteCode(type)) return kNan;
  const int fraction_bits = type.precision - 1;
  const int exponent = static_cast<int>(magnitude >> fraction_bits) - type.bias;
  const Real significand =
      (magnitude & Ones(fraction_bits)) + (exponent >= MinExponent(type) ? uint64_t{1} << fraction_bits : 0);
  return sign * std::ldexp(significand, std::max(exponent, MinExponent(type)) - fraction_bits);
}

uint64_t EncodeFloat(const Dtype& type, Real value) {
  value = type.Round(value);
  if (std::isnan(value) || (std::isinf(value) && type.specials != Dtype::kIeee)) return NanCode(type);
  const uint64_t sign = std::signbit(value) ? SignBit(type) : 0;
  if (std::isinf(value)) return sign | (LargestFiniteCode(type) + 1);
  const int exponent = std::max(std::ilogb(value), MinExponent(type));
  // The significand's leading bit carries into the exponent field.
  const uint64_t field = static_cast<uint64_t>(exponent + type.bias - 1) << (type.precision - 1);
  return sign | (field + static_cast<uint64_t>(std::abs(value) / type.Ulp(value)));
}

}  // namespace

Dtype Dtype::part() const { return !is_complex() ? *this : bits == 64 ? kFloat : kDouble; }

Real Dtype::max() const {
  if (is_inexact()) return DecodeFloat(part(), LargestFiniteCode(part()));
  return Ones(kind == kSigned ? bits - 1 : bits);
}

Real Dtype::lowest() const { return is_inexact() ? -max() : kind == kSigned ? -max() - 1 : 0; }

Real Dtype::smallest_normal() const { return std::ldexp(Real{1}, MinExponent(part())); }

Real Dtype::Ulp(Real magnitude) const {
  return std::ldexp(Real{1}, std::max(std::ilogb(magnitude), MinExponent(part())) - (part().precision - 1));
}

Real Dtype::Round(Real value) const {
  if (IsUnsigned(*this)) value = value > 0 ? std::max(value, smallest_normal()) : kNan;
  if (!std::isfinite(value)) return value;
  const Real rounded = std::nearbyint(value / Ulp(value)) * Ulp(value);
  if (rounded == 0 && specials == kNanForNegativeZero) return 0;
  return std::abs(rounded) > max() ? rounded * kInfinity : rounded;
}

Number Dtype::Load(const void* element) const {
  if (is_complex()) {
    const Values parts = part().LoadAll(element, 2);
    return {parts[0].real(), parts[1].real()};
  }
  uint64_t code = 0;
  std::memcpy(&code, element, bytes());
  if (kind == kFloating) return DecodeFloat(*this, code);
  // A bool keeps its whole byte, so that a kernel that writes 0xFF is caught.
  const Real value = kind == kBoolean ? code : code & Ones(bits);
  return kind == kSigned && value > max() ? value - std::ldexp(Real{1}, bits) : value;
}

void Dtype::Store(Number value, void* element) const {
  if (is_complex()) return part().StoreAll({value.real(), value.imag()}, element);
  const uint64_t code =
      kind == kFloating ? EncodeFloat(*this, value.real()) : static_cast<__int128>(value.real()) & Ones(bits);
  std::memcpy(element, &code, bytes());
}

Number Dtype::Represent(Number value) const {
  char element[16];
  Store(value, element);
  return Load(element);
}

Values Dtype::LoadAll(const void* elements, size_t count) const {
  Values values;
  for (size_t i = 0; i < count; ++i) values.push_back(Load(static_cast<const char*>(elements) + i * bytes()));
  return values;
}

void Dtype::StoreAll(const Values& values, void* elements) const {
  for (size_t i = 0; i < values.size(); ++i) Store(values[i], static_cast<char*>(elements) + i * bytes());
}

std::string Dtype::Format(Number value) const {
  std::ostringstream text;
  text << std::setprecision(is_inexact() ? 2 + part().precision * 3 / 10 : 20) << value.real();
  if (is_complex()) text << std::showpos << value.imag() << "j";
  return text.str();
}

Dtype DtypeNamed(const std::string& name) {
  for (const Dtype& dtype : kNumbersAndBool + Dtypes{kInt4, kUint4} + kFloat8s) {
    if (name == dtype.numpy_name) return dtype;
  }
  throw std::out_of_range("no dtype is named " + name);
}

}  // namespace opgauge
