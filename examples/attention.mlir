// One head of attention: softmax(q k' / 4) v.
func.func @main(%q: tensor<8x16xf32>, %k: tensor<8x16xf32>, %v: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %quarter = stablehlo.constant dense<0.25> : tensor<8x8xf32>
  %products = stablehlo.dot_general %q, %k, contracting_dims = [1] x [1]
      : (tensor<8x16xf32>, tensor<8x16xf32>) -> tensor<8x8xf32>
  %scores = stablehlo.multiply %products, %quarter : tensor<8x8xf32>
  %powers = stablehlo.exponential %scores : tensor<8x8xf32>
  %totals = stablehlo.reduce(%powers init: %zero) applies stablehlo.add across dimensions = [1]
      : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %by_row = stablehlo.broadcast_in_dim %totals, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %weights = stablehlo.divide %powers, %by_row : tensor<8x8xf32>
  %result = stablehlo.dot_general %weights, %v, contracting_dims = [1] x [0]
      : (tensor<8x8xf32>, tensor<8x16xf32>) -> tensor<8x16xf32>
  return %result : tensor<8x16xf32>
}
