//! Classes that a model recognises by the absence of anything else.
//!
//! A node *stands out* by as much as its contrast lies above or below its graph's median. A class
//! is told from the rest by what stands out for it in its own graphs, and by what stands out against
//! it in theirs. Where nearly all of the difference is of the second kind, nothing in its own graphs
//! is a reason, and their CAM ranks noise.

use graphcam_runtime::{Explanation, Task};

use super::contrast::Contrast;
use super::statistics::mean;
use crate::ModelFile;
use crate::data::Dataset;
use crate::data::seeded::Seeded;

/// The sample ends with so many graphs, or with so many nodes.
const MOST: [usize; 2] = [1024, 1 << 18];
/// Of the class, and of the others.
const LEAST_GRAPHS: usize = 10;
/// A class needs this part of the difference to be of the first kind.
const LEAST_OWN: f64 = 0.2;
/// A smaller part of what stands out against a class in the others' graphs is no difference.
const LEAST_CLEAR: f64 = 0.1;

/// One graph, for one class.
struct Sight {
    is_given: bool,
    /// What stands out for the class, and against it.
    tails: [f64; 2],
}

impl Sight {
    fn of(task: Task, result: &Explanation<'_>, class: usize) -> Self {
        let contrast = Contrast::of(task, result.logits(), Some(class), None);
        let mut shares = contrast.of_lists(|output| result.cam(output));
        shares.sort_by(f32::total_cmp);
        let median = shares.get(shares.len() / 2).copied().unwrap_or(0.0);
        let tail = |sign: f32| shares.iter().map(|x| f64::from(sign * (x - median)).max(0.0)).sum();
        Self { is_given: contrast.of_row(result.logits()) > 0.0, tails: [1.0, -1.0].map(tail) }
    }
}

/// The classes or labels of that kind, as far as a sample of `data` tells. It goes by the
/// model's own predictions, and passes over graphs that the model cannot read.
pub(crate) fn known_by_absence(model: &ModelFile, data: &Dataset) -> Vec<usize> {
    let (runtime, count) = (model.runtime(), data.graphs().len());
    if runtime.task() == Task::Regress || runtime.is_node_level() || count < 2 * LEAST_GRAPHS {
        return Vec::new();
    }
    let (mut sample, mut nodes) = (Vec::from_iter(0..count), 0);
    Seeded::new(0).shuffle(&mut sample);
    sample.truncate(MOST[0]);
    sample.retain(|&graph| {
        nodes += data.graphs()[graph].nodes();
        nodes <= MOST[1]
    });
    let (task, bare) = (runtime.task(), model.runner());
    let mut classes = Vec::from_iter(0..runtime.classes());
    // Of so many classes, not all can win often enough to be judged.
    if task == Task::Classify && classes.len() * LEAST_GRAPHS > sample.len() {
        let winners =
            bare.clone().predict_batch(data, &sample, |_, it| it.ok().map(|it| it.class()));
        classes.retain(|&class| {
            winners.iter().filter(|&&it| it == Some(class)).count() >= LEAST_GRAPHS
        });
    }
    let sights = bare.on_all_cores(&sample, |runner, _, graphs| {
        runner.explain_batch(data, graphs, |_, result| {
            let result = result.ok()?;
            Some(Vec::from_iter(classes.iter().map(|&class| Sight::of(task, &result, class))))
        })
    });
    let own_part = |place: usize| {
        let tail = |is_given: bool, side: usize| {
            let of_side = sights.iter().flatten().filter(|all| all[place].is_given == is_given);
            let tails = Vec::from_iter(of_side.map(|all| all[place].tails[side]));
            mean(&tails).filter(|_| tails.len() >= LEAST_GRAPHS)
        };
        let [own, theirs] = [tail(true, 0)? - tail(false, 0)?, tail(false, 1)? - tail(true, 1)?];
        (theirs > LEAST_CLEAR * tail(false, 1)?).then(|| own.max(0.0) / (own.max(0.0) + theirs))
    };
    let places =
        (0..classes.len()).filter(|&place| own_part(place).is_some_and(|it| it < LEAST_OWN));
    places.map(|place| classes[place]).collect()
}
