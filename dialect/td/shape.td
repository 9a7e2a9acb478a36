// Ops that move elements without reading them, and ops on shapes.

def Iota : Op<"The index along one dimension.", (ins axis:$iota_dimension), (outs Static<Of<numeric>>:$result)>,
    Declared, StablehloSyntax<" dim = $iota_dimension@attributes : @result_types">;

def DynamicIota : Op<"The index along one dimension, in a shape given at run time.",
    (ins Static<shape_tensor>:$output_shape, axis:$iota_dimension)>,
    Declared, StablehloSyntax<" @operands, dim = $iota_dimension@attributes : @signature">;

def Broadcast : Op<"The operand repeated along new leading dimensions.",
    (ins tensor:$operand, integers:$broadcast_sizes)>,
    StablehloSyntax<" @operands, sizes = $broadcast_sizes@attributes : @signature">;

def BroadcastInDim : Op<"The operand repeated to fill a larger shape.",
    (ins any_tensor:$operand, integers:$broadcast_dimensions), (outs Bounded<any_tensor>:$result)>,
    Declared, StablehloSyntax<" @operands, dims = $broadcast_dimensions@attributes : @signature">;

def DynamicBroadcastInDim : Op<"The operand repeated to fill a shape given at run time.",
    (ins any_tensor:$operand, Static<shape_tensor>:$output_dimensions, integers:$broadcast_dimensions,
         Optional<integers>:$known_expanding_dimensions, Optional<integers>:$known_nonexpanding_dimensions),
    (outs any_tensor:$result)>,
    Declared, StablehloSyntax<" @operands, dims = $broadcast_dimensions@attributes : @signature">;

def Reshape : Op<"The same elements, in row-major order, in another shape.",
    (ins any_tensor:$operand), (outs Bounded<any_tensor>:$result)>, Declared, Syntax<signature_syntax>;

def DynamicReshape : Op<"The same elements in a shape given at run time.",
    (ins any_tensor:$operand, Static<shape_tensor>:$output_shape), (outs any_tensor:$result)>,
    Declared, Syntax<signature_syntax>;

def Transpose : Op<"The operand with its dimensions permuted.",
    (ins any_tensor:$operand, integers:$permutation), (outs any_tensor:$result)>,
    StablehloSyntax<" @operands, dims = $permutation@attributes : @signature">;

def Reverse : Op<"The operand mirrored along some dimensions.", (ins tensor:$operand, integers:$dimensions)>,
    StablehloSyntax<" @operands, dims = $dimensions@attributes : @same_type">;

def Concatenate : Op<"The inputs joined along one dimension.", (ins Variadic<tensor>:$inputs, axis:$dimension)>,
    StablehloSyntax<" @operands, dim = $dimension@attributes : @signature">;

def Slice : Op<"A strided box of the operand.",
    (ins tensor:$operand, integers:$start_indices, integers:$limit_indices, integers:$strides)>,
    StablehloSyntax<" @operands @ranges@attributes : @signature">;

def Pad : Op<"The operand with a value around and between its elements. Negative padding crops.",
    (ins tensor:$operand, Rank<0, tensor>:$padding_value,
         integers:$edge_padding_low, integers:$edge_padding_high, integers:$interior_padding)>,
    StablehloSyntax<" @operands, low = $edge_padding_low, high = $edge_padding_high, interior = $interior_padding"
                    # "@attributes : @signature">;

def DynamicPad : Op<"A pad whose amounts are given at run time.",
    (ins tensor:$operand, Rank<0, tensor>:$padding_value, Static<shape_tensor>:$edge_padding_low,
         Static<shape_tensor>:$edge_padding_high, Static<shape_tensor>:$interior_padding)>,
    Declared, Syntax<signature_syntax>;

def GetDimensionSize : Op<"The size of one dimension.",
    (ins any_tensor:$operand, axis:$dimension), (outs Of<[signed]>:$result)>,
    StablehloSyntax<" @operands, dim = $dimension@attributes : @signature">;

def SetDimensionSize : Op<"The operand with the run-time size of a bounded dimension set.",
    (ins tensor:$operand, Of<[signed]>:$size, axis:$dimension)>,
    StablehloSyntax<" @operands, dim = $dimension@attributes : @signature">;

let dialects = [mhlo] in {
  def Bitcast : Op<"The same buffer read with another shape and layout.", (ins tensor:$operand)>,
      Declared, Syntax<signature_syntax>;

  def MinimumBroadcastShapes : Op<"Shapes of the lowest rank that broadcast as the given ones do.",
      (ins Variadic<Rank<1, Of<[index]>>>:$shapes), (outs Variadic<Rank<1, Of<[index]>>>:$results)>,
      Declared, Syntax<" @operands@attributes : @operand_types -> @result_types">;
}
