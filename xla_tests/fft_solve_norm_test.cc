// FFTs, Cholesky, triangular solves and batch normalisation. The right results are whole numbers or close to
// them, but these ops divide or rotate, so each suite states an absolute bound.
#include <cmath>

#include "xla/index_util.h"
#include "xla_tests/typed_test.h"

namespace xla {
namespace {

using opgauge::Number;
using opgauge::Values;

class RoundedTest : public TypedTest {
 protected:
  ErrorSpec Within(double ulps, double magnitude) const { return ErrorSpec(ulps * dtype_.Ulp(magnitude)); }
  void ExpectNear(XlaOp, const Literal& expected, ErrorSpec error) {
    ComputeAndCompareLiteral(&b_, expected, {}, error);
  }
};

// An FFT's error is a few ULPs of the largest result for each of its log2(n) stages.
class FftTest : public RoundedTest {
 protected:
  ErrorSpec Bound(int64_t points) const { return Within(2 * std::log2(2 * points), 4 * points); }

  // Against the sum that defines the transform, over each of two signals.
  void ExpectDefiningSum(std::vector<int64_t> lengths) {
    const Shape grid = ShapeUtil::MakeShape(F32, lengths);
    const int64_t points = ShapeUtil::ElementsIn(grid);
    const Values signals = opgauge::RepeatToFill({{1, 2}, {-3, 0}, {0, -1}, {2, 2}, {-1, 3}}, 2 * points);
    Values spectra(2 * points);
    for (int64_t k = 0; k < points; ++k) {
      for (int64_t n = 0; n < points; ++n) {
        const auto frequency = IndexUtil::LinearIndexToMultidimensionalIndex(grid, k);
        const auto place = IndexUtil::LinearIndexToMultidimensionalIndex(grid, n);
        opgauge::Real turns = 0;
        for (size_t i = 0; i < lengths.size(); ++i) turns += 1.0L * frequency[i] * place[i] / lengths[i];
        for (const int64_t first : {int64_t{0}, points}) {
          spectra[first + k] += signals[first + n] * std::polar(1.0L, -2 * M_PIl * turns);
        }
      }
    }
    std::vector<int64_t> shape = lengths;
    shape.insert(shape.begin(), 2);
    ExpectNear(Fft(Array(shape, signals), FFT, lengths), Of(shape, spectra), Bound(points));
  }
};
INSTANTIATE_TEST_SUITE_P(, FftTest, testing::ValuesIn(opgauge::kComplexes), XlaDtypeName);

TEST_P(FftTest, TurnsClockwiseAndOnlyTheInverseScales) {
  const Values spectrum = {10, {-2, 2}, -2, {-2, -2}};
  ExpectNear(Fft(Array({4}, {1, 2, 3, 4}), FFT, {4}), Of({4}, spectrum), Bound(4));
  ExpectNear(Fft(Array({4}, spectrum), IFFT, {4}), Of({4}, {1, 2, 3, 4}), Bound(4));
}
TEST_P(FftTest, ARealSignalHasHalfASpectrum) {
  const Values half = {10, {-2, 2}, -2};
  ExpectNear(Fft(Real(Array({4}, {1, 2, 3, 4})), RFFT, {4}), Of({3}, half), Bound(4));
  ExpectNear(Fft(Array({3}, half), IRFFT, {4}), MakeLiteral(dtype_.part(), {4}, {1, 2, 3, 4}), Bound(4));
}
TEST_P(FftTest, EvenOddAndPrimeLengths) {
  for (const int64_t length : {1, 15, 64, 67}) ExpectDefiningSum({length});
}
TEST_P(FftTest, ThreeDimensions) { ExpectDefiningSum({3, 4, 7}); }
TEST_P(FftTest, ARealImageOfOddWidthComesBack) {
  const Values pixels = {3, -1, 0, 2, -2, 1, 4};
  ExpectNear(Fft(Fft(Real(Array({6, 9}, pixels)), RFFT, {6, 9}), IRFFT, {6, 9}),
             MakeLiteral(dtype_.part(), {6, 9}, pixels), Within(16, 4));
}

// Each problem is made from its answer, by a product that is exact.
class TriangularTest : public RoundedTest {
 protected:
  // Its diagonal outweighs the rest of each row, so it is well conditioned.
  Values LowerTriangle(int64_t size) const {
    Values values(size * size);
    for (int64_t row = 0; row < size; ++row) {
      values[row * size + row] = 4;
      if (row > 0) values[row * size + row / 2] = dtype_.is_complex() ? Number(0, 1) : Number(-1);
      if (row > 3) values[row * size + row - 1] = 1;
    }
    return values;
  }
  XlaOp Adjoint(XlaOp a) { return Transpose(dtype_.is_complex() ? Conj(a) : a, {1, 0}); }
  XlaOp Product(XlaOp a, XlaOp b) {
    PrecisionConfig highest;
    for (int i = 0; i < 2; ++i) highest.add_operand_precision(PrecisionConfig::HIGHEST);
    // Folding a product of this size takes seconds.
    return Dot(OptimizationBarrier(a), b, &highest);
  }
  // Cholesky leaves the other triangle open.
  XlaOp KeepLower(XlaOp a, int64_t size) {
    const Shape square = ShapeUtil::MakeShape(S32, {size, size});
    return Select(Ge(Iota(&b_, square, 0), Iota(&b_, square, 1)), a, Array({size, size}, {0}));
  }
};
INSTANTIATE_TEST_SUITE_P(, TriangularTest, testing::Values(opgauge::kFloat, opgauge::kComplex128),
                         XlaDtypeName);

TEST_P(TriangularTest, CholeskyFindsTheFactorInEitherTriangle) {
  // XLA works in blocks of 128.
  for (const auto [size, lower] : {std::pair<int64_t, bool>{5, false}, {130, true}}) {
    const XlaOp factor = Array({size, size}, LowerTriangle(size));
    const XlaOp found = Cholesky(Product(factor, Adjoint(factor)), lower);
    ExpectNear(KeepLower(lower ? found : Adjoint(found), size), Of({size, size}, LowerTriangle(size)),
               Within(16, 4));
  }
}
TEST_P(TriangularTest, SolvesFromTheLeft) {
  const XlaOp a = Array({130, 130}, LowerTriangle(130));
  ExpectNear(
      TriangularSolve(a, Product(a, Array({130, 3}, {1, -2, 3, 0})), /*left_side=*/true, /*lower=*/true,
                      /*unit_diagonal=*/false, TriangularSolveOptions::NO_TRANSPOSE),
      Of({130, 3}, {1, -2, 3, 0}), Within(16, 4));
}
TEST_P(TriangularTest, SolvesFromTheRightByTheAdjoint) {
  const XlaOp a = Array({7, 7}, LowerTriangle(7));
  ExpectNear(TriangularSolve(Adjoint(a), Product(Array({2, 7}, {1, -2, 3}), a), /*left_side=*/false,
                             /*lower=*/false, /*unit_diagonal=*/false, TriangularSolveOptions::ADJOINT),
             Of({2, 7}, {1, -2, 3}), Within(16, 4));
}
TEST_P(TriangularTest, ABatchReadsNeitherAUnitDiagonalNorTheOtherTriangle) {
  ExpectNear(TriangularSolve(Array({2, 2, 2}, {9, 9, 2, 9, 9, 9, -1, 9}), Array({2, 2, 1}, {1, 5, 3, 1}),
                             /*left_side=*/true, /*lower=*/true, /*unit_diagonal=*/true,
                             TriangularSolveOptions::NO_TRANSPOSE),
             Of({2, 2, 1}, {1, 3, 3, 4}), Within(16, 4));
}

// The two features have means 2 and 10, and variances 1 and 13. With this epsilon their deviations are 2
// and 4.
class BatchNormTest : public RoundedTest {
 protected:
  static constexpr float kEpsilon = 3;

  XlaOp Batch() { return Array({4, 2}, {1, 5, 3, 9, 1, 11, 3, 15}); }
  XlaOp Scale() { return Array({2}, {2, 8}); }
  XlaOp Offset() { return Array({2}, {5, 1}); }
  Literal Normalised() { return Of({4, 2}, {4, -9, 6, -1, 4, 3, 6, 11}); }
};
INSTANTIATE_TEST_SUITE_P(, BatchNormTest, testing::ValuesIn(opgauge::kWideFloats), XlaDtypeName);

TEST_P(BatchNormTest, TrainingGivesTheResultTheMeansAndTheVariances) {
  ExpectNear(BatchNormTraining(Batch(), Scale(), Offset(), kEpsilon, 1),
             LiteralUtil::MakeTupleOwned(Normalised(), Of({2}, {2, 10}), Of({2}, {1, 13})), Within(8, 16));
}
TEST_P(BatchNormTest, InferenceWithTheFeaturesFirst) {
  const XlaOp result = BatchNormInference(Transpose(Batch(), {1, 0}), Scale(), Offset(), Array({2}, {2, 10}),
                                          Array({2}, {1, 13}), kEpsilon, 0);
  ExpectNear(Transpose(result, {1, 0}), Normalised(), Within(8, 16));
}
TEST_P(BatchNormTest, Gradient) {
  const XlaOp from_above = Array({4, 2}, {4, 0, 0, 0, 0, 0, 0, 16});
  ExpectNear(
      BatchNormGrad(Batch(), Scale(), Array({2}, {2, 10}), Array({2}, {1, 13}), from_above, kEpsilon, 1),
      LiteralUtil::MakeTupleOwned(Of({4, 2}, {2.75, 4.5, -0.75, -5.5, -1.25, -10.5, -0.75, 11.5}),
                                  Of({2}, {-2, 20}), Of({2}, {4, 16})),
      Within(8, 32));
}

}  // namespace
}  // namespace xla
