// Conversions between floats and quantized integers.

def UniformQuantize : Projection<[float, quantized, per_axis], [quantized, per_axis],
    "The nearest values of a quantized type.">, ElementDeclared;

def UniformDequantize : Projection<[quantized, per_axis], [float], "The floats that quantized values stand for.">;

def Dequantize : Op<"Unpacks 8-bit or 16-bit integers from 32-bit words, and maps them to a range of bf16.",
    (ins Of<[signed]>:$input, f32:$min_range, f32:$max_range, DequantizeMode:$mode, bool:$transpose_output,
         Default<bool>:$is_16bits),
    (outs Of<[float]>:$result)>, Only<mhlo>;
