//! The area under the ROC curve, which scores an explanation against a ground truth.

use crate::Error;
use crate::ieee::{add, is_finite, less};
use crate::sort::sort_by_key;

/// The chance that a marked node scores higher than an unmarked one, with ties counting half.
///
/// It is `None` when all nodes or none are marked. `scratch` needs a word for each node.
///
/// ```
/// use graphcam_runtime::auroc;
///
/// let scratch = &mut [0; 3];
/// assert_eq!(auroc(&[0.5, 0.9, 0.5], &[false, true, true], scratch), Ok(Some(0.75)));
/// assert_eq!(auroc(&[0.5, 0.9, 0.5], &[true, true, true], scratch), Ok(None));
/// ```
///
/// # Errors
///
/// When `truth` has another length than `scores`, a score is not finite, or `scratch` is short.
pub fn auroc(scores: &[f32], truth: &[bool], scratch: &mut [u32]) -> Result<Option<f64>, Error> {
    if truth.len() != scores.len() {
        return Err(Error::WrongLabelCount { expected: scores.len(), found: truth.len() });
    }
    let short = Error::WorkspaceTooSmall { needed: 4 * scores.len(), given: 4 * scratch.len() };
    let marks = truth.iter().filter(|&&marked| marked).count();
    let ranks = scratch.get_mut(..scores.len()).and_then(|all| all.split_at_mut_checked(marks));
    let (marked, unmarked) = ranks.ok_or(short)?;
    let (mut next_marked, mut next_unmarked) = (marked.iter_mut(), unmarked.iter_mut());
    for (node, (&score, &is_marked)) in (0..).zip(scores.iter().zip(truth)) {
        if !is_finite(score) {
            return Err(Error::NonFiniteInput { node });
        }
        if let Some(slot) = if is_marked { next_marked.next() } else { next_unmarked.next() } {
            *slot = rank(score);
        }
    }
    if marked.is_empty() || unmarked.is_empty() {
        return Ok(None);
    }
    sort_by_key(marked, core::convert::identity);
    sort_by_key(unmarked, core::convert::identity);
    let half_wins: u64 = marked
        .iter()
        .map(|&rank| {
            let below = unmarked.partition_point(|&other| other < rank);
            let not_above = unmarked.partition_point(|&other| other <= rank);
            (below + not_above) as u64
        })
        .sum();
    Ok(Some(half_wins as f64 / (2.0 * marked.len() as f64 * unmarked.len() as f64)))
}

/// An integer that is ordered as `score` is, with both zeros equal.
fn rank(score: f32) -> u32 {
    let bits = add(score, 0.0).to_bits();
    if less(score, 0.0) { !bits } else { bits | 1 << 31 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(scores: &[f32], truth: &[u8]) -> Option<f64> {
        let truth: heapless::Vec<bool, 8> = truth.iter().map(|&mark| mark == 1).collect();
        auroc(scores, &truth, &mut [0; 8]).unwrap()
    }

    #[test]
    fn ties_count_half_wherever_they_stand() {
        assert_eq!(of(&[0.5, 0.9, 0.5], &[0, 1, 1]), Some(0.75));
        assert_eq!(of(&[0.5, 0.9, 0.5], &[1, 1, 0]), Some(0.75));
        assert_eq!(of(&[0.0, -0.0], &[1, 0]), Some(0.5));
    }

    #[test]
    fn is_undefined_without_both_kinds_of_node() {
        assert_eq!(of(&[1.0, 2.0], &[0, 0]), None);
        assert_eq!(of(&[1.0, 2.0], &[1, 1]), None);
        assert_eq!(of(&[], &[]), None);
    }

    #[test]
    fn ranks_raw_scores_of_any_size_and_sign() {
        assert_eq!(of(&[99.0, 99.1, 99.2, 99.3], &[0, 0, 1, 1]), Some(1.0));
        assert_eq!(of(&[-2.0, -1.0, 1.0, -3.0], &[1, 0, 1, 0]), Some(0.75));
    }

    #[test]
    fn refuses_bad_input() {
        let nan = auroc(&[0.0, f32::NAN], &[true, false], &mut [0; 2]);
        assert_eq!(nan, Err(Error::NonFiniteInput { node: 1 }));
        let short = auroc(&[0.0, 1.0], &[true, false], &mut [0]);
        assert_eq!(short, Err(Error::WorkspaceTooSmall { needed: 8, given: 4 }));
    }
}
