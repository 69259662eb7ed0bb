//! Attribution, as Sanchez-Lengeling et al. measure it on molecules.
//!
//! Where a molecule has a group twice, a model may rightly point at either or at both. So a *valid
//! mask* joins one or more matches of each pattern, and a molecule scores the best AUROC over those.

use std::collections::BTreeSet;

use crate::data::Graph;

/// There are 2ⁿ ways to join n matches. Past so many masks only the best are kept, so that the result
/// is a lower bound.
const MOST_MASKS: usize = 1 << 14;

/// `None` unless each pattern matches, and some valid mask leaves an atom out.
pub(super) fn best_auroc(graph: &Graph, scores: &[f32]) -> Option<f64> {
    let patterns = &graph.written.as_ref()?.matches;
    let mut scratch = vec![0; scores.len()];
    let mut auroc = |mask: &Vec<bool>| {
        graphcam_runtime::auroc(scores, mask, &mut scratch).expect("a finite score for each atom")
    };
    let mut masks = BTreeSet::from([vec![false; scores.len()]]);
    for matches in patterns {
        let mut joined = BTreeSet::new();
        for atoms in matches {
            let with = |mask: &Vec<bool>| {
                let mut mask = mask.clone();
                atoms.iter().for_each(|&atom| mask[atom as usize] = true);
                mask
            };
            joined.extend(Vec::from_iter(masks.iter().chain(&joined).map(with)));
            if joined.len() > MOST_MASKS {
                let mut all = Vec::from_iter(joined.into_iter().map(|mask| (auroc(&mask), mask)));
                all.sort_by(|a, b| b.0.unwrap_or(0.0).total_cmp(&a.0.unwrap_or(0.0)));
                joined = all.into_iter().take(MOST_MASKS / 16).map(|(_, mask)| mask).collect();
            }
        }
        masks = joined;
    }
    masks.iter().filter_map(auroc).reduce(f64::max)
}
