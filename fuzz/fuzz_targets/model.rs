//! The model loader, and inference with whatever it accepts. Length and CRC are repaired, or no
//! mutation would get past them.

#![no_main]

use graphcam::ModelFile;
use graphcam::runtime::format::{CHECKSUM, Header};
use graphcam::runtime::{Graph, Label, Model};

/// A triangle with a self-loop, and an isolated node.
const OFFSETS: [u32; 5] = [0, 3, 5, 7, 7];
const NEIGHBOURS: [u32; 7] = [0, 1, 2, 0, 2, 0, 1];
const NODES: usize = OFFSETS.len() - 1;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(header) = Header::read(input).filter(|_| input.len() >= Header::BYTES + 4) else {
        return assert!(ModelFile::from_bytes(input).is_err());
    };
    let mut bytes = input[..input.len() - 4].to_vec();
    bytes.splice(..Header::BYTES, Header { length: input.len() as u32, ..header }.bytes());
    bytes.extend(CHECKSUM.checksum(&bytes).to_le_bytes());
    let Ok(file) = ModelFile::from_bytes(&bytes) else { return };
    drop((file.program(), file.provenance()));

    let model = file.runtime();
    let labels: Vec<_> = model.label_names().map(Label::named).collect();
    let labels: Vec<_> = labels.into_iter().cycle().take(NODES).collect();
    let attributes: Vec<_> = (0..NODES * model.attributes()).map(|i| i as f32 / 8.0).collect();
    let graph = Graph::new(&OFFSETS, &NEIGHBOURS).expect("sound lists");
    let graph = graph.with_labels(&labels).with_attributes(&attributes);
    let least = model.workspace_words(NODES, NEIGHBOURS.len());
    let fastest = model.fastest_workspace_words(NODES, NEIGHBOURS.len());
    let expected = bits(model.portable(), graph, least);
    model.with_each_kernels().for_each(|model| assert_eq!(bits(model, graph, fastest), expected));
    let _ = model.self_test(&mut vec![0; 1 << 12]);
});

/// The logits and CAM, which must not depend on the kernels or on the size of the workspace.
fn bits(model: Model<'_>, graph: Graph<'_>, words: usize) -> Option<Vec<u32>> {
    let mut workspace = vec![0; words];
    let result = model.explain(graph, &mut workspace).ok()?;
    let cam = (0..model.classes()).flat_map(|class| result.cam(class));
    Some(result.logits().iter().chain(cam).map(|value| value.to_bits()).collect())
}
