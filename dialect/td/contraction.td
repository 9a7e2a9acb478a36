// Sums of products.

defvar precisions = Optional<ListOf<Precision>>;

def Dot : Op<"The product of two vectors or matrices.",
    (ins tensor:$lhs, any_tensor:$rhs, precisions:$precision_config), (outs any_tensor:$result)>,
    ShapeInferred, StablehloSyntax<" @operands<?, precision = $precision_config?>@attributes : @signature">;

def DotGeneral : Op<"A batched product that contracts any dimensions.",
    (ins tensor:$lhs, any_tensor:$rhs, DotDimensionNumbers:$dot_dimension_numbers, precisions:$precision_config,
         Optional<DotAlgorithm>:$algorithm),
    (outs any_tensor:$result)>,
    ShapeInferred,
    StablehloSyntax<" @operands, @dot_dimensions<?, precision = $precision_config?><?, algorithm = $algorithm?>"
                    # "@attributes : @signature">;

class ConvolutionAttributes<Attr padding> { dag all = (ins
    Optional<integers>:$window_strides, Optional<padding>:$padding, Optional<integers>:$lhs_dilation,
    Optional<integers>:$rhs_dilation, Optional<booleans>:$window_reversal, ConvDimensionNumbers:$dimension_numbers,
    AtLeast<1, i64>:$feature_group_count, AtLeast<1, i64>:$batch_group_count, precisions:$precision_config);
}

def Convolution : Op<"Dot products between a kernel and each position of a sliding window.",
    !con((ins tensor:$lhs, any_tensor:$rhs), ConvolutionAttributes<pairs>.all), (outs any_tensor:$result)>,
    ShapeInferred, Syntax<"(@operands) dim_numbers = @conv_dimensions, window = {@window}@attributes : @signature">;

// Only MHLO has the `padding` attribute beside the operand.
def DynamicConv : Op<"A convolution whose padding is given at run time.",
    !con((ins tensor:$lhs, any_tensor:$rhs, integer_tensor:$dynamic_padding),
         ConvolutionAttributes<DiscardableIn<[stablehlo], pairs>>.all),
    (outs any_tensor:$result)>, Declared;

def Einsum : Op<"A contraction of two tensors, written as an equation over index letters.",
    (ins tensor:$lhs, tensor:$rhs, text:$einsum_config)>,
    Declared, StablehloSyntax<" @operands, config = $einsum_config@attributes : @signature">;

def UnaryEinsum : Op<"A sum, diagonal or transpose of one tensor, written as an equation over index letters.",
    (ins tensor:$operand, text:$einsum_config)>,
    Declared, StablehloSyntax<" @operands, config = $einsum_config@attributes : @signature">;

class RaggedDotOp<Attr numbers> : Op<"A dot product in which one dimension is cut into groups of run-time sizes.",
    (ins tensor:$lhs, tensor:$rhs, integer_tensor:$group_sizes, numbers:$ragged_dot_dimension_numbers,
         precisions:$precision_config)>, ShapeInferred;

def RaggedDot : RaggedDotOp<RaggedDotDimensionNumbers>, Only<mhlo>;
