"""What other frameworks call the ops."""


def _pairs(text: str) -> dict[str, str]:
    return {pair.partition("=")[0]: pair.partition("=")[2] or pair.lower() for pair in text.split()}


# The kernels that TensorFlow generates with MLIR, and the op that each computes.
TENSORFLOW_KERNELS = _pairs("""
    Abs Acos=arccos Acosh=arccosh AddV2=add Angle Asin=arcsin Asinh=arcsinh Atan=arctan Atan2=arctan2
    Atanh=arctanh BitwiseAnd=bitwise_and BitwiseOr=bitwise_or BitwiseXor=bitwise_xor Cast=astype Ceil Complex
    ComplexAbs=abs Conj Cos Cosh Digamma Div=divide DivNoNan=divide_no_nan Elu Equal Erf Erfc Exp Expm1 Floor
    FloorDiv=floor_divide FloorMod=remainder Greater GreaterEqual=greater_equal Imag Invert IsFinite IsInf
    IsNan LeftShift=left_shift Less LessEqual=less_equal Lgamma=gammaln Log Log1p LogicalAnd=logical_and
    LogicalNot=logical_not LogicalOr=logical_or Maximum Minimum Mul=multiply MulNoNan=multiply_no_nan
    Neg=negative NextAfter NotEqual=not_equal OnesLike=ones_like Polygamma Pow=power Real Reciprocal Relu
    RightShift=right_shift Rint Round Rsqrt SelectV2=where Selu Sigmoid=expit Sign Sin Sinh Softplus Softsign
    Sqrt Square SquaredDifference=squared_difference Sub=subtract Tan Tanh TruncateDiv=truncate_divide Xdivy
    Xlog1py Xlogy ZerosLike=zeros_like Zeta
""")

ALIASES = TENSORFLOW_KERNELS | _pairs("""
    absolute=abs amax=max amin=min bessel_i0=i0 bessel_i0e=i0e bessel_i1=i1 bessel_i1e=i1e
    bitwise_invert=invert bitwise_not=invert clamp=clip clip_by_value=clip concat=concatenate
    convert=astype convert_element_type=astype degrees=rad2deg dot=matmul exponential=exp fix=trunc
    igamma=gammainc igammac=gammaincc log_sigmoid=log_expit logistic=expit mod=remainder
    negate=negative pack=stack population_count=bitwise_count psi=digamma radians=deg2rad RealDiv=divide
    reduce_all=all reduce_any=any reduce_logsumexp=logsumexp reduce_max=max reduce_mean=mean reduce_min=min
    reduce_prod=prod reduce_sum=sum reduce_variance=var rem=fmod reverse=flip select=where
    shift_left=left_shift swish=silu true_divide=divide TruncateMod=fmod unpack=unstack
    AvgPool=avg_pool BatchMatMulV2=matmul batch_norm_training=batch_norm bitcast_convert=bitcast
    broadcast_in_dim=broadcast_to case=switch clz=count_leading_zeros Conv2D=conv Conv3D=conv convolution=conv
    Conv2DBackpropInput=conv_transpose CumulativeLogsumexp=cumlogsumexp DepthwiseConv2dNative=depthwise_conv
    FakeQuantWithMinMaxArgs=fake_quant FusedBatchNormV3=batch_norm GatherNd=gather GatherV2=take if=cond
    LogMatrixDeterminant=slogdet MatrixBandPart=tril MatrixDeterminant=det MatrixInverse=inv MatrixSolve=solve
    MatrixTriangularSolve=triangular_solve MirrorPad=pad reduce_std=std ResizeBilinear=resize
    select_and_scatter=max_pool SelfAdjointEigV2=eigh SparseSoftmaxCrossEntropyWithLogits=cross_entropy
    StridedSlice=slice TensorScatterAdd=scatter_add TensorScatterMax=scatter_max TensorScatterMin=scatter_min
    TensorScatterUpdate=scatter TopKV2=top_k UnsortedSegmentMax=segment_max UnsortedSegmentSum=segment_sum
    while=while_loop
""")
