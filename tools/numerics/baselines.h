// The baselines of the elementwise ops of TensorFlow and XLA.
#pragma once

#include "tools/numerics/baseline.h"

namespace opgauge::baseline {

using Function = Expected(const Operands&);

// Arithmetic. Integers wrap around.
Function Abs, Neg, Sign, Add, Sub, Mul, Div, Reciprocal, Square, SquaredDifference, Pow, Maximum, Minimum,
    DivNoNan, MulNoNan, Xdivy, NextAfter;

// Rounding, and division that rounds.
Function Ceil, Floor, RoundHalfEven, RoundHalfAway, FloorDiv, FloorMod, TruncateDiv, TruncateMod;

// Predicates.
Function Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, IsFinite, IsInf, IsNan;

// Bits; on bool, logic.
Function And, Or, Xor, Not, LeftShift, RightShift, RightShiftArithmetic, RightShiftLogical, CountLeadingZeros,
    PopulationCount;

// Conversion, selection and the parts of complex numbers.
Function Cast, Ones, Zeros, Select, Clamp, Complex, RealPart, ImagPart, Conj, Angle;

// Elementary functions.
Function Sqrt, Rsqrt, Cbrt, Exp, Expm1, Log, Log1p, Xlogy, Xlog1py, Sin, Cos, Tan, Asin, Acos, Atan, Atan2,
    Sinh, Cosh, Tanh, Asinh, Acosh, Atanh;

// Activations.
Function Relu, Elu, Selu, Sigmoid, Softplus, Softsign;

// Special functions.
Function Erf, Erfc, Lgamma, Digamma, Polygamma, Zeta;

}  // namespace opgauge::baseline
