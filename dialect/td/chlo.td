// CHLO: implicit broadcasts and special functions, all of which decompose into StableHLO.

let syntax = arrow_syntax in {
  class ChloUnary<list<Class> accepted, string doc> : Unary<accepted, doc>;
  class ChloBinary<list<Class> accepted, string doc> : Binary<accepted, doc>;
  class ChloPredicate<string doc> : Projection<[float], [boolean], doc>;
}

class Broadcasting<list<Class> accepted, string name, list<Class> produced = accepted>
    : Op<"`" # name # "` of operands that are first broadcast to one shape.",
         (ins Of<accepted>:$lhs, Of<accepted>:$rhs, Optional<integers>:$broadcast_dimensions),
         (outs Of<produced>:$result)>,
      Traits<[broadcasting]>, Syntax<signature_syntax>;

let dialects = [chlo] in {
  def ChloBroadcastAdd : Broadcasting<element # [per_axis], "add">;
  def ChloBroadcastAnd : Broadcasting<[boolean] # integer, "and">;
  def ChloBroadcastAtan2 : Broadcasting<element, "atan2">;
  def ChloBroadcastComplex : Broadcasting<[float], "complex", [complex]>;
  def ChloBroadcastDivide : Broadcasting<element, "divide">;
  def ChloBroadcastMaximum : Broadcasting<element, "maximum">;
  def ChloBroadcastMinimum : Broadcasting<element, "minimum">;
  def ChloBroadcastMultiply : Broadcasting<element, "multiply">;
  def ChloBroadcastNextAfter : Broadcasting<element, "next_after">;
  def ChloBroadcastOr : Broadcasting<[boolean] # integer, "or">;
  def ChloBroadcastPolygamma : Broadcasting<element, "polygamma">;
  def ChloBroadcastPower : Broadcasting<element, "power">;
  def ChloBroadcastRemainder : Broadcasting<element, "remainder">;
  def ChloBroadcastShiftLeft : Broadcasting<element, "shift_left">;
  def ChloBroadcastShiftRightArithmetic : Broadcasting<element, "shift_right_arithmetic">;
  def ChloBroadcastShiftRightLogical : Broadcasting<element, "shift_right_logical">;
  def ChloBroadcastSubtract : Broadcasting<element, "subtract">;
  def ChloBroadcastXor : Broadcasting<[boolean] # integer, "xor">;
  def ChloBroadcastZeta : Broadcasting<[float], "zeta">;

  def ChloBroadcastCompare : Broadcasting<element, "compare", [boolean]> {
    let arguments = (ins tensor:$lhs, tensor:$rhs, Optional<integers>:$broadcast_dimensions,
                         ComparisonDirection:$comparison_direction, Optional<ComparisonType>:$compare_type);
  }

  def ChloBroadcastSelect : Broadcasting<element, "select"> {
    let arguments = (ins bool_tensor:$pred, tensor:$on_true, tensor:$on_false);
  }

  def ChloAcos : ChloUnary<[float, complex], "The inverse cosine.">;
  def ChloAcosh : ChloUnary<[float, complex], "The inverse hyperbolic cosine.">;
  def ChloAsin : ChloUnary<[float, complex], "The inverse sine.">;
  let mnemonic = "_asin_acos_kernel" in
  def ChloAsinAcosKernel : ChloUnary<[complex], "The part that the complex inverse sine and cosine share.">;
  def ChloAsinh : ChloUnary<[float, complex], "The inverse hyperbolic sine.">;
  def ChloAtan : ChloUnary<[float, complex], "The inverse tangent.">;
  def ChloAtanh : ChloUnary<[float, complex], "The inverse hyperbolic tangent.">;
  def ChloBesselI1e : ChloUnary<[float, complex], "The modified Bessel function I1, scaled by exp(-abs(x)).">;
  def ChloConj : ChloUnary<[float, complex], "The complex conjugate.">;
  def ChloCosh : ChloUnary<[float, complex], "The hyperbolic cosine.">;
  def ChloDigamma : ChloUnary<[float], "The derivative of the logarithm of the gamma function.">;
  def ChloErf : ChloUnary<[float], "The error function.">;
  def ChloErfInv : ChloUnary<[float], "The inverse of the error function.">;
  def ChloErfc : ChloUnary<[float], "1 - erf(x), accurate for large x.">;
  def ChloLgamma : ChloUnary<[float], "The logarithm of the magnitude of the gamma function.">;
  def ChloSinh : ChloUnary<[float, complex], "The hyperbolic sine.">;
  def ChloSquare : ChloUnary<integer # [float, complex], "The operand times itself.">;
  def ChloTan : ChloUnary<[float, complex], "The tangent.">;

  def ChloIsInf : ChloPredicate<"Whether the operand is infinite.">;
  def ChloIsNegInf : ChloPredicate<"Whether the operand is negative infinity.">;
  def ChloIsPosInf : ChloPredicate<"Whether the operand is positive infinity.">;

  def ChloMulhi : ChloBinary<integer, "The upper half of the double-width product.">;
  def ChloNextAfter : ChloBinary<[float], "The float next to lhs in the direction of rhs.">;
  def ChloPolygamma : ChloBinary<[float], "The derivative of order lhs of the digamma function, at rhs.">;
  def ChloZeta : ChloBinary<[float], "The Hurwitz zeta function: the sum of (rhs + k) to the power -lhs.">;

  def ChloConstant : Op<"A tensor given by an attribute.", (ins elements:$value), (outs Static<tensor>:$result)>,
      Traits<[constant_like]>, Syntax<"@constant">;

  def ChloConstantLike : Op<"One value repeated in the shape of the operand.",
      (ins tensor:$operand, any_attribute:$value)>;

  def ChloTopK : Op<"The k largest elements along the last dimension, and their indices.",
      (ins tensor:$operand, i64:$k), (outs tensor:$values, tensor:$indices)>,
      Traits<[named_results]>, Syntax<"(@operands, k = $k)@attributes : @arrow">;

  def ChloRaggedDot : RaggedDotOp<ChloRaggedDotDimensionNumbers>;
  def ChloScan : ScanOp;
}
