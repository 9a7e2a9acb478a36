// Ops that compute each result element from the operands' elements at the same index.

def Constant : Op<"A tensor given by an attribute.", (ins elements:$value), (outs Static<any_tensor>:$result)>,
    Traits<[constant_like]>, Syntax<"@constant">;

class Unary<list<Class> accepted, string doc>
    : Op<doc, (ins Of<accepted>:$operand), (outs Of<accepted>:$result)>,
      Traits<[elementwise, same_type]>, Syntax<same_type_syntax>;

class Approximated<string doc> : Unary<inexact, doc> {
  let arguments = (ins inexact_tensor:$operand, Default<ResultAccuracy>:$result_accuracy);
}

// A unary op that may change the element type.
class Projection<list<Class> from, list<Class> to, string doc>
    : Op<doc, (ins Of<from>:$operand), (outs Of<to>:$result)>, Traits<[elementwise]>, Syntax<same_type_syntax>;

class Binary<list<Class> accepted, string doc, list<Trait> more = []>
    : Op<doc, (ins Of<accepted>:$lhs, Of<accepted>:$rhs), (outs Of<accepted>:$result)>,
      Traits<[elementwise, same_type] # more>, Syntax<same_type_syntax>;

def Abs : Projection<[signed] # inexact, [signed, float, quantized], "The absolute value, or the modulus.">;
def Cbrt : Approximated<"The cube root.">;
def Ceil : Unary<[float, quantized], "The nearest integer at or above the operand.">;
def Convert : Projection<element, element, "The same values in another element type.">, ElementDeclared;
def Cosine : Approximated<"The cosine.">;
def CountLeadingZeros : Unary<integer, "The number of zero bits above the highest one bit.">;
def Exponential : Approximated<"e to the power of the operand.">;
def ExponentialMinusOne : Approximated<"exp(x) - 1, accurate near zero.">;
def Floor : Unary<[float, quantized], "The nearest integer at or below the operand.">;
def Imag : Projection<[float, complex], [float], "The imaginary part, which is zero for a real operand.">;
let syntax = signature_syntax in
def IsFinite : Projection<[float, quantized], [boolean], "Whether the operand is neither infinite nor NaN.">;
def Log : Approximated<"The natural logarithm.">;
def LogPlusOne : Approximated<"log(1 + x), accurate near zero.">;
def Logistic : Approximated<"1 / (1 + exp(-x)).">;
def Negate : Unary<numeric, "The negation.">;
def Not : Unary<[boolean] # integer, "Every bit inverted.">;
def Popcnt : Unary<integer, "The number of one bits.">;
def Real : Projection<[float, complex], [float], "The real part.">;
def RoundNearestAfz : Unary<[float, quantized], "The nearest integer, with ties away from zero.">;
def RoundNearestEven : Unary<[float, quantized], "The nearest integer, with ties to even.">;
def Rsqrt : Approximated<"The reciprocal of the square root.">;
def Sign : Unary<[signed] # inexact, "The operand divided by its magnitude. Zeros and NaN are kept.">;
def Sine : Approximated<"The sine.">;
def Sqrt : Approximated<"The square root.">;
def Tan : Approximated<"The tangent.">;
def Tanh : Approximated<"The hyperbolic tangent.">;

def Add : Binary<element # [per_axis], "The sum. For booleans, or.", [commutative]>;
def And : Binary<[boolean] # integer, "Bitwise and.", [commutative]>;
def Atan2 : Binary<inexact, "The angle of the point (rhs, lhs).">;
def Divide : Binary<numeric, "The quotient. Integers round toward zero.">;
def Maximum : Binary<element, "The larger operand, or NaN if either is.", [commutative]>;
def Minimum : Binary<element, "The smaller operand, or NaN if either is.", [commutative]>;
def Multiply : Binary<element, "The product. For booleans, and.", [commutative]>;
def Or : Binary<[boolean] # integer, "Bitwise or.", [commutative]>;
def Power : Binary<numeric, "lhs to the power of rhs.">;
def Remainder : Binary<numeric, "The remainder, with the sign of lhs.">;
def ShiftLeft : Binary<integer, "lhs shifted left by rhs bits.">;
def ShiftRightArithmetic : Binary<integer, "lhs shifted right by rhs bits, repeating the top bit.">;
def ShiftRightLogical : Binary<integer, "lhs shifted right by rhs bits, filling with zeros.">;
def Subtract : Binary<numeric, "The difference.">;
def Xor : Binary<[boolean] # integer, "Bitwise exclusive or.", [commutative]>;

def Complex : Op<"A complex number from its real and imaginary parts.",
    (ins Of<[float]>:$lhs, Of<[float]>:$rhs), (outs Of<[complex]>:$result)>,
    Traits<[elementwise]>, Syntax<" @operands@attributes : @complex_type">;

def Compare : Op<"Whether a relation holds between the operands.",
    (ins tensor:$lhs, tensor:$rhs, ComparisonDirection:$comparison_direction, Optional<ComparisonType>:$compare_type),
    (outs bool_tensor:$result)>,
    Traits<[elementwise]>, Syntax<" $comparison_direction, @operands<?, $compare_type?>@attributes : @signature">;

def Select : Op<"on_true where pred holds, and on_false elsewhere. pred may be a scalar.",
    (ins bool_tensor:$pred, tensor:$on_true, tensor:$on_false)>,
    Traits<[elementwise]>, Syntax<" @operands@attributes : @select_type">;

def Clamp : Op<"The operand limited to a range. Either limit may be a scalar.",
    (ins tensor:$min, tensor:$operand, tensor:$max)>, Traits<[elementwise]>, Syntax<same_type_syntax>;

def ReducePrecision : Op<"The operand rounded to a narrower float format, in its own type.",
    (ins real_tensor:$operand, AtLeast<1, i32>:$exponent_bits, AtLeast<0, i32>:$mantissa_bits),
    (outs real_tensor:$result)>,
    Traits<[elementwise, same_type]>, Syntax<" @operands, format = @float_format@attributes : @same_type">;

def BitcastConvert : Op<"The same bits read as another element type.",
    (ins any_tensor:$operand), (outs any_tensor:$result)>, Declared, Syntax<signature_syntax>;

def Map : Op<"A scalar function applied at every index.",
    (ins Variadic<tensor>:$inputs, integers:$dimensions, Scalars<"inputs">:$computation)>;

let dialects = [mhlo] in {
  def Acos : Unary<[float, complex], "The inverse cosine.">;
  def Acosh : Unary<[float, complex], "The inverse hyperbolic cosine.">;
  def Asin : Unary<[float, complex], "The inverse sine.">;
  def Asinh : Unary<[float, complex], "The inverse hyperbolic sine.">;
  def Atanh : Unary<[float, complex], "The inverse hyperbolic tangent.">;
  def Cosh : Unary<[float, complex], "The hyperbolic cosine.">;
  def Sinh : Unary<[float, complex], "The hyperbolic sine.">;
  def Erf : Unary<[float], "The error function.">;
  def Mulhi : Binary<integer, "The upper half of the double-width product.", [commutative]>;

  def Copy : Op<"The operand, in a buffer of its own.",
      (ins any_value:$operand, Optional<i32>:$cross_program_prefetch_index), (outs any_value:$result)>,
      Traits<[same_type]>, Syntax<same_type_syntax>;

  def StochasticConvert : Op<"A conversion that rounds away from zero with a probability equal to the fraction.",
      (ins Of<[float]>:$operand, Of<[unsigned]>:$random)>, Traits<[elementwise]>, ElementDeclared;
}
