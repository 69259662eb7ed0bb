//! A data set in which each node has its contrast.

use foldhash::HashMap;
use graphcam_runtime::Task;

use super::kinds::{Grouping, Kinds};
use crate::analysis::contrast::Contrast;
use crate::analysis::statistics::mean;
use crate::data::Dataset;
use crate::{Error, ModelFile, Result};

/// One class against the same rivals in every graph, so that graphs can be compared.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    pub task: Task,
    pub class: usize,
    /// Without it, a class is held against the mean of the others.
    pub versus: Option<usize>,
}

impl Stance {
    /// Of a number for each of so many `outputs`.
    pub fn contrast(self, outputs: usize, of: impl Fn(usize) -> f32) -> f32 {
        match self.versus {
            Some(versus) => of(self.class) - of(versus),
            None if self.task != Task::Classify || outputs == 1 => of(self.class),
            None => {
                let others = (0..outputs).filter(|&other| other != self.class);
                of(self.class) - others.map(&of).sum::<f32>() / (outputs - 1) as f32
            }
        }
    }

    pub fn margin(self, logits: &[f32]) -> f64 {
        self.contrast(logits.len(), |output| logits[output]).into()
    }
}

pub(super) struct Weighed {
    pub stance: Stance,
    /// Where each graph's nodes start in the lists of nodes, and where the last one's end.
    pub firsts: Vec<usize>,
    pub contrast: Vec<f32>,
    /// What a node's contrast has beyond an ordinary node's, in the direction that is sought.
    pub excess: Vec<f32>,
    /// For each graph.
    pub margins: Vec<f64>,
    /// Whether the model gives a graph the class; in a regression, a value above the mean.
    pub is_given: Vec<bool>,
    /// 1 if patterns for the class are sought, and −1 if those against it.
    pub sign: f64,
    /// Whether a node's measurements decide, and not its kind.
    is_measured: bool,
}

impl Weighed {
    pub fn of(
        model: &ModelFile,
        data: &Dataset,
        kinds: &Kinds,
        stance: Stance,
        is_against: bool,
    ) -> Result<Self> {
        let all = Vec::from_iter(0..data.graphs().len());
        let each = model.explain_graphs(data, &all, |_, index, result| {
            let (result, nodes) = (result?, 0..data.graphs()[index].nodes());
            let logits = result.logits();
            let of = |node| stance.contrast(logits.len(), |output| result.cam(output)[node]);
            let lead = Contrast::of(stance.task, logits, Some(stance.class), None).of_row(logits);
            Ok((Vec::from_iter(nodes.map(of)), stance.margin(logits), f64::from(lead)))
        })?;
        let (mut firsts, mut contrast, mut margins, mut leads) = (vec![0], vec![], vec![], vec![]);
        for (shares, margin, lead) in each {
            contrast.extend(shares);
            firsts.push(contrast.len());
            margins.push(margin);
            leads.push(lead);
        }
        if u32::try_from(contrast.len()).is_err() {
            return Err(Error::new("it has over 2³² nodes; take a sample").at(data.origin()));
        }
        let bar = mean(&leads).filter(|_| stance.task == Task::Regress).unwrap_or(0.0);
        let is_given = leads.iter().map(|&lead| lead > bar).collect();
        let is_measured = kinds.grouping != Grouping::Features;
        let sign = if is_against { -1.0 } else { 1.0 };
        let mut weighed = Self {
            stance,
            firsts,
            contrast,
            excess: Vec::new(),
            margins,
            is_given,
            sign,
            is_measured,
        };
        weighed.excess = weighed.excess(data, kinds);
        Ok(weighed)
    }

    /// The contrast of these `nodes` together.
    pub fn total(&self, nodes: &[u32]) -> f64 {
        nodes.iter().map(|&node| f64::from(self.contrast[node as usize])).sum()
    }

    /// Whether the model puts `graph` on the side that is sought.
    pub fn is_sought(&self, graph: usize) -> bool {
        self.is_given[graph] == (self.sign > 0.0)
    }

    /// Whether the occurrences in `graph` tell anything. A sensor is also there when it is still.
    pub fn counts(&self, graph: usize) -> bool {
        !self.is_measured || self.is_sought(graph)
    }

    /// The ordinary node is the mean of all. Among measured ones, it is the mean of its kind in the
    /// graphs of the other side.
    fn excess(&self, data: &Dataset, kinds: &Kinds) -> Vec<f32> {
        let is_measured = self.is_measured;
        let mut keys = vec![0; if is_measured { 0 } else { self.contrast.len() }];
        if is_measured {
            keys.extend(data.graphs().iter().flat_map(|graph| kinds.colours(graph, 0).remove(0)));
        }
        let mut sums = HashMap::<u64, (f64, f64)>::default();
        for graph in (0..self.margins.len()).filter(|&graph| !is_measured || !self.is_sought(graph))
        {
            let nodes = self.firsts[graph]..self.firsts[graph + 1];
            for (&key, &own) in keys[nodes.clone()].iter().zip(&self.contrast[nodes]) {
                let (sum, count) = sums.entry(key).or_default();
                (*sum, *count) = (*sum + f64::from(own), *count + 1.0);
            }
        }
        let excess = self.contrast.iter().zip(&keys).map(|(&own, key)| {
            let ordinary = sums.get(key).map_or(0.0, |(sum, count)| sum / count);
            (self.sign * (f64::from(own) - ordinary)) as f32
        });
        excess.collect()
    }
}
