//! The chains of Linears and batch norms inside a GIN or a head, and the ReLUs among them.

use super::dense::{Parts, Steps, identity};
use super::order::{self, Module};
use super::settings::{Places, Settings};
use crate::Result;
use crate::program::{BatchNorm, Linear};

/// Linears in their order, of which there is at least one, with the norms among them.
pub(super) struct Mlp {
    pub linears: Vec<Module<Linear>>,
    /// Before the first Linear, then after each.
    pub norms: Vec<Option<Module<BatchNorm>>>,
    /// The module that may be a Sequential and cannot be a mere list, as it is called.
    sequential: Option<String>,
}

#[derive(Clone, Copy)]
enum Weights<'m> {
    Linear(&'m Linear),
    Norm(&'m BatchNorm),
}

impl Weights<'_> {
    fn class(self) -> &'static str {
        match self {
            Self::Linear(_) => "Linear",
            Self::Norm(_) => "BatchNorm",
        }
    }
}

/// A module with tensors, and what comes just before it.
struct Member<'m> {
    weights: Weights<'m>,
    after_relu: bool,
    /// A module without tensors may stand before it.
    has_room: bool,
}

impl Mlp {
    pub fn new(parts: Parts, given: &[String], sequential: Option<String>) -> Result<Self> {
        let linears = order::chain(parts.linears, given)?;
        Ok(Self { norms: order::attach(&linears, parts.norms, given)?, linears, sequential })
    }

    pub fn widths(&self) -> (usize, usize) {
        (self.linears[0].inputs, self.linears[self.linears.len() - 1].outputs)
    }

    /// One ReLU lies between each two Linears, but for the `changed` places. Modules without tensors
    /// leave gaps in the numbers of a Sequential, which tell on which side of a norm it lies; and in
    /// [`sequential`](Self::sequential), whether there is one at all.
    fn members(&self, settings: &Settings, changed: Places) -> Vec<Member<'_>> {
        let mut modules = Vec::new();
        for (index, norm) in self.norms.iter().enumerate() {
            modules.extend(norm.iter().map(|norm| (&norm.name, Weights::Norm(&norm.weights))));
            let linear = self.linears.get(index);
            modules.extend(linear.map(|linear| (&linear.name, Weights::Linear(&linear.weights))));
        }
        let (mut members, mut relu_is_due) = (Vec::new(), false);
        for (index, &(name, weights)) in modules.iter().enumerate() {
            let gap = index.checked_sub(1).and_then(|before| gap(modules[before].0, name));
            let number =
                numbered(name).filter(|(parent, _)| Some(*parent) == self.sequential.as_deref());
            let has_room = match index {
                0 => number.is_some_and(|(_, number)| number > 0),
                _ => number.is_none() || gap != Some(false),
            };
            let relu;
            (relu, relu_is_due) = match weights {
                Weights::Linear(_) => (relu_is_due && has_room, true),
                Weights::Norm(_) => {
                    let relu = relu_is_due && gap.unwrap_or(settings.norm_after_relu);
                    (relu, relu_is_due && !relu)
                }
            };
            let after_relu = relu != (has_room && changed.holds(Places::before(index)));
            members.push(Member { weights, after_relu, has_room });
        }
        members
    }

    /// A bare Linear has no room for one.
    fn may_end_in_relu(&self) -> bool {
        self.sequential.as_ref() != Some(&self.linears[0].name)
    }

    fn ends_in_relu(&self, changed: Places) -> bool {
        self.may_end_in_relu() && changed.holds(Places::END)
    }

    /// The places of which the tensors do not show whether they hold a ReLU.
    pub fn open_places(&self, settings: &Settings) -> Places {
        let members = self.members(settings, Places::NONE).into_iter().enumerate();
        let open = members.filter(|(_, member)| member.has_room);
        let end = self.may_end_in_relu().then_some(Places::END);
        open.map(|(index, _)| Places::before(index)).chain(end).collect()
    }

    /// The folded steps.
    pub fn steps(&self, settings: &Settings, changed: Places) -> Vec<Linear> {
        let members = self.members(settings, changed);
        let first = members[0].after_relu.then(|| identity(self.widths().0));
        let mut steps = fold(Steps(first.into_iter().collect()), &members, settings);
        if self.ends_in_relu(changed) {
            steps.relu();
        }
        steps.0
    }

    /// The step that ends with the first Linear; and the others, with no ReLU before them.
    pub fn split_first(&self, settings: &Settings) -> (Linear, Vec<Linear>) {
        let mut first = self.members(settings, Places::NONE);
        let rest = first.split_off(1 + usize::from(self.norms[0].is_some()));
        let [mut first, rest] =
            [first, rest].map(|members| fold(Steps::default(), &members, settings).0);
        (first.remove(0), rest)
    }

    /// Its modules' classes, such as `Linear, ReLU, Linear`.
    pub fn spelt(&self, settings: &Settings, changed: Places) -> String {
        let members = self.members(settings, changed).into_iter();
        let classes = members.flat_map(|member| {
            member.after_relu.then_some("ReLU").into_iter().chain([member.weights.class()])
        });
        let end = self.ends_in_relu(changed).then_some("ReLU");
        classes.chain(end).collect::<Vec<_>>().join(", ")
    }

    /// What else may stand before its members, each once.
    pub fn alternatives(&self, settings: &Settings) -> Vec<String> {
        let mut others = Vec::new();
        let members = self.members(settings, Places::NONE);
        for (index, member) in members.iter().enumerate().filter(|(_, member)| member.has_room) {
            let other = match (member.after_relu, index.checked_sub(1)) {
                (true, _) => "a Dropout or another activation in place of a ReLU".into(),
                (false, None) => "a ReLU at its start".into(),
                (false, Some(before)) => format!(
                    "a ReLU between {} and {}",
                    members[before].weights.class(),
                    member.weights.class()
                ),
            };
            if !others.contains(&other) {
                others.push(other);
            }
        }
        others
    }
}

/// A ReLU needs a step before it.
fn fold(mut steps: Steps, members: &[Member<'_>], settings: &Settings) -> Steps {
    for member in members {
        if member.after_relu {
            steps.relu();
        }
        match member.weights {
            Weights::Linear(linear) => steps.linear(linear),
            Weights::Norm(norm) => steps.norm(norm, settings),
        }
    }
    steps
}

/// A numbered member's container, and its number.
fn numbered(name: &str) -> Option<(&str, u32)> {
    let (parent, number) = name.rsplit_once('.')?;
    Some((parent, number.parse().ok()?))
}

/// Whether anything lies between two numbered members of one container; `None` for other names.
fn gap(earlier: &str, later: &str) -> Option<bool> {
    let ((parent, first), (other, second)) = (numbered(earlier)?, numbered(later)?);
    (parent == other).then_some(second.saturating_sub(first) > 1)
}
