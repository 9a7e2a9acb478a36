//! Simplification rules, shared by StableHLO and MHLO. Ops on constants alone are left to [`crate::fold`].
//!
//! Three invariants make the rules converge in linear time. A rule that gives up has built nothing. A rule looks at a
//! bounded neighbourhood of its op. And each rewrite removes an op, an operand or a result, shortens a chain, or moves
//! one way between two spellings.

mod arithmetic;
mod comparison;
mod contraction;
mod control_flow;
mod dynamic;
mod elementwise;
mod indexing;
mod layout;
mod reduction;
mod shape;
mod site;
mod splat;
mod unused;

use hlo_bridge::pass::{Pass, apply_greedily};
use hlo_bridge::{Op, Reported, Rewriter};
use hlo_dialect::View;
use site::Site;

use crate::fold::{self, Budget};

/// The passes that run these rules without MLIR's `--canonicalize`.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "stablehlo-aggressive-simplification",
        summary: "Apply the exact simplification rules, without folding constants",
        dialects: &["stablehlo"],
        options: &[],
        run: |module, _| simplify(module, Settings { fold: false, fast_math: false }),
    },
    Pass {
        name: "stablehlo-target-independent-optimization",
        summary: "Apply the exact simplification rules, and fold constants",
        dialects: &["stablehlo"],
        options: &[
            "fold-op-element-limit",
            "fold-op-step-limit",
            "optimize-float",
            "assume-no-undeclared-side-effects",
        ],
        run: |module, options| {
            let settings = Settings { fold: true, fast_math: false };
            fold::with_budget(module, Budget::from_options(module, options)?, || simplify(module, settings))
        },
    },
    Pass {
        name: "fast-math",
        summary: "Simplify, also with rules that may change rounding, signed zeros, infinities and NaN",
        dialects: &["stablehlo"],
        options: &[],
        run: |module, _| simplify(module, Settings { fold: true, fast_math: true }),
    },
];

/// What [`simplify`] may do beyond the exact rules.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Evaluate ops on constants.
    pub fold: bool,
    /// Treat floats as real numbers.
    pub fast_math: bool,
}

/// One sweep reaches the fixpoint of nearly every program. A program that needs more than this is still correct.
const SWEEPS: u32 = 10;

pub(crate) use unused::is_outside;

/// Applies the rules to every op in `module` until none applies.
pub fn simplify(module: Op<'_>, settings: Settings) -> Result<(), Reported> {
    apply_greedily(module, settings.fold, SWEEPS, |op, rewriter| {
        settings.fold && fold::fold_chain(op, rewriter) || apply(op, rewriter, settings.fast_math)
    });
    Ok(())
}

/// Applies one exact rule to `op`, and tells whether any applied. This is the dialects' canonicalisation hook.
pub fn canonicalize<'c>(op: Op<'c>, rewriter: &Rewriter<'c>) -> bool {
    fold::fold_chain(op, rewriter) || apply(op, rewriter, false)
}

/// Replaces a dynamic op by its static form if its shape is known, and tells whether it did.
pub fn make_static<'c>(op: Op<'c>, rewriter: &Rewriter<'c>) -> bool {
    View::of(op).is_some_and(|view| apply_static(view, &Site::new(op, rewriter, false)))
}

/// Tries rules in order until one applies.
macro_rules! first {
    ($op:expr, $site:expr, $($rule:path),+) => { $($site.finish($rule($op, $site)))||+ };
}

fn apply<'c>(op: Op<'c>, rewriter: &Rewriter<'c>, fast_math: bool) -> bool {
    match View::of(op) {
        None | Some(View::Constant(_) | View::Return(_)) => false,
        Some(view) => {
            let site = &Site::new(op, rewriter, fast_math);
            first!(op, site, shape::empty_results)
                || apply_elementwise(view, site)
                || apply_static(view, site)
                || apply_shape(view, site)
                || apply_structured(view, site)
        }
    }
}

fn apply_elementwise<'c>(view: View<'c>, site: &Site<'c>) -> bool {
    use arithmetic::*;
    use comparison::*;
    use elementwise::*;
    let binary = || {
        let (op, is_constant) = (site.op, |at| splat::may_be_constant(site.op.operand(at)));
        is_constant(0) && first!(op, site, constant_to_right)
            || is_constant(1) && first!(op, site, neutral_operand, absorbing_operand, gather_constants)
            || first!(op, site, equal_operands)
    };
    match view {
        View::Add(op) => binary() || first!(op, site, add_negation, add_back),
        View::Subtract(op) => binary() || first!(op, site, subtract_negation, subtract_from_zero, subtract_back),
        View::Divide(op) => binary() || first!(op, site, divide_by_constant, divide_by_root),
        View::Remainder(op) => first!(op, site, remainder_by_one),
        View::Power(op) => binary() || first!(op, site, constant_exponent),
        View::Xor(op) => binary() || first!(op, site, xor_with_ones),
        View::Multiply(_) | View::And(_) | View::Or(_) | View::Maximum(_) | View::Minimum(_) => binary(),
        View::ShiftLeft(_) | View::ShiftRightArithmetic(_) | View::ShiftRightLogical(_) => binary(),
        View::Negate(_) => first!(site.op, site, involution),
        View::Not(op) => first!(site.op, site, involution) || first!(op, site, invert_comparison),
        View::Abs(op) => first!(op, site, abs_ignores_sign),
        View::Floor(_) | View::Ceil(_) | View::RoundNearestAfz(_) | View::RoundNearestEven(_) => {
            first!(site.op, site, already_rounded)
        }
        View::Log(op) => first!(op, site, log_of_exponential),
        View::Real(op) => first!(op, site, real_part),
        View::Imag(op) => first!(op, site, imaginary_part),
        View::Complex(op) => first!(op, site, rejoin_parts),
        View::Convert(op) => first!(op, site, identity_convert, merge_converts),
        View::BitcastConvert(op) => first!(op, site, identity_bitcast_convert, merge_bitcast_converts),
        View::Bitcast(op) => first!(op, site, identity_bitcast),
        View::ReducePrecision(op) => first!(op, site, full_precision),
        View::Copy(op) => first!(op, site, drop_copy),
        View::Map(op) => first!(op, site, projecting_map),
        View::ChloConstantLike(op) => first!(op, site, static_constant_like),
        View::Compare(op) => first!(op, site, compare_with_itself, mirror_comparison, compare_ranges, compare_boolean),
        View::Select(op) => {
            first!(op, site, decided_select, select_booleans, select_on_negation, select_extremum)
        }
        _ => false,
    }
}

fn apply_static<'c>(view: View<'c>, site: &Site<'c>) -> bool {
    use dynamic::*;
    match view {
        View::DynamicBroadcastInDim(op) => first!(op, site, static_broadcast),
        View::DynamicReshape(op) => first!(op, site, static_reshape),
        View::DynamicIota(op) => first!(op, site, static_iota),
        View::DynamicPad(op) => first!(op, site, static_pad),
        View::DynamicGather(op) => first!(op, site, static_gather),
        View::DynamicConv(op) => first!(op, site, static_convolution),
        View::RealDynamicSlice(op) => first!(op, site, static_slice),
        _ => false,
    }
}

fn apply_shape<'c>(view: View<'c>, site: &Site<'c>) -> bool {
    use dynamic::*;
    use indexing::*;
    use layout::*;
    use shape::*;
    let placed = |it: &Placement<'c>| first!(it, site, identity_placement, merge_placements, place_iota);
    match view {
        View::Broadcast(_) => Placement::of(site.op).is_some_and(|it| placed(&it)),
        View::Transpose(op) => Placement::of(site.op).is_some_and(|it| {
            placed(&it) || first!(op, site, contraction::swap_dot_operands) || first!(&it, site, transpose_units)
        }),
        View::BroadcastInDim(op) => {
            Placement::of(site.op).is_some_and(|it| placed(&it)) || first!(op, site, broadcast_permutes)
        }
        View::Reshape(op) => first!(op, site, identity_reshape, merge_reshapes, reshape_broadcast),
        View::Reverse(op) => first!(op, site, reverse_units, merge_reverses),
        View::Iota(op) => first!(op, site, unit_iota),
        View::Slice(op) => {
            first!(op, site, identity_slice, merge_slices, slice_concatenation, slice_pad, slice_broadcast)
        }
        View::Pad(op) => first!(op, site, identity_pad, pad_empty, cropping_pad, merge_pads),
        View::Concatenate(op) => first!(op, site, single_input, drop_empty_inputs, flatten_inputs, join_slices),
        View::GetDimensionSize(op) => first!(op, site, static_dimension_size),
        View::SetDimensionSize(op) => first!(op, site, unchanged_dimension_size),
        View::DynamicBroadcastInDim(op) => first!(op, site, identity_dynamic_broadcast, merge_dynamic_broadcasts),
        View::DynamicReshape(op) => {
            first!(op, site, identity_dynamic_reshape, merge_dynamic_reshapes, shape_of_dynamic_reshape)
        }
        View::DynamicSlice(op) => first!(site.op, site, index_splat) || first!(op, site, known_start, read_update),
        View::DynamicUpdateSlice(op) => first!(op, site, empty_update, full_update, write_back),
        View::Gather(op) => first!(site.op, site, index_splat) || first!(op, site, gather_one_slice),
        View::Scatter(op) => first!(op, site, scatter_nothing, scatter_everything),
        _ => false,
    }
}

fn apply_structured<'c>(view: View<'c>, site: &Site<'c>) -> bool {
    use contraction::*;
    use control_flow::*;
    use reduction::*;
    match view {
        View::Reduce(op) => {
            first!(op, site, reduce_nothing, reduce_to_outer_values, reduce_one_element, unused_reduce_results)
        }
        View::ReduceWindow(op) => first!(op, site, unit_window, unused_window_results),
        View::Sort(op) => first!(op, site, sort_one_element, positive_sort_dimension, unused_sort_results),
        View::DotGeneral(op) => first!(op, site, empty_contraction, absorb_transposes),
        View::UnaryEinsum(op) => first!(op, site, binary_einsum),
        View::Tuple(op) => first!(op, site, repack_tuple),
        View::GetTupleElement(op) => first!(op, site, unpack_tuple),
        View::AfterAll(op) => first!(op, site, single_token),
        View::If(_) | View::Case(_) => first!(site.op, site, constant_branch, common_results, unused_branch_results),
        View::While(op) => first!(op, site, loop_never_runs, invariant_loop_values, unused_loop_values),
        _ => false,
    }
}
