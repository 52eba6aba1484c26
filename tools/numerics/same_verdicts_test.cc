// The C++ judge agrees with the Python judge on every line that sample_verdicts.py prints.
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "gtest/gtest.h"
#include "tools/numerics/judge.h"

namespace opgauge {
namespace {

// Streams read neither hexadecimal floats nor NaN.
Number ReadNumber(std::istream& fields) {
  std::string real, imaginary;
  fields >> real >> imaginary;
  return {std::strtold(real.c_str(), nullptr), std::strtold(imaginary.c_str(), nullptr)};
}

TEST(SameVerdictsTest, OnEverySample) {
  std::ifstream samples("tools/numerics/sample_verdicts.txt");
  int counts[2] = {0, 0};
  for (std::string line; std::getline(samples, line);) {
    std::istringstream fields(line);
    std::string name;
    Tolerance tolerance;
    bool flushes, passes;
    fields >> name >> tolerance.ulps >> flushes >> tolerance.pedantic;
    const Number operand = ReadNumber(fields), want = ReadNumber(fields), got = ReadNumber(fields);
    ASSERT_TRUE(fields >> passes) << line;

    const Dtype dtype = DtypeNamed(name);
    const Judge judge{dtype, dtype, [&](const Operands&) { return want; }, tolerance,
                      flushes ? Dtypes{dtype.part()} : Dtypes{}};
    EXPECT_EQ(judge.Accepts({operand}, got), passes) << line;
    ++counts[passes];
  }
  EXPECT_GT(counts[false], 1000);
  EXPECT_GT(counts[true], 1000);
}

}  // namespace
}  // namespace opgauge
