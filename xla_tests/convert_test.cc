// Conversions between every pair of element types, and bitcasts.
#include <cmath>
#include <cstring>

#include "tools/numerics/baselines.h"
#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

using opgauge::Dtype;
using opgauge::Values;

// Where `to` must round: the midpoints between its neighbours, and the nearest values of `from` either side.
Values AroundMidpoints(const Dtype& from, const Dtype& to) {
  if (!to.is_inexact())
    return {0.5, 1.5, -0.5, -2.5, to.max(), to.max() + 0.5L, to.lowest(), to.lowest() - 0.5L};
  Values values;
  // At a power of two the lower neighbour is even, and one step further it is odd.
  for (const opgauge::Real start : {0.0L, to.smallest_normal(), 1.0L, 0x1p12L, 0x1p30L, 0x1p62L}) {
    for (const opgauge::Real lower : {start, start + to.Ulp(start), to.max()}) {
      const opgauge::Real midpoint = lower + to.Ulp(lower) / 2;
      const opgauge::Real step = from.is_inexact() ? from.Ulp(midpoint) : 1;
      values.insert(values.end(), {midpoint, -midpoint, midpoint - step, midpoint + step});
    }
  }
  return values;
}

Values EveryValue(const Dtype& narrow) {
  Values values;
  for (int code = 0; code < 1 << narrow.bits; ++code) values.push_back(narrow.Load(&code));
  return values;
}

class ConvertTest : public ClientLibraryTestWithParam<std::tuple<Dtype, Dtype>> {};
INSTANTIATE_TEST_SUITE_P(, ConvertTest,
                         testing::Combine(testing::ValuesIn(opgauge::kXlaDtypes),
                                          testing::ValuesIn(opgauge::kXlaDtypes)),
                         [](const auto& info) {
                           return absl::StrCat(std::get<0>(info.param).xla_name, "To",
                                               std::get<1>(info.param).xla_name);
                         });

XLA_TEST_P(ConvertTest, RoundsOnce) {
  const Dtype from = std::get<0>(GetParam()), to = std::get<1>(GetParam());
  const Values values = from.bits <= 16 ? EveryValue(from)
                                        : opgauge::Joined({opgauge::DefaultInput, opgauge::NearZeroAndExtreme,
                                                           opgauge::NearZeroInfinityAndNan,
                                                           opgauge::Listed(AroundMidpoints(from, to))})(from);
  ComputeAndJudge([&](auto x) { return ConvertElementType(x[0], XlaType(to)); },
                  {from, to, opgauge::baseline::Cast}, {values});
}

class ConvertByHandTest : public ClientLibraryTestBase {
 protected:
  XlaBuilder b_{TestName()};
};

XLA_TEST_F(ConvertByHandTest, TiesGoToEven) {
  ConvertElementType(ConstantR1<int32_t>(&b_, {16777217, 16777219, -16777217}), F32);
  ComputeAndCompareR1<float>(&b_, {16777216, 16777220, -16777216}, {});
}

XLA_TEST_F(ConvertByHandTest, FloatToIntegerTruncates) {
  ConvertElementType(ConstantR1<float>(&b_, {2.5f, 3.5f, -2.9f, -0.4f}), S32);
  ComputeAndCompareR1<int32_t>(&b_, {2, 3, -2, 0}, {});
}

XLA_TEST_F(ConvertByHandTest, StochasticRoundingFollowsItsRandomBits) {
  StochasticConvertType(ConstantR1<float>(&b_, {2.5f, 2.5f, 7}),
                        ConstantR1<uint32_t>(&b_, {0, 0xFFFFFFFF, 0}), S32);
  ComputeAndCompareR1<int32_t>(&b_, {3, 2, 7}, {});
}

XLA_TEST_F(ConvertByHandTest, BitcastShowsTheEncoding) {
  BitcastConvertType(ConstantR1<float>(&b_, {1, -0.0f, INFINITY}), U32);
  ComputeAndCompareR1<uint32_t>(&b_, {0x3F800000, 0x80000000, 0x7F800000}, {});
}

XLA_TEST_F(ConvertByHandTest, BitcastKeepsANansPayload) {
  const std::vector<uint32_t> nans = {0x7FC00123, 0xFF800001};
  BitcastConvertType(BitcastConvertType(ConstantR1<uint32_t>(&b_, nans), F32), U32);
  ComputeAndCompareR1<uint32_t>(&b_, nans, {});
}

class BitcastTest : public ClientLibraryTestWithParam<Dtype> {
 protected:
  // A wider element becomes a row of narrower ones, least significant first, and the other way round.
  void ExpectSameBytes(const Dtype& from, const Dtype& to) {
    const auto dimensions = [&](const Dtype& dtype) {
      const int64_t row = std::max(from.bits, to.bits) / dtype.bits;
      return row == 1 ? std::vector<int64_t>{19} : std::vector<int64_t>{19, row};
    };
    // Made from the parameter's type, whose values survive every device: a float's NaN might not.
    const Literal bytes = MakeLiteral(GetParam(), dimensions(GetParam()), opgauge::NonZero(GetParam()));
    const auto view = [&](const Dtype& dtype) {
      Literal literal(ShapeUtil::MakeShape(XlaType(dtype), dimensions(dtype)));
      std::memcpy(literal.untyped_data(), bytes.untyped_data(), bytes.size_bytes());
      return literal;
    };
    XlaBuilder b(TestName());
    BitcastConvertType(ConstantLiteral(&b, view(from)), XlaType(to));
    ComputeAndCompareLiteral(&b, view(to), {});
  }
};
INSTANTIATE_TEST_SUITE_P(, BitcastTest,
                         testing::ValuesIn(opgauge::kSignedInts + opgauge::kFloats + opgauge::kFloat8s),
                         XlaDtypeName);

XLA_TEST_P(BitcastTest, ToUnsignedOfEachWidth) {
  for (const Dtype& other : opgauge::kUnsignedInts) ExpectSameBytes(GetParam(), other);
}

XLA_TEST_P(BitcastTest, FromUnsignedOfEachWidth) {
  for (const Dtype& other : opgauge::kUnsignedInts) ExpectSameBytes(other, GetParam());
}

}  // namespace
}  // namespace xla
