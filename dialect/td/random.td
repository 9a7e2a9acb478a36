// Random numbers.

defvar sample = Of<[boolean, signed, unsigned, float]>;

def Rng : Op<"Samples that are uniform in [a, b), or normal with mean a and deviation b.",
    (ins Rank<0, sample>:$a, Rank<0, sample>:$b, Static<shape_tensor>:$shape, RngDistribution:$rng_distribution),
    (outs sample:$result)>,
    Traits<[effects]>, StablehloSyntax<" @operands, distribution = $rng_distribution@attributes : @signature">;

def RngBitGenerator : Op<"Random bits from a state, and the next state.",
    (ins Of<integer # [float]>:$initial_state, RngAlgorithm:$rng_algorithm),
    (outs Of<integer # [float]>:$output_state, Static<Of<integer # [float]>>:$output)>,
    Declared, Traits<[named_results]>,
    StablehloSyntax<" @operands, algorithm = $rng_algorithm@attributes : @signature">;

let dialects = [mhlo], traits = [effects] in {
  def RngUniform : Op<"Samples that are uniform in [a, b): the form of `rng` in 2020.",
      (ins sample:$a, sample:$b, shape_tensor:$shape), (outs sample:$result)>, Declared;

  def RngNormal : Op<"Samples of a normal distribution: the form of `rng` in 2020.",
      (ins Of<[float]>:$mu, Of<[float]>:$sigma, shape_tensor:$shape), (outs Of<[float]>:$result)>, Declared;

  let mnemonic = "xla.rng_get_and_update_state" in
  def RngGetAndUpdateState : Op<"The global random state, which then advances by delta.",
      (ins i64:$delta), (outs Static<Rank<1, Of<[unsigned]>>>:$result)>, Syntax<"@attributes@state_type">;
}
