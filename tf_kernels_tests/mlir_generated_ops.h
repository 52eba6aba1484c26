#pragma once

namespace opgauge {

// The ops for which TensorFlow generates GPU kernels with MLIR.
// clang-format off
inline constexpr const char* kMlirGeneratedOps[] = {
    "Abs", "Acos", "Acosh", "AddV2", "Angle", "Asin", "Asinh", "Atan", "Atan2", "Atanh", "BitwiseAnd",
    "BitwiseOr", "BitwiseXor", "Cast", "Ceil", "Complex", "ComplexAbs", "Conj", "Cos", "Cosh", "Digamma",
    "Div", "DivNoNan", "Elu", "Equal", "Erf", "Erfc", "Exp", "Expm1", "Floor", "FloorDiv", "FloorMod",
    "Greater", "GreaterEqual", "Imag", "Invert", "IsFinite", "IsInf", "IsNan", "LeftShift", "Less",
    "LessEqual", "Lgamma", "Log", "Log1p", "LogicalAnd", "LogicalNot", "LogicalOr", "Maximum", "Minimum",
    "Mul", "MulNoNan", "Neg", "NextAfter", "NotEqual", "OnesLike", "Polygamma", "Pow", "Real", "Reciprocal",
    "Relu", "RightShift", "Rint", "Round", "Rsqrt", "SelectV2", "Selu", "Sigmoid", "Sign", "Sin", "Sinh",
    "Softplus", "Softsign", "Sqrt", "Square", "SquaredDifference", "Sub", "Tan", "Tanh", "TruncateDiv",
    "Xdivy", "Xlog1py", "Xlogy", "ZerosLike", "Zeta",
};
// clang-format on

}  // namespace opgauge
