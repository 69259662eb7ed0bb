//! The settings that are tried when those given fail a check.

use super::modules::Modules;
use super::settings::{AGGREGATORS, Layout, POOLINGS, Relus, SCALERS, STATISTICS, Settings};

/// Each of `all` under the flags that are most often wrong.
pub(super) fn common_flags(modules: &Modules, mut all: Vec<Settings>) -> Vec<Settings> {
    all = vary(all, &POOLINGS, |settings, pooling| settings.pooling = pooling);
    all = vary(all, &[Relus::All, Relus::NotLast, Relus::None], |settings, relus| {
        settings.relus = relus
    });
    if modules.has_norms() {
        all = vary(all, &[false, true], |settings, after| settings.norm_after_relu = after);
    }
    all.sort_by_cached_key(|settings| settings.flags().len());
    all
}

/// `given` under all other flags, the fewest first.
pub(super) fn flags(modules: &Modules, given: &Settings) -> Vec<Settings> {
    // PNA's two lists vary one at a time: together they have thousands of orders.
    let mut all = vary(
        vec![given.clone()],
        &arrangements(&STATISTICS, given.statistics.len()),
        |settings, list| {
            settings.statistics = list;
        },
    );
    if !given.statistics.is_empty() {
        let lists = arrangements(&SCALERS, given.scalers.len());
        all.extend(vary(vec![given.clone()], &lists, |settings, list| settings.scalers = list));
    }
    if modules.has_norms() {
        all = vary(all, &[given.norm_epsilon, 1e-5, 1e-3], |settings, epsilon| {
            settings.norm_epsilon = epsilon
        });
    }
    if modules.has_aggregator() {
        let aggregators: Vec<_> = AGGREGATORS.map(Some).into_iter().chain([None]).collect();
        all = vary(all, &aggregators, |settings, aggregator| settings.aggregator = aggregator);
    }
    all.dedup();
    common_flags(modules, all)
}

/// `given` in each [`Layout`] that the tensors allow, the usual one first. A `sigmoid` is tried
/// only where the check's values allow one.
pub(super) fn layouts(modules: &Modules, given: &Settings, sigmoid: bool) -> Vec<Settings> {
    let on_nodes = Layout { on_nodes: true, ..Layout::default() };
    let mut all = vec![given.clone(), Settings { layout: on_nodes, ..given.clone() }];
    if modules.may_jump() && !given.concat {
        all.push(Settings { layout: on_nodes, concat: true, ..given.clone() });
        all.push(Settings { layout: Layout { maximum: true, ..on_nodes }, ..given.clone() });
    }
    let open = modules.open_places(given);
    all = vary(all, &open.subsets(), |settings, places| settings.layout.changed = places);
    if sigmoid {
        all = vary(all, &[false, true], |settings, sigmoid| settings.layout.sigmoid = sigmoid);
    }
    all
}

/// Each of `all` with each of `choices`.
fn vary<T: Clone>(
    all: Vec<Settings>,
    choices: &[T],
    set: impl Fn(&mut Settings, T),
) -> Vec<Settings> {
    let mut varied = Vec::new();
    for settings in all {
        for choice in choices {
            let mut settings = settings.clone();
            set(&mut settings, choice.clone());
            varied.push(settings);
        }
    }
    varied
}

/// Every list of `length` different `items`.
fn arrangements<T: Copy + PartialEq>(items: &[T], length: usize) -> Vec<Vec<T>> {
    (0..length).fold(vec![vec![]], |lists, _| {
        let longer = lists.iter().flat_map(|list: &Vec<T>| {
            items
                .iter()
                .filter(|item| !list.contains(item))
                .map(|&item| [&list[..], &[item]].concat())
        });
        longer.collect()
    })
}
