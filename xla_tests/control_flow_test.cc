// Tuples, conditionals, loops, calls and maps.
#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

const Shape kScalar = ShapeUtil::MakeScalarShape(S32);
const Shape kVector = ShapeUtil::MakeShape(S32, {4});
const Shape kCounterAndVector = ShapeUtil::MakeTupleShape({kScalar, kVector});

XlaOp Like(XlaOp sibling, int32_t value) { return ConstantR0<int32_t>(sibling.builder(), value); }

XlaComputation Function(const Shape& shape, const std::function<XlaOp(XlaOp)>& body) {
  return MakeComputation(shape, 1, [&](auto x) { return body(x[0]); });
}

XlaComputation Times(int32_t factor, const Shape& shape = kScalar) {
  return Function(shape, [&](XlaOp x) { return x * Like(x, factor); });
}

XlaComputation Below(int32_t limit) {
  return Function(kScalar, [&](XlaOp x) { return Lt(x, Like(x, limit)); });
}

// Applies `step` to a counter and a vector, for each count below `count`.
XlaOp ForLoop(int32_t count, XlaOp vector, const std::function<XlaOp(XlaOp, XlaOp)>& step) {
  const XlaComputation condition = Function(
      kCounterAndVector, [&](XlaOp state) { return Lt(GetTupleElement(state, 0), Like(state, count)); });
  const XlaComputation body = Function(kCounterAndVector, [&](XlaOp state) {
    const XlaOp i = GetTupleElement(state, 0);
    return Tuple(i.builder(), {i + Like(i, 1), step(i, GetTupleElement(state, 1))});
  });
  return GetTupleElement(While(condition, body, Tuple(vector.builder(), {Like(vector, 0), vector})), 1);
}

class ControlFlowTest : public ClientLibraryTestBase {
 protected:
  XlaOp Scalar(int32_t value) { return ConstantR0<int32_t>(&b_, value); }
  XlaOp Vector(absl::Span<const int32_t> values) { return ConstantR1<int32_t>(&b_, values); }
  void ExpectScalar(XlaOp, int32_t expected) { ComputeAndCompareR0<int32_t>(&b_, expected, {}); }
  void ExpectVector(XlaOp, absl::Span<const int32_t> expected) {
    ComputeAndCompareR1<int32_t>(&b_, expected, {});
  }

  XlaBuilder b_{TestName()};
};

using TupleTest = ControlFlowTest;

XLA_TEST_F(TupleTest, OfMixedTypes) {
  Tuple(&b_, {Scalar(4), ConstantR1<float>(&b_, {0.5, -1}), ConstantR0<bool>(&b_, true)});
  ComputeAndCompareTuple(
      &b_,
      LiteralUtil::MakeTupleOwned(LiteralUtil::CreateR0(4), LiteralUtil::CreateR1<float>({0.5, -1}),
                                  LiteralUtil::CreateR0(true)),
      {});
}

XLA_TEST_F(TupleTest, Empty) {
  Tuple(&b_, {});
  ComputeAndCompareTuple(&b_, LiteralUtil::MakeTuple({}), {});
}

XLA_TEST_F(TupleTest, NestedWithARepeatedElement) {
  const XlaOp sum = Scalar(2) + Scalar(3);
  Tuple(&b_, {sum, Tuple(&b_, {sum, Vector({})})});
  const Literal five = LiteralUtil::CreateR0(5), nothing = LiteralUtil::CreateR1<int32_t>({});
  const Literal inner = LiteralUtil::MakeTuple({&five, &nothing});
  ComputeAndCompareTuple(&b_, LiteralUtil::MakeTuple({&five, &inner}), {});
}

XLA_TEST_F(TupleTest, ElementOfANestedTuple) {
  const XlaOp nested = Tuple(&b_, {Scalar(1), Tuple(&b_, {Scalar(2), Scalar(3)})});
  ExpectScalar(GetTupleElement(GetTupleElement(nested, 1), 1), 3);
}

XLA_TEST_F(TupleTest, AsAParameter) {
  XlaOp pair;
  const Literal argument = CreateParameter(
      LiteralUtil::MakeTupleOwned(LiteralUtil::CreateR0(10), LiteralUtil::CreateR1<int32_t>({1, 2})), 0,
      "pair", &b_, &pair);
  GetTupleElement(pair, 0) - GetTupleElement(pair, 1);
  ComputeAndCompareR1<int32_t>(&b_, {9, 8}, {&argument});
}

class ConditionalTest : public ControlFlowTest, public testing::WithParamInterface<bool> {
 protected:
  const XlaOp predicate_ = ConstantR0<bool>(&b_, GetParam());
};
INSTANTIATE_TEST_SUITE_P(, ConditionalTest, testing::Bool(), testing::PrintToStringParamName());

XLA_TEST_P(ConditionalTest, EachBranchHasItsOwnOperand) {
  ExpectScalar(Conditional(predicate_, Scalar(5), Times(2), Scalar(7), Times(3)), GetParam() ? 10 : 21);
}

XLA_TEST_P(ConditionalTest, OperandsOfDifferentShapes) {
  const XlaComputation spread = Function(kScalar, [](XlaOp x) { return Broadcast(x, {4}); });
  ExpectVector(Conditional(predicate_, Scalar(6), spread, Vector({1, 2, 3, 4}), Times(-1, kVector)),
               GetParam() ? std::vector{6, 6, 6, 6} : std::vector{-1, -2, -3, -4});
}

XLA_TEST_P(ConditionalTest, Nested) {
  const XlaComputation inner =
      Function(kScalar, [](XlaOp x) { return Conditional(Gt(x, Like(x, 0)), x, Times(10), x, Times(100)); });
  ExpectScalar(Conditional(predicate_, Scalar(2), inner, Scalar(-2), inner), GetParam() ? 20 : -200);
}

class BranchIndexTest : public ControlFlowTest, public testing::WithParamInterface<int32_t> {};
INSTANTIATE_TEST_SUITE_P(, BranchIndexTest, testing::Values(-1, 0, 1, 2, 3));

XLA_TEST_P(BranchIndexTest, OutOfRangeTakesTheLast) {
  const XlaComputation first = Times(1), second = Times(2), last = Times(3);
  ExpectScalar(
      Conditional(Scalar(GetParam()), {&first, &second, &last}, {Scalar(10), Scalar(20), Scalar(30)}),
      GetParam() == 0   ? 10
      : GetParam() == 1 ? 40
                        : 90);
}

using WhileTest = ControlFlowTest;

XLA_TEST_F(WhileTest, RunsUntilTheConditionFails) {
  ExpectScalar(While(Below(1000), Times(3), Scalar(1)), 2187);
}
XLA_TEST_F(WhileTest, RunsOnce) { ExpectScalar(While(Below(2), Times(3), Scalar(1)), 3); }
XLA_TEST_F(WhileTest, NeverRuns) { ExpectScalar(While(Below(0), Times(3), Scalar(1)), 1); }

XLA_TEST_F(WhileTest, AccumulatesInATuple) {
  ExpectVector(ForLoop(100, Vector({0, 1, 2, 3}), [](XlaOp i, XlaOp sums) { return sums + i; }),
               {4950, 4951, 4952, 4953});
}

XLA_TEST_F(WhileTest, UpdatesInPlace) {
  const auto write_square = [](XlaOp i, XlaOp squares) {
    return DynamicUpdateSlice(squares, Reshape(i * i, {1}), {i});
  };
  ExpectVector(ForLoop(3, Vector({-1, -1, -1, -1}), write_square), {0, 1, 4, -1});
}

// Done in place, this would read elements that it has already overwritten.
XLA_TEST_F(WhileTest, ReversesItsState) {
  ExpectVector(ForLoop(3, Vector({1, 2, 3, 4}), [](XlaOp i, XlaOp x) { return Rev(x, {0}) + i; }),
               {7, 6, 5, 4});
}

XLA_TEST_F(WhileTest, Nested) {
  const auto inner_loop = [](XlaOp, XlaOp x) {
    return ForLoop(4, x, [](XlaOp j, XlaOp y) { return y + j; });
  };
  ExpectVector(ForLoop(5, Vector({0, 0, 1, 1}), inner_loop), {30, 30, 31, 31});
}

XLA_TEST_F(WhileTest, InHloText) {
  EXPECT_TRUE(RunAndCompare(R"(
    small {
      x = f32[] parameter(0)
      limit = f32[] constant(1000)
      magnitude = f32[] abs(x)
      ROOT below = pred[] compare(magnitude, limit), direction=LT
    }
    twice {
      x = f32[] parameter(0)
      ROOT sum = f32[] add(x, x)
    }
    ENTRY main {
      x = f32[] parameter(0)
      ROOT loop = f32[] while(x), condition=small, body=twice
    })",
                            std::nullopt));
}

using CallTest = ControlFlowTest;

XLA_TEST_F(CallTest, KeepsTheOrderOfOperands) {
  const XlaComputation subtract = MakeComputation(kScalar, 2, [](auto x) { return x[0] - x[1]; });
  ExpectScalar(Call(&b_, subtract, {Scalar(3), Scalar(10)}), -7);
}

XLA_TEST_F(CallTest, OneComputationFromTwoPlacesAndWithinAnother) {
  const XlaComputation twice = Times(2);
  const XlaComputation outer = Function(kScalar, [&](XlaOp x) { return Call(x.builder(), twice, {x}) + x; });
  ExpectScalar(Call(&b_, twice, {Call(&b_, outer, {Scalar(7)})}), 42);
}

XLA_TEST_F(CallTest, ReturnsATuple) {
  const XlaComputation both_signs = Function(kVector, [](XlaOp x) { return Tuple(x.builder(), {x, -x}); });
  ExpectVector(GetTupleElement(Call(&b_, both_signs, {Vector({1, 2, 3, 4})}), 1), {-1, -2, -3, -4});
}

using MapTest = ControlFlowTest;

XLA_TEST_F(MapTest, OverAVector) {
  ExpectVector(Map(&b_, {Vector({1, -2, 3})}, Times(5), {0}), {5, -10, 15});
}
XLA_TEST_F(MapTest, OverAScalar) { ExpectScalar(Map(&b_, {Scalar(8)}, Times(5), {}), 40); }
XLA_TEST_F(MapTest, OverNothing) { ExpectVector(Map(&b_, {Vector({})}, Times(5), {0}), {}); }

XLA_TEST_F(MapTest, OverTwoMatricesToAnotherType) {
  const XlaComputation less = MakeComputation(kScalar, 2, [](auto x) { return Lt(x[0], x[1]); });
  Map(&b_, {ConstantR2<int32_t>(&b_, {{1, 5}, {3, 3}}), ConstantR2<int32_t>(&b_, {{2, 4}, {3, 9}})}, less,
      {0, 1});
  ComputeAndCompareR2<bool>(&b_, {{true, false}, {false, true}}, {});
}

XLA_TEST_F(MapTest, OfAMap) {
  const XlaComputation inner =
      Function(kScalar, [](XlaOp x) { return Map(x.builder(), {x}, Times(2), {}) + x; });
  ExpectVector(Map(&b_, {Vector({1, 2})}, inner, {0}), {3, 6});
}

using OrderingTest = ClientLibraryTestBase;

TEST_F(OrderingTest, BarriersAndDependenciesPassTheirOperandsThrough) {
  ASSERT_OK_AND_ASSIGN(auto module, ParseAndReturnVerifiedModule(R"(ENTRY main {
      x = s32[2] parameter(0)
      held = s32[2] opt-barrier(negate(x))
      token0 = token[] after-all()
      later = s32[2] add-dependency(x, token0)
      ROOT product = s32[2] multiply(held, later)
    })"));
  const Literal x = LiteralUtil::CreateR1<int32_t>({3, -4});
  ASSERT_OK_AND_ASSIGN(const Literal product, Execute(std::move(module), {&x}));
  LiteralTestUtil::ExpectR1Equal<int32_t>({-9, -16}, product);
}

}  // namespace
}  // namespace xla
