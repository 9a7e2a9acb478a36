//! Which arguments the results of an earlier run stand for.

use itertools::Itertools;

use crate::TensorSpec;
use crate::spec::words;

fn fits(result: &TensorSpec, input: &TensorSpec) -> bool {
    result.static_type().is_some_and(|ty| input.accepts(ty.element, &ty.shape))
}

/// Pairs the ports of results and inputs by the trees that they are members of, such as `result[0]['w']` and
/// `params['w']`. Two trees match if all their members do, in path and type.
pub fn by_tree(results: &[TensorSpec], inputs: &[&TensorSpec]) -> Vec<(usize, usize)> {
    let mut containers = inputs.chunk_by(|a, b| words(&a.name).first() == words(&b.name).first()).collect_vec();
    containers.retain(|members| words(&members[0].name).len() > 1);
    let (mut pairs, mut open) = (vec![], vec![(results, 1)]);
    while let Some((tree, depth)) = open.pop() {
        let is_member = |(result, input): (&TensorSpec, &&TensorSpec)| {
            words(&result.name).get(depth..) == words(&input.name).get(1..) && fits(result, input)
        };
        match containers
            .iter()
            .position(|members| members.len() == tree.len() && tree.iter().zip(*members).all(is_member))
        {
            Some(at) => {
                pairs.extend(tree.iter().zip(containers.remove(at)).map(|(result, input)| (result.port, input.port)))
            }
            None => {
                let branches = tree.chunk_by(|a, b| words(&a.name).get(depth) == words(&b.name).get(depth));
                open.extend(branches.rev().filter(|it| words(&it[0].name).len() > depth + 1).map(|it| (it, depth + 1)));
            }
        }
    }
    // A counter or a key beside the trees. A float could as well be a loss, and the input a learning rate.
    let loose =
        results.iter().filter(|it| !pairs.is_empty() && pairs.iter().all(|pair| pair.0 != it.port)).collect_vec();
    for result in
        loose.iter().filter(|it| it.element.is_integer() && loose.iter().filter(|other| fits(other, it)).count() == 1)
    {
        let takers = inputs.iter().filter(|input| fits(result, input) && pairs.iter().all(|pair| pair.1 != input.port));
        let is_small = result.static_type().is_some_and(|ty| ty.element_count() <= KEY_WORDS);
        pairs.extend(takers.exactly_one().ok().filter(|_| is_small).map(|input| (result.port, input.port)));
    }
    pairs
}

/// The most elements of a random key. Larger integers could be predictions, and the input labels.
const KEY_WORDS: usize = 4;

/// Pairs each result with the next input if it fits. Where some do not, a single float is taken for a loss, and left out.
pub fn in_order(results: &[TensorSpec], inputs: &[&TensorSpec]) -> Vec<(usize, usize)> {
    let all_fit =
        results.len() <= inputs.len() && results.iter().zip(inputs).all(|(result, input)| fits(result, input));
    let is_loss = |result: &TensorSpec| result.element.is_float() && result.shape.as_ref().is_some_and(Vec::is_empty);
    let mut inputs = inputs.iter().peekable();
    let pair = |result: &TensorSpec| Some((result.port, inputs.next_if(|input| fits(result, input))?.port));
    results.iter().filter(|result| all_fit || !is_loss(result)).filter_map(pair).collect()
}
