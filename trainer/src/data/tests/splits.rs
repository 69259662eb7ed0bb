//! Splits of examples into three parts.

use std::collections::BTreeSet;

use super::inputs::{BONDS, read, sample, says, zipped};
use crate::data::split::{Parts, Shares, at_random, by_column, by_groups, hold_out};
use crate::data::targets::{Targets, Task};
use crate::data::{BuiltIn, Dataset};

const SHARES: Shares = Shares { validation: 0.1, test: 0.2 };

/// One graph, whose nodes have the cells `y,key`.
fn nodes(rows: impl IntoIterator<Item = impl std::fmt::Display>) -> Dataset {
    let rows: String = rows.into_iter().zip(0..).map(|(row, id)| format!("{id},{row}\n")).collect();
    let files = [("edges.csv", "source,target\n0,0"), ("nodes.csv", &format!("id,y,key\n{rows}"))];
    read(zipped(&files), "level = 'node'\nsplit_key = 'key'").unwrap()
}

fn lists(parts: Parts) -> [Vec<usize>; 3] {
    [parts.train, parts.validation, parts.test]
}

#[test]
fn a_column_names_the_parts() {
    for name in BONDS {
        let data = sample(name, "split_key = 'part'");
        let parts = by_column(&Targets::of(&data).unwrap()).unwrap();
        assert_eq!(lists(parts), [vec![0], vec![], vec![1]], "{name}");
    }
    let split = |rows: &[&str]| by_column(&Targets::of(&nodes(rows)).unwrap());
    let rows = ["0,Train", "0,val", "1,VALID", "1,validation", "0,test", "0,", ",train"];
    assert_eq!(lists(split(&rows).unwrap()), [vec![0], vec![1, 2, 3], vec![4]]);
    says(
        split(&["0,train", "0,dev"]).unwrap_err(),
        &["nodes.csv", "node \"1\"", "\"dev\" names no part"],
    );
    says(split(&["0,test"]).unwrap_err(), &["no node with a target has \"train\""]);
    says(read("1 2", "split_key = 'part'").unwrap_err(), &["\"part\" of --split"]);
}

#[test]
fn no_group_stands_in_two_parts() {
    let data = nodes((0..200).map(|node| format!("0,g{}", node % 20)));
    let split = |seed| lists(by_groups(&Targets::of(&data).unwrap(), SHARES, seed).unwrap());
    let groups =
        |part: &Vec<usize>| part.iter().map(|node| node % 20).collect::<BTreeSet<_>>().len();
    assert_eq!(split(0).each_ref().map(Vec::len), [140, 20, 40]);
    assert_eq!(split(0).each_ref().map(groups), [14, 2, 4]);
    assert!(split(0) == split(0) && split(0) != split(1));

    let split = |rows: &[&str]| by_groups(&Targets::of(&nodes(rows)).unwrap(), SHARES, 0);
    assert_eq!(lists(split(&["0,a", "0,b", "0,c", ","]).unwrap()).map(|part| part.len()), [1; 3]);
    says(split(&["0,a", "0,b"]).unwrap_err(), &["2 groups, too few for 3 parts"]);
    says(split(&["0,a", "0,"]).unwrap_err(), &["node \"1\"", "no group"]);
}

#[test]
fn random_parts_keep_the_classes_and_leave_out_the_unlabelled() {
    let data = nodes((0..120).map(|node| ["0,k", "0,k", "0,k", "0,k", "1,k", ",k"][node % 6]));
    let targets = Targets::of(&data).unwrap();
    let parts = lists(at_random(&targets, Task::Classify, SHARES, 3).unwrap());
    assert_eq!(
        parts.each_ref().map(|part| part.iter().filter(|&node| node % 6 == 4).count()),
        [14, 2, 4]
    );
    for task in [Task::Classify, Task::Regress] {
        let parts = lists(at_random(&targets, task, SHARES, 3).unwrap());
        assert_eq!(parts.each_ref().map(Vec::len), [70, 10, 20]);
        assert_eq!(BTreeSet::from_iter(parts.concat()), BTreeSet::from_iter(targets.labelled()));
    }
    let too_much = Shares { validation: 0.5, test: 0.5 };
    says(at_random(&targets, Task::Regress, too_much, 0).unwrap_err(), &["sum is below 1"]);
}

#[test]
fn random_parts_of_classes_are_those_of_hold_out() {
    let data = BuiltIn::Ba2Grid.generate(57, 0);
    let outer = hold_out(&data, &Vec::from_iter(0..57), 0.2, 5);
    let inner = hold_out(&data, &outer.kept, 0.1 / 0.8, 5);
    let parts = at_random(&Targets::of(&data).unwrap(), Task::Classify, SHARES, 5).unwrap();
    assert_eq!(lists(parts), [inner.kept, inner.held_out, outer.held_out]);
}
