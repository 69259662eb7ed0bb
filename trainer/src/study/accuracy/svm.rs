//! A linear support vector machine, one class against the rest.
//!
//! ```text
//! minimise  ½ ‖w‖² + C Σ max(0, 1 − y w·x)²
//! ```
//!
//! Graphs share most of their colours, so their rows are nearly parallel, and coordinate descent
//! would crawl. This is Newton's method, with conjugate gradients for each step.

use nalgebra::DVector;

const MOST_STEPS: usize = 20;
const MOST_DIRECTIONS: usize = 60;
/// It stops once a step lowers the objective by less than this share.
const TOLERANCE: f64 = 1e-3;

/// `(column, value)`
pub(super) type Row = Vec<(u32, f32)>;
type Vector = DVector<f64>;

fn dot(row: &Row, weights: &Vector) -> f64 {
    let weights = weights.as_slice();
    let terms = row.iter().map(|&(at, value)| weights[at as usize] * f64::from(value));
    weights[weights.len() - 1] + terms.sum::<f64>()
}

fn add(row: &Row, factor: f64, sum: &mut Vector) {
    let sum = sum.as_mut_slice();
    row.iter().for_each(|&(at, value)| sum[at as usize] += factor * f64::from(value));
    sum[sum.len() - 1] += factor;
}

/// For each of `costs`, the class that a machine fitted to the rows `train` gives to each row. Each
/// fit starts from the last, so rising costs are quickest.
pub(super) fn predictions(
    rows: &[Row],
    classes: &[usize],
    train: &[usize],
    costs: &[f64],
) -> Vec<Vec<usize>> {
    let width = rows.iter().flatten().map(|&(column, _)| column as usize + 1).max().unwrap_or(0);
    let last = classes.iter().copied().max().unwrap_or(0);
    // The plane of the first of two classes would mirror the second's.
    let (first, start) = if last == 1 { (1, 0.0) } else { (0, f64::NEG_INFINITY) };
    let mut best = vec![vec![(start, 0); rows.len()]; costs.len()];
    // One plane at a time, since each has a weight for each column. Its last is the bias.
    for class in first..=last {
        let sign = |at: usize| if classes[at] == class { 1.0 } else { -1.0 };
        let examples: Vec<_> = train.iter().map(|&at| (&rows[at], sign(at))).collect();
        let mut weights = Vector::zeros(width + 1);
        for (&cost, best) in costs.iter().zip(&mut best) {
            minimise(&examples, cost, &mut weights);
            for (row, best) in rows.iter().zip(best) {
                let side = dot(row, &weights);
                if side > best.0 || side == best.0 && last != 1 {
                    *best = (side, class);
                }
            }
        }
    }
    best.into_iter().map(|all| all.into_iter().map(|(_, class)| class).collect()).collect()
}

fn minimise(examples: &[(&Row, f64)], cost: f64, weights: &mut Vector) {
    let shortfalls = |weights: &Vector| -> Vec<f64> {
        examples.iter().map(|(row, sign)| (1.0 - sign * dot(row, weights)).max(0.0)).collect()
    };
    let objective = |weights: &Vector| {
        0.5 * weights.norm_squared() + cost * shortfalls(weights).iter().map(|s| s * s).sum::<f64>()
    };
    let mut before = objective(weights);
    for _ in 0..MOST_STEPS {
        let (mut downhill, mut active) = (-&*weights, Vec::new());
        for (&(row, sign), shortfall) in examples.iter().zip(shortfalls(weights)) {
            if shortfall > 0.0 {
                add(row, 2.0 * cost * sign * shortfall, &mut downhill);
                active.push(row);
            }
        }
        let step = newton_step(&active, cost, downhill);
        let tries = (0..20).map(|halvings| &*weights + &step * 0.5_f64.powi(halvings));
        let mut tries = tries.map(|next| (objective(&next), next));
        let Some((after, next)) = tries.find(|(after, _)| *after < before) else { return };
        *weights = next;
        if std::mem::replace(&mut before, after) - after < TOLERANCE * after {
            return;
        }
    }
}

/// Roughly solves `(I + 2C XᵀX) step = residual`, where X holds the `active` rows.
fn newton_step(active: &[&Row], cost: f64, mut residual: Vector) -> Vector {
    let (mut step, mut direction) = (Vector::zeros(residual.len()), residual.clone());
    let mut size = residual.norm_squared();
    let enough = 1e-3 * size;
    for _ in 0..MOST_DIRECTIONS {
        if size <= enough {
            break;
        }
        let mut curved = direction.clone();
        active.iter().for_each(|row| add(row, 2.0 * cost * dot(row, &direction), &mut curved));
        let length = size / direction.dot(&curved);
        step.axpy(length, &direction, 1.0);
        residual.axpy(-length, &curved, 1.0);
        let earlier = std::mem::replace(&mut size, residual.norm_squared());
        direction.axpy(1.0, &residual, size / earlier);
    }
    step
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_opposite_points_give_the_closed_form() {
        let rows = [vec![(0, -1.0)], vec![(0, 1.0)]];
        let mut weights = Vector::zeros(2);
        for cost in [0.1, 1.0, 10.0] {
            minimise(&[(&rows[0], -1.0), (&rows[1], 1.0)], cost, &mut weights);
            // ½ w² + 2C (1 − w)² is least here.
            let expected = 4.0 * cost / (1.0 + 4.0 * cost);
            assert!((weights[0] - expected).abs() < 1e-9);
        }
    }

    #[test]
    fn it_tells_three_classes_apart_whose_rows_are_nearly_parallel() {
        let row = |index: u32| vec![(0, 1.0), (1 + index % 3, 0.01), (4 + index, 0.005)];
        let rows: Vec<_> = (0..7).map(row).collect();
        let classes = [0, 1, 2, 0, 1, 2, 0];
        assert_eq!(predictions(&rows, &classes, &[0, 1, 2, 6], &[1e5]), [classes]);
    }
}
