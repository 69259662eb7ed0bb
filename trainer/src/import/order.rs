//! The order in which modules run, which a safetensors file does not keep.
//!
//! Modules whose names differ only in their numbers are a family, and run in the order of those
//! numbers. Between families, widths decide. What is still open is the user's to say.

use std::collections::{BTreeMap, BTreeSet};

use super::doubt::FROM_TORCH;
use crate::{Error, Result};

/// Something that maps `inputs` channels to `outputs`.
pub(super) struct Module<Weights> {
    pub name: String,
    pub inputs: usize,
    pub outputs: usize,
    pub weights: Weights,
}

/// A name with a 0 for each of its numbers.
pub(super) fn family(name: &str) -> Vec<u8> {
    let zeroed = name.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    let mut family: Vec<_> = zeroed.collect();
    family.dedup_by(|next, previous| [*next, *previous] == *b"00");
    family
}

/// The numbers in a name, so that `conv10` sorts after `conv9`.
pub(super) fn numbers(name: &str) -> Vec<u64> {
    let runs = name.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    runs.map(|run| run.parse().unwrap_or(u64::MAX)).collect()
}

/// The modules that hold `name`, from the outermost in.
pub(super) fn ancestors(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('.').map(|(end, _)| &name[..end])
}

/// Whether the last part of `name` that is no mere number holds `word`, in any case.
pub(super) fn is_called(name: &str, word: &str) -> bool {
    let own = name.rsplit('.').find(|part| part.parse::<u32>().is_err());
    own.is_some_and(|own| own.to_lowercase().contains(word))
}

/// The indices of each family's members, in order.
fn families<W>(modules: &[Module<W>]) -> Vec<Vec<usize>> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (index, module) in modules.iter().enumerate() {
        families.entry(family(&module.name)).or_default().push(index);
    }
    let mut families: Vec<_> = families.into_values().collect();
    families
        .iter_mut()
        .for_each(|members| members.sort_by_key(|&index| numbers(&modules[index].name)));
    families
}

pub(super) fn names<'m, W: 'm>(modules: impl IntoIterator<Item = &'m Module<W>>) -> Vec<&'m str> {
    modules.into_iter().map(|module| module.name.as_str()).collect()
}

/// Names with widths, for a message.
pub(super) fn listed<W>(modules: &[Module<W>]) -> String {
    let each = families(modules).concat().into_iter().map(|index| {
        let Module { name, inputs, outputs, .. } = &modules[index];
        format!("{name} ({inputs} → {outputs})")
    });
    each.collect::<Vec<_>>().join(", ")
}

/// Where `given` lists each of `modules`; `None` if it lists none.
fn places<W>(modules: &[Module<W>], given: &[String]) -> Result<Option<Vec<usize>>> {
    let place = |module: &Module<W>| given.iter().position(|name| *name == module.name);
    let missing = names(modules.iter().filter(|module| place(module).is_none()));
    match missing.len() {
        count if count == modules.len() => Ok(None),
        0 => Ok(modules.iter().map(place).collect()),
        _ => Err(Error::new(format!(
            "--order leaves out {}; add what is missing",
            missing.join(", ")
        ))),
    }
}

/// Puts `modules` in the one order in which each reads what the one before it gives.
pub(super) fn chain<W>(modules: Vec<Module<W>>, given: &[String]) -> Result<Vec<Module<W>>> {
    let families = match places(&modules, given)? {
        Some(places) => {
            let mut members: Vec<_> = (0..modules.len()).collect();
            members.sort_by_key(|&index| places[index]);
            vec![members]
        }
        None => families(&modules),
    };
    let mut search = Search { modules: &modules, families, found: Vec::new(), steps_left: 100_000 };
    search.extend(&mut Vec::new(), &mut vec![0; search.families.len()]);
    let order = match (&search.found[..], search.steps_left) {
        ([order], 1..) => order.clone(),
        ([], 1..) => {
            return Err(Error::new(format!(
                "cannot place {}: in this order, one does not read what the one before it gives. \
                 If they run in another, list them with --order; branches, and skip connections \
                 that concatenate, are not supported: {FROM_TORCH}",
                listed(&modules)
            )));
        }
        (found, _) => {
            let example = found.first().cloned().unwrap_or_else(|| search.families.concat());
            return Err(Error::new(format!(
                "the order of {} is ambiguous; list them as they run, such as --order {}",
                listed(&modules),
                names(example.iter().map(|&index| &modules[index])).join(",")
            )));
        }
    };
    let mut modules: Vec<_> = modules.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|index| modules[index].take()).collect())
}

/// Looks for up to two ways to interleave the families.
struct Search<'m, W> {
    modules: &'m [Module<W>],
    families: Vec<Vec<usize>>,
    found: Vec<Vec<usize>>,
    /// Many families of equal width have very many orders.
    steps_left: usize,
}

impl<W> Search<'_, W> {
    fn extend(&mut self, order: &mut Vec<usize>, used: &mut [usize]) {
        if order.len() == self.modules.len() {
            return self.found.push(order.clone());
        }
        for family in 0..used.len() {
            let Some(&next) = self.families[family].get(used[family]) else { continue };
            let fits = |&last: &usize| self.modules[last].outputs == self.modules[next].inputs;
            if self.found.len() < 2 && self.steps_left > 0 && order.last().is_none_or(fits) {
                self.steps_left -= 1;
                order.push(next);
                used[family] += 1;
                self.extend(order, used);
                used[family] -= 1;
                order.pop();
            }
        }
    }
}

/// Shares `norms` out among the slots before the first of `chain` and after each of it.
pub(super) fn attach<W, N>(
    chain: &[Module<W>],
    norms: Vec<Module<N>>,
    given: &[String],
) -> Result<Vec<Option<Module<N>>>> {
    let slots = match (places(&norms, given)?, places(chain, given)?) {
        (Some(places), Some(others)) => places
            .iter()
            .map(|place| others.iter().filter(|&other| other < place).count())
            .collect(),
        (Some(_), None) => {
            let chain = names(chain).join(", ");
            return Err(Error::new(format!("--order lists norms but not {chain}; add those")));
        }
        (None, _) => slots_by_name(chain, &norms),
    };
    let widths: Vec<_> = chain
        .first()
        .map(|first| first.inputs)
        .into_iter()
        .chain(chain.iter().map(|module| module.outputs))
        .collect();
    let mut attached: Vec<_> = widths.iter().map(|_| None).collect();
    let everything = [names(chain), names(&norms)].concat().join(", ");
    for (norm, slot) in norms.into_iter().zip(slots) {
        if widths.get(slot) != Some(&norm.inputs) || attached[slot].is_some() {
            return Err(Error::new(format!(
                "the place of the batch norm {} ({} channels) is ambiguous, or does not fit; give \
                 --order with {everything} as they run, at most one norm after each layer",
                norm.name, norm.inputs
            )));
        }
        attached[slot] = Some(norm);
    }
    Ok(attached)
}

/// The slot of each norm, or one past them all where its name does not tell.
fn slots_by_name<W, N>(chain: &[Module<W>], norms: &[Module<N>]) -> Vec<usize> {
    let mut slots = vec![usize::MAX; norms.len()];
    let (others, own) = (families(chain), families(norms));
    for members in &own {
        let name = |&index: &usize| norms[index].name.as_str();
        let numbered: BTreeSet<_> = members.iter().map(name).map(numbers).collect();
        // `bn2` follows `conv2`.
        let partners = |others: &Vec<usize>| -> Option<Vec<usize>> {
            let partner = |norm: &Vec<u64>| {
                others.iter().find(|&&other| numbers(&chain[other].name) == *norm)
            };
            numbered.iter().map(|norm| partner(norm).map(|other| other + 1)).collect()
        };
        let exact = others.iter().filter(|others| others.len() == members.len());
        let exact: Vec<_> = exact.filter_map(partners).collect();
        let partial: Vec<_> = others.iter().filter_map(partners).collect();
        let shares_container = |other: &Module<W>| family(&other.name) == family(name(&members[0]));
        let found = if chain.iter().all(shares_container) {
            let before =
                |norm: &Vec<u64>| chain.iter().filter(|other| numbers(&other.name) < *norm).count();
            numbered.iter().map(before).collect()
        } else if let [only] = &exact[..] {
            only.clone()
        } else if own.len() == 1 && members.len() == chain.len() {
            (1..=chain.len()).collect()
        } else if let ([only], [_], true) = (&partial[..], &others[..], exact.is_empty()) {
            only.clone()
        } else {
            Vec::new()
        };
        members.iter().zip(found).for_each(|(&norm, slot)| slots[norm] = slot);
    }
    slots
}

#[cfg(test)]
mod tests {
    use super::*;

    fn modules(list: &[(&str, usize, usize)]) -> Vec<Module<()>> {
        let module = |&(name, inputs, outputs): &(&str, _, _)| Module {
            name: name.into(),
            inputs,
            outputs,
            weights: (),
        };
        list.iter().map(module).collect()
    }

    fn alike(names: &str) -> Vec<Module<()>> {
        modules(&names.split(' ').map(|name| (name, 4, 4)).collect::<Vec<_>>())
    }

    /// The norm in each slot, or a dash.
    fn attached(chain: &str, norms: &str) -> Result<String> {
        let slots = attach(&alike(chain), alike(norms), &[])?;
        let names: Vec<_> =
            slots.iter().map(|slot| slot.as_ref().map_or("-", |norm| &norm.name)).collect();
        Ok(names.join(" "))
    }

    #[test]
    fn numbers_order_a_family_and_widths_order_families() {
        let found = chain(modules(&[("conv10", 4, 4), ("conv9", 4, 4), ("start", 3, 4)]), &[]);
        assert_eq!(names(&found.unwrap()), ["start", "conv9", "conv10"]);
    }

    #[test]
    fn what_widths_leave_open_needs_an_order() {
        let error = chain(alike("a b"), &[]).err().unwrap();
        assert!(error.to_string().contains("ambiguous"), "{error}");
        assert_eq!(names(&chain(alike("a b"), &["b".into(), "a".into()]).unwrap()), ["b", "a"]);
        let error = chain(alike("a b"), &["b".into()]).err().unwrap();
        assert!(error.to_string().contains("leaves out a"), "{error}");
    }

    #[test]
    fn many_families_that_cannot_chain_do_not_take_for_ever() {
        let names: Vec<_> = ('a'..='z').map(String::from).collect();
        let mut many = alike(&names.join(" "));
        many.extend(modules(&[("odd", 5, 5)]));
        assert!(chain(many, &[]).is_err());
    }

    #[test]
    fn norms_find_their_layers() {
        assert_eq!(attached("c1 c2 c3", "bn3 bn2").unwrap(), "- - bn2 bn3");
        assert_eq!(attached("c1 c2", "n.0 n.1").unwrap(), "- n.0 n.1");
        assert_eq!(attached("c1 cs.0 cs.1", "b1 bs.0 bs.1").unwrap(), "- b1 bs.0 bs.1");
        assert_eq!(attached("s.1 s.4 s.10", "s.0 s.5").unwrap(), "s.0 - s.5 -");
        assert!(attached("c1 c2", "norm").is_err());
        assert!(attached("c1 cs.0 cs.1", "bs.0").is_err());
    }
}
