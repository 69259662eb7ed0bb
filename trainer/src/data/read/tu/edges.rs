//! The data of the arcs, coalesced as PyG's `TUDataset` does: self-loops are dropped, and the
//! repeats of an arc become one arc, with the sum of their numbers.

use std::borrow::Cow;

use super::super::edge_data::{Part, WAY_OUT};
use super::super::notes::Owner;
use super::super::text::Text;
use super::membership::Membership;
use super::parts::{SetFiles, attributes, one_category};
use crate::Result;
use crate::data::edge_list::EdgeList;
use crate::data::names::coded;
use crate::data::value;
use crate::wording::{counted, quoted};

/// The edges of each graph, or of none if they have no data.
pub(super) fn read(
    parts: &mut SetFiles<'_, '_>,
    arcs: &[[u32; 2]],
    membership: &Membership,
) -> Result<Vec<EdgeList>> {
    let mut files = |part| texts(parts, part, arcs.len());
    let files = [files(Part::Labels)?, files(Part::Attributes)?, files(Part::Weights)?];
    if files.iter().all(Vec::is_empty) {
        return Ok(Vec::new());
    }
    let graph_of = |line: usize| membership.places[arcs[line][0] as usize][0] as usize;
    let mut order: Vec<_> =
        (0..arcs.len()).filter(|&line| arcs[line][0] != arcs[line][1]).collect();
    order.sort_by_key(|&line| (graph_of(line), arcs[line]));
    // For each arc, the lines that list it.
    let listings: Vec<_> = order.chunk_by(|&a, &b| arcs[a] == arcs[b]).collect();

    let (options, findings) = (parts.reader.options, &mut parts.reader.edge_findings);
    let [label_files, attribute_files, weight_files] = &files;
    let labels = findings.read(options, Part::Labels, |_| {
        Ok((label_files.first().map_or(Ok(Vec::new()), |text| labels(text, &listings))?, 1))
    })?;
    let mut numbers = |part, files: &[Text]| {
        findings.read(options, part, |_| {
            let blocks = files.iter().map(|text| sums(text, part, &listings));
            Ok((blocks.collect::<Result<Vec<_>>>()?, 1))
        })
    };
    let attributes = numbers(Part::Attributes, attribute_files)?;
    let weights = numbers(Part::Weights, weight_files)?;
    if listings.len() < order.len() && attributes.len() + weights.len() > 0 {
        parts.reader.notes.say("added up the numbers of repeated edges, as PyG does in TU data");
    }

    let mut lists = vec![EdgeList::default(); membership.members.len()];
    let mut start = 0;
    for of_graph in listings.chunk_by(|a, b| graph_of(a[0]) == graph_of(b[0])) {
        let (list, rows) = (&mut lists[graph_of(of_graph[0][0])], start..start + of_graph.len());
        start = rows.end;
        let local = |node: u32| membership.places[node as usize][1];
        let joined = |blocks: &[(Vec<f32>, usize)]| {
            let row =
                |row| blocks.iter().flat_map(move |(all, width)| &all[row * width..][..*width]);
            rows.clone().flat_map(row).copied().collect()
        };
        list.ends = of_graph.iter().map(|lines| arcs[lines[0]].map(local)).collect();
        (list.labels, list.label_names) = coded(labels.get(rows.clone()).unwrap_or_default());
        (list.attributes, list.weights) = (joined(&attributes), joined(&weights));
    }
    Ok(lists)
}

/// The files of `part`, each with a line for each of `arcs`.
fn texts(parts: &mut SetFiles<'_, '_>, part: Part, arcs: usize) -> Result<Vec<Text>> {
    let options = parts.reader.options;
    let keys = part.keys(options, part.noun()).into_iter();
    let texts = keys.filter_map(|key| {
        let text = parts.optional(Owner::Edge, key, arcs).transpose()?;
        if let (Ok(text), Part::Attributes | Part::Weights) = (&text, part) {
            parts.reader.notes.watch(Owner::Edge, key, text.lines());
        }
        Some(text)
    });
    let texts = texts.collect();
    parts.reader.edge_findings.read(options, part, |_| Result::map(texts, |texts| (texts, 1)))
}

fn labels<'t>(text: &'t Text, listings: &[&[usize]]) -> Result<Vec<Cow<'t, str>>> {
    let lines: Vec<_> = text.lines().collect();
    let label = |listing: &&[usize]| {
        let (first, label) = (lines[listing[0]], one_category(lines[listing[0]]));
        if value::is_missing(&label) {
            let message = format!("the edge has no label; give it one, or pass {WAY_OUT}");
            return Err(text.error(first, message));
        }
        match listing[1..].iter().find(|&&line| one_category(lines[line]) != label) {
            Some(&other) => {
                let (label, line) = (quoted(&label), text.line(text.offset(first)));
                let message = format!(
                    "the same edge has the label {label} on line {line}; keep one, or pass {WAY_OUT}"
                );
                Err(text.error(lines[other], message))
            }
            None => Ok(label),
        }
    };
    listings.iter().map(label).collect()
}

/// The numbers of each arc, and how many it has.
fn sums(text: &Text, part: Part, listings: &[&[usize]]) -> Result<(Vec<f32>, usize)> {
    let (numbers, width) = attributes(text)?;
    let fault = |line, message| text.error(text.lines().nth(line).unwrap_or_default(), message);
    if part == Part::Weights && width != 1 && !listings.is_empty() {
        return Err(fault(0, format!("{}, where each edge needs 1", counted(width, "number"))));
    }
    let (mut sums, mut terms) = (Vec::with_capacity(listings.len() * width), Vec::new());
    for listing in listings {
        for column in 0..width {
            terms.clear();
            terms.extend(listing.iter().map(|line| numbers[line * width + column]));
            terms.sort_by(f32::total_cmp);
            let sum: f32 = terms.iter().sum();
            if !sum.is_finite() {
                let message = "the repeats of this edge add up past any 32-bit number; keep one";
                return Err(fault(listing[0], message.into()));
            }
            sums.push(sum);
        }
    }
    Ok((sums, width))
}
