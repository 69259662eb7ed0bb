//! Loading a model, and what it says of itself.

use core::ffi::c_char;

use graphcam_protocol::Status;
use graphcam_runtime::{Model, Task};

use crate::pointers::{Handle, array, array_mut, fill, status, value};

/// A checked model. `graphcam_model_load` fills it.
#[repr(C)]
pub struct GraphcamModel {
    opaque: [usize; 48],
}

impl Handle for GraphcamModel {
    type Value = Model<'static>;
    const FILLED: u32 = u32::from_le_bytes(*b"gcMo");
}

/// Checks the model at `bytes`, an address that is a multiple of 4, and ignores what follows it.
/// So `length` is that of the model, or of its region of flash. No weight is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_load(
    model: *mut GraphcamModel,
    bytes: *const u8,
    length: usize,
) -> Status {
    // SAFETY: by the header's contract.
    unsafe { fill(model, || Ok(Model::from_region(array(bytes, length)?)?)) }
}

/// The number of classes; 0 unless the model is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_classes(model: *const GraphcamModel) -> usize {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.map_or(0, Model::classes)
}

/// The number of raw attributes that the model reads from each node; 0 unless it is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_attributes(model: *const GraphcamModel) -> usize {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.map_or(0, Model::attributes)
}

/// What the logits of a model mean.
#[repr(i32)]
pub enum GraphcamTask {
    /// A logit for each class, of which one is right.
    Classify = 0,
    /// A logit for each label, of which any may hold.
    MultiLabel = 1,
    /// A number for each target, in the target's own units.
    Regress = 2,
}

/// The model's task. Under the other two, a "class" in this header is a label or a target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_task(model: *const GraphcamModel) -> GraphcamTask {
    // SAFETY: by the header's contract.
    match unsafe { value(model) }.map(Model::task) {
        Ok(Task::MultiLabel) => GraphcamTask::MultiLabel,
        Ok(Task::Regress) => GraphcamTask::Regress,
        _ => GraphcamTask::Classify,
    }
}

/// The number of raw attributes that the model reads from each edge; 0 unless it is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_edge_attributes(model: *const GraphcamModel) -> usize {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.map_or(0, Model::edge_attributes)
}

/// Whether an edge that is given twice counts twice, as in every model that reads edge data. Build
/// its graphs with `graphcam_graph_from_edge_list`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_keeps_parallel_arcs(model: *const GraphcamModel) -> bool {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.is_ok_and(Model::keeps_parallel_arcs)
}

/// Under a linear head, the part of each logit that belongs to no node; null unless the model is
/// loaded. A result's `offsets` have that under any head.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_bias(model: *const GraphcamModel) -> *const f32 {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.map_or(core::ptr::null(), |model| model.bias().as_ptr())
}

/// The CRC-32 that tells one model from another; 0 unless the model is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_checksum(model: *const GraphcamModel) -> u32 {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.map_or(0, Model::checksum)
}

/// Copies a class's name, in UTF-8 with a closing zero, into the `capacity` bytes at `name`.
/// If there is no such class or the name does not fit, the status is `BAD_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_class_name(
    model: *const GraphcamModel,
    class_index: usize,
    name: *mut c_char,
    capacity: usize,
) -> Status {
    // SAFETY: by the header's contract.
    status(|| unsafe { copy_name(value(model)?.class_names().nth(class_index), name, capacity) })
}

/// The same for the name of a node's attribute. A model whose data named no columns has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_column_name(
    model: *const GraphcamModel,
    column: usize,
    name: *mut c_char,
    capacity: usize,
) -> Status {
    // SAFETY: by the header's contract.
    status(|| unsafe { copy_name(value(model)?.column_names().nth(column), name, capacity) })
}

unsafe fn copy_name(text: Option<&str>, name: *mut c_char, capacity: usize) -> Result<(), Status> {
    // SAFETY: by the header's contract.
    let name = unsafe { array_mut(name.cast::<u8>(), capacity) }?;
    let text = text.filter(|text| text.len() < name.len()).ok_or(Status::BadArgument)?;
    name.iter_mut().zip(text.bytes().chain([0])).for_each(|(to, from)| *to = from);
    Ok(())
}

/// The bytes of the model's file; 0 unless it is loaded. A signature may follow them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_length(model: *const GraphcamModel) -> usize {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.map_or(0, |model| model.bytes().len())
}

/// The number that `graphcam stamp --version` gave the model; 0 if none, or unless it is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_user_version(model: *const GraphcamModel) -> u32 {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.map_or(0, Model::user_version)
}

/// A hash of the model's columns, labels, skeleton, task and classes; 0 unless it is loaded. Firmware
/// that was built with the header of one model can take any other with the same hash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_schema_hash(model: *const GraphcamModel) -> u32 {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.map_or(0, Model::schema_hash)
}

/// The words of workspace for every graph of up to `nodes` nodes and `arcs` arcs, where an
/// undirected edge is two arcs; 0 unless the model is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_workspace_words(
    model: *const GraphcamModel,
    nodes: usize,
    arcs: usize,
) -> usize {
    // SAFETY: by the header's contract.
    unsafe { value(model) }.map_or(0, |model| model.workspace_words(nodes, arcs))
}

/// Explains the graphs that `graphcam self-test` stored in the model, and compares every bit with
/// what the host computed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_model_self_test(
    model: *const GraphcamModel,
    workspace: *mut u32,
    workspace_words: usize,
) -> Status {
    status(|| {
        // SAFETY: by the header's contract.
        let (model, workspace) = unsafe { (value(model)?, array_mut(workspace, workspace_words)?) };
        model.self_test(workspace)?;
        Ok(())
    })
}
