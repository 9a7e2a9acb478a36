// Factorisations, solves and transforms.

def Cholesky : Op<"The triangular factor of each positive-definite matrix in a batch.",
    (ins inexact_tensor:$a, Default<bool>:$lower), (outs inexact_tensor:$result)>,
    StablehloSyntax<" @operands<?, lower = $lower?>@attributes : @same_type">;

def TriangularSolve : Op<"The solution of each triangular system in a batch.",
    (ins inexact_tensor:$a, inexact_tensor:$b, bool:$left_side, bool:$lower, bool:$unit_diagonal,
         TransposeMode:$transpose_a),
    (outs inexact_tensor:$result)>;

def Fft : Op<"The Fourier transform, or its inverse, over the last dimensions.",
    (ins Of<[float, complex]>:$operand, FftType:$fft_type, integers:$fft_length), (outs Of<[float, complex]>:$result)>,
    StablehloSyntax<" @operands, type = $fft_type, length = $fft_length@attributes : @signature">;
