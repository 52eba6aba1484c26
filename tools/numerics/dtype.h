// Element types as run-time values, so that one untemplated test body serves them all. The conversions
// here share no code with the libraries under test.
#pragma once

#include <complex>
#include <limits>
#include <ostream>
#include <string>
#include <vector>

namespace opgauge {

// Holds every 64-bit integer exactly, and 11 more bits than a double.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

// One element of any dtype.
using Number = std::complex<Real>;
using Values = std::vector<Number>;

inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
inline constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();

struct Dtype {
  enum Kind { kBoolean, kSigned, kUnsigned, kFloating, kComplex };
  // The codes that a float format keeps from the finite numbers.
  enum Specials { kIeee, kNanOnly, kNanForNegativeZero, kUnsignedPowersOfTwo };

  const char* numpy_name;
  const char* tf_name;
  const char* xla_name;
  Kind kind;
  int bits;
  int precision = 0;
  int bias = 0;
  Specials specials = kIeee;

  bool operator==(const Dtype& other) const { return std::string(numpy_name) == other.numpy_name; }
  bool is_complex() const { return kind == kComplex; }
  bool is_inexact() const { return kind == kFloating || kind == kComplex; }
  int bytes() const { return (bits + 7) / 8; }

  // The type of a complex number's parts; any other type itself.
  Dtype part() const;

  Real max() const;
  Real lowest() const;
  Real smallest_normal() const;
  // The spacing of this float type's numbers at a magnitude.
  Real Ulp(Real magnitude) const;
  // To nearest, ties to even. Overflows to infinity even where the type has none.
  Real Round(Real value) const;

  Number Load(const void* element) const;
  // Floats are rounded; integers wrap around.
  void Store(Number value, void* element) const;
  // The value as it reads back after being stored.
  Number Represent(Number value) const;

  Values LoadAll(const void* elements, size_t count) const;
  void StoreAll(const Values& values, void* elements) const;

  // With enough digits to read back exactly.
  std::string Format(Number value) const;
};

inline std::ostream& operator<<(std::ostream& out, const Dtype& dtype) { return out << dtype.numpy_name; }

inline constexpr Dtype kBool{"bool", "Bool", "PRED", Dtype::kBoolean, 1};
inline constexpr Dtype kInt4{"int4", "Int4", "S4", Dtype::kSigned, 4};
inline constexpr Dtype kInt8{"int8", "Int8", "S8", Dtype::kSigned, 8};
inline constexpr Dtype kInt16{"int16", "Int16", "S16", Dtype::kSigned, 16};
inline constexpr Dtype kInt32{"int32", "Int32", "S32", Dtype::kSigned, 32};
inline constexpr Dtype kInt64{"int64", "Int64", "S64", Dtype::kSigned, 64};
inline constexpr Dtype kUint4{"uint4", "Uint4", "U4", Dtype::kUnsigned, 4};
inline constexpr Dtype kUint8{"uint8", "Uint8", "U8", Dtype::kUnsigned, 8};
inline constexpr Dtype kUint16{"uint16", "Uint16", "U16", Dtype::kUnsigned, 16};
inline constexpr Dtype kUint32{"uint32", "Uint32", "U32", Dtype::kUnsigned, 32};
inline constexpr Dtype kUint64{"uint64", "Uint64", "U64", Dtype::kUnsigned, 64};
inline constexpr Dtype kHalf{"float16", "Half", "F16", Dtype::kFloating, 16, 11, 15};
inline constexpr Dtype kBfloat16{"bfloat16", "Bfloat16", "BF16", Dtype::kFloating, 16, 8, 127};
inline constexpr Dtype kFloat{"float32", "Float", "F32", Dtype::kFloating, 32, 24, 127};
inline constexpr Dtype kDouble{"float64", "Double", "F64", Dtype::kFloating, 64, 53, 1023};
inline constexpr Dtype kComplex64{"complex64", "Complex64", "C64", Dtype::kComplex, 64};
inline constexpr Dtype kComplex128{"complex128", "Complex128", "C128", Dtype::kComplex, 128};

using Dtypes = std::vector<Dtype>;

inline Dtypes operator+(Dtypes some, const Dtypes& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

inline const Dtypes kSignedInts = {kInt8, kInt16, kInt32, kInt64};
inline const Dtypes kUnsignedInts = {kUint8, kUint16, kUint32, kUint64};
inline const Dtypes kInts = kSignedInts + kUnsignedInts;
inline const Dtypes kWideFloats = {kFloat, kDouble};
inline const Dtypes kFloats = Dtypes{kHalf, kBfloat16} + kWideFloats;
inline const Dtypes kComplexes = {kComplex64, kComplex128};
inline const Dtypes kReals = kInts + kFloats;
inline const Dtypes kInexacts = kFloats + kComplexes;
inline const Dtypes kNumbers = kInts + kInexacts;
inline const Dtypes kNumbersAndBool = Dtypes{kBool} + kNumbers;

// clang-format off
inline const Dtypes kFloat8s = {
    {"float8_e5m2", "Float8_e5m2", "F8E5M2", Dtype::kFloating, 8, 3, 15},
    {"float8_e4m3", "", "F8E4M3", Dtype::kFloating, 8, 4, 7},
    {"float8_e3m4", "", "F8E3M4", Dtype::kFloating, 8, 5, 3},
    {"float8_e4m3fn", "Float8_e4m3fn", "F8E4M3FN", Dtype::kFloating, 8, 4, 7, Dtype::kNanOnly},
    {"float8_e5m2fnuz", "", "F8E5M2FNUZ", Dtype::kFloating, 8, 3, 16, Dtype::kNanForNegativeZero},
    {"float8_e4m3fnuz", "", "F8E4M3FNUZ", Dtype::kFloating, 8, 4, 8, Dtype::kNanForNegativeZero},
    {"float8_e4m3b11fnuz", "", "F8E4M3B11FNUZ", Dtype::kFloating, 8, 4, 11, Dtype::kNanForNegativeZero},
    {"float8_e8m0fnu", "", "F8E8M0FNU", Dtype::kFloating, 8, 1, 127, Dtype::kUnsignedPowersOfTwo},
};
// clang-format on

// By NumPy's name. Throws std::out_of_range for any other.
Dtype DtypeNamed(const std::string& name);

}  // namespace opgauge
