// Counter-based random bits, and the stateful generator.
#include <cmath>

#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

class RandomBitsTest : public ClientLibraryTestWithParam<RandomAlgorithm> {
 protected:
  XlaOp State(uint64_t key) { return ConstantR1<uint64_t>(&b_, {key, 0}); }
  XlaOp Generate(XlaOp state, int64_t count) {
    return RngBitGenerator(GetParam(), state, ShapeUtil::MakeShape(U32, {count}));
  }

  XlaBuilder b_{TestName()};
};
INSTANTIATE_TEST_SUITE_P(, RandomBitsTest, testing::Values(RNG_THREE_FRY, RNG_PHILOX),
                         [](const auto& info) { return RandomAlgorithm_Name(info.param); });

// The first block of Threefry-2x32-20 and of Philox-4x32-10, for a key and a counter of zero.
TEST_P(RandomBitsTest, GivesTheAlgorithmsKnownAnswer) {
  const std::vector<uint32_t> block =
      GetParam() == RNG_THREE_FRY ? std::vector<uint32_t>{0x6b200159, 0x99ba4efe}
                                  : std::vector<uint32_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
  GetTupleElement(Generate(State(0), block.size()), 1);
  ComputeAndCompareR1<uint32_t>(&b_, block, {});
}

TEST_P(RandomBitsTest, TheNextStateGivesNewBitsAndHalfOfThemAreSet) {
  constexpr int kCount = 1001;
  const XlaOp first = Generate(State(7), kCount);
  const XlaOp second = Generate(GetTupleElement(first, 0), kCount);
  Tuple(&b_, {GetTupleElement(first, 1), GetTupleElement(second, 1)});
  ASSERT_OK_AND_ASSIGN(const Literal words, ExecuteAndTransfer(&b_, {}));

  std::set<uint32_t> distinct;
  int ones = 0;
  for (const int64_t call : {0, 1}) {
    for (const uint32_t word : words.data<uint32_t>({call})) {
      distinct.insert(word);
      ones += absl::popcount(word);
    }
  }
  EXPECT_EQ(distinct.size(), 2 * kCount);
  EXPECT_NEAR(ones, 32 * kCount, 6 * std::sqrt(16.0 * kCount));  // Six standard deviations.
}

using RngTest = ClientLibraryTestBase;

TEST_F(RngTest, UniformIntegersFillAHalfOpenRange) {
  XlaBuilder b(TestName());
  RngUniform(ConstantR0<int32_t>(&b, -2), ConstantR0<int32_t>(&b, 3), ShapeUtil::MakeShape(S32, {1000}));
  ASSERT_OK_AND_ASSIGN(const Literal drawn, ExecuteAndTransfer(&b, {}));
  const auto values = drawn.data<int32_t>();
  EXPECT_EQ(std::set(values.begin(), values.end()), std::set({-2, -1, 0, 1, 2}));
}

}  // namespace
}  // namespace xla
