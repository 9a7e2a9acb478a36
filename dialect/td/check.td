// Ops with which test programs state their expectations, and drive the interpreter.

defvar tolerance = Default<f64, "1e-4">;

let dialects = [check], traits = [effects] in {
  def CheckExpectEq : Op<"Fails unless the operands are equal.", (ins any_tensor:$lhs, any_tensor:$rhs), (outs)>,
      Syntax<" @operands@attributes : @same_type">;

  def CheckExpectEqConst : Op<"Fails unless the operand equals a constant.",
      (ins any_tensor:$lhs, elements:$value), (outs)>, Syntax<" @operands, @expected@attributes">;

  def CheckExpectAlmostEq : Op<"Fails unless the operands are within a tolerance of each other.",
      (ins any_tensor:$lhs, any_tensor:$rhs, tolerance:$tolerance), (outs)>,
      Syntax<" @operands<?, tolerance = $tolerance?>@attributes : @same_type">;

  def CheckExpectAlmostEqConst : Op<"Fails unless the operand is within a tolerance of a constant.",
      (ins any_tensor:$lhs, elements:$value, tolerance:$tolerance), (outs)>,
      Syntax<" @operands, @expected<?, tolerance = $tolerance?>@attributes">;

  def CheckExpectClose : Op<"Fails unless the operands' distance in units of the last place is within a range.",
      (ins any_tensor:$actual, any_tensor:$expected, Default<ui64, "1">:$max_ulp_difference,
           Default<ui64>:$min_ulp_difference), (outs)>,
      Syntax<" @operands<?, max_ulp_difference = $max_ulp_difference?><?, min_ulp_difference = $min_ulp_difference?>"
             # "@attributes : @operand_types">;

  def CheckExpectSerializedEq : Op<"Fails unless the operand equals what a probe wrote to a file.",
      (ins any_tensor:$expected, text:$probe_id, Default<Attr<"U32", "u64">>:$iteration), (outs)>,
      Syntax<" @operands, probe_id = $probe_id<?, iter = $iteration?>@attributes : @operand_types">;
}

let dialects = [interpreter], traits = [effects] in {
  def InterpreterRunParallel : Op<"Runs a grid of functions as communicating processes: a row for each replica.",
      (ins Variadic<any_value>:$inputs, Default<ListOf<symbol>>:$infeed,
           Attr<"List(&AttrKind::List(&AttrKind::Symbol))", "Vec<Vec<&'c str>>", "&'a [Vec<&'a str>]">:$programs),
      (outs Variadic<any_value>:$results)>, Declared;

  def InterpreterPrint : Op<"Prints the operand.", (ins any_tensor:$operand), (outs)>,
      Syntax<" @operands@attributes : @operand_types">;

  def InterpreterProbe : Op<"The operand, marked for inspection under a name.",
      (ins any_tensor:$operand, text:$probe_id), (outs any_tensor:$result)>,
      Syntax<" @operands, probe_id = $probe_id@attributes : @same_type"> {
    let traits = [effects, same_type];
  }
}
