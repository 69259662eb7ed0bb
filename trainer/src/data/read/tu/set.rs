//! From the files to graphs.

use std::collections::BTreeSet;

use super::super::folder::{Folder, file_name};
use super::super::notes::Owner;
use super::super::reader::Reader;
use super::super::text::Text;
use super::membership::Membership;
use super::parts::{SetFiles, attributes, one_category};
use super::{edges, empty, targets};
use crate::Result;
use crate::data::graph::NodeIds;
use crate::data::{Annotated, NodeId, value};

pub(in super::super) fn read(
    reader: &mut Reader<'_>,
    folder: &mut Folder,
    prefix: &str,
) -> Result<()> {
    let options = reader.options;
    reader.name = file_name(prefix).into();
    let mut parts = SetFiles::new(reader, folder, prefix);
    let mut membership = Membership::read(&parts.required("graph_indicator")?)?;
    let arcs = membership.arcs(&parts.required("A")?)?;
    empty::add(&mut parts, &mut membership)?;
    let (nodes, graphs) = (membership.places.len(), membership.members.len());

    let classes = options.class_key("labels").map(|key| parts.optional(Owner::Graph, key, graphs));
    let classes = classes.transpose()?.flatten();
    let targets = targets::read(&mut parts, &membership, classes.is_some())?;
    let mut classes = classes.iter().flat_map(Text::lines).map(one_category);
    let is_target = |key: &str| {
        parts.find(Owner::Node, key).is_some_and(|part| targets.iter().any(|target| target == part))
    };
    options.check_features(is_target).map_err(|error| error.at(prefix))?;
    let label_key = options.label_key("labels").filter(|key| !is_target(key));
    let mut attribute_keys = options.attribute_keys("attributes");
    attribute_keys.retain(|key| !is_target(key));
    let labels = label_key.map(|key| parts.optional(Owner::Node, key, nodes));
    let labels = labels.transpose()?.flatten();
    let labels: Vec<_> = labels.iter().flat_map(Text::lines).map(one_category).collect();
    let mut blocks = Vec::new();
    for key in attribute_keys {
        let Some(text) = parts.optional(Owner::Node, key, nodes)? else { continue };
        blocks.push(attributes(&text)?);
        parts.reader.notes.watch(Owner::Node, key, text.lines());
    }
    let mut masks = Vec::new();
    for (pattern, key) in options.mask_keys() {
        masks.extend(parts.mask(key, nodes, &arcs)?.map(|mask| (pattern, mask)));
    }
    let mut edge_lists = edges::read(&mut parts, &arcs, &membership)?.into_iter();

    let (mut arcs_of, mut loops) = (vec![Vec::new(); graphs], BTreeSet::new());
    for arc in arcs {
        let [[graph, from], [_, to]] = arc.map(|node| membership.places[node as usize]);
        if from == to {
            loops.insert(arc[0]);
        } else {
            arcs_of[graph as usize].push([from, to]);
        }
    }
    reader.notes.loops_dropped += loops.len();
    for (members, arcs) in membership.members.iter().zip(arcs_of) {
        let mut graph =
            reader.graph_of_tu_arcs(members.len(), &arcs).map_err(|error| folder.error(error))?;
        graph.ids = ids(members);
        let members = || members.iter().map(|&node| node as usize);
        let rows = members().flat_map(|node| {
            blocks.iter().flat_map(move |(numbers, width)| &numbers[node * width..][..*width])
        });
        let mut graph = Annotated::new(graph)
            .with_labels(members().filter_map(|node| labels.get(node)))
            .with_attributes(rows.copied().collect::<Vec<_>>());
        for (pattern, mask) in &masks {
            graph = graph.with_mask(pattern, members().map(|node| mask[node]).collect::<Vec<_>>());
        }
        graph.edges = edge_lists.next().map(Box::new);
        graph.class = classes.next().as_deref().and_then(value::class);
        reader.add(graph)?;
    }
    Ok(())
}

fn ids(members: &[u32]) -> NodeIds {
    let id = |node: u32| i64::from(node) + 1;
    match *members {
        [first, .., last] if (last - first) as usize >= members.len() => {
            NodeIds::Listed(members.iter().map(|&node| NodeId::Number(id(node))).collect())
        }
        _ => NodeIds::CountedFrom(members.first().copied().map_or(1, id)),
    }
}
