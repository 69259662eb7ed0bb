//! Running a model.

use core::ffi::c_void;

use graphcam_protocol::Status;
use graphcam_runtime::{Embeddings, Prediction};

use crate::graph::GraphcamGraph;
use crate::model::GraphcamModel;
use crate::pointers::{array, array_mut, output, status, value};

/// What a run gives. It points into the workspace, and holds until that is used again.
#[repr(C)]
pub struct GraphcamResult {
    /// The class with the highest logit; of equals, the first.
    pub best_class: usize,
    /// The number of classes.
    pub classes: usize,
    /// The number of nodes.
    pub nodes: usize,
    /// A logit for each class; under a node-level model, node after node.
    pub logits: *const f32,
    /// `cam[c * nodes + v]` is node `v`'s signed share of the logit of class `c`. Null after
    /// `graphcam_predict`, and under a node-level model.
    pub cam: *const f32,
    /// An integer model clipped a value, so the result is less exact.
    pub saturated: bool,
    /// False if a GESN used up its iterations before it reached its fixed point.
    pub converged: bool,
    /// The head is linear. Otherwise CAM is that of its linearisation at this graph.
    pub exact: bool,
    /// Each node has its own logits and class: see `graphcam_result_of_node`.
    pub node_level: bool,
    /// For each class, the part of its logit that belongs to no node. Null where `cam` is.
    pub offsets: *const f32,
    /// An input is unlike those of training, as that of a dead or saturated sensor is. The result
    /// may then be confident and wrong. `graphcam_find_outliers` tells which.
    pub out_of_range: bool,
    /// For the library's own use.
    opaque: [usize; 6],
}

/// Called for the input features, as layer 0, and after each layer: to feed a watchdog, say.
pub type GraphcamObserver = Option<unsafe extern "C" fn(context: *mut c_void, layer: usize)>;

/// Classifies `graph`, and gives each node's share of each logit. The workspace need not be cleared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_explain(
    model: *const GraphcamModel,
    graph: *const GraphcamGraph,
    workspace: *mut u32,
    workspace_words: usize,
    result: *mut GraphcamResult,
) -> Status {
    // SAFETY: by the header's contract.
    unsafe { run(model, graph, workspace, workspace_words, result, true, &mut |_| {}) }
}

/// Gives the logits of `graphcam_explain`, without spreading them over the nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_predict(
    model: *const GraphcamModel,
    graph: *const GraphcamGraph,
    workspace: *mut u32,
    workspace_words: usize,
    result: *mut GraphcamResult,
) -> Status {
    // SAFETY: by the header's contract.
    unsafe { run(model, graph, workspace, workspace_words, result, false, &mut |_| {}) }
}

/// `graphcam_explain`, which passes `context` to `observer` on its way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_explain_observed(
    model: *const GraphcamModel,
    graph: *const GraphcamGraph,
    workspace: *mut u32,
    workspace_words: usize,
    result: *mut GraphcamResult,
    observer: GraphcamObserver,
    context: *mut c_void,
) -> Status {
    // SAFETY: by the header's contract.
    unsafe {
        run(model, graph, workspace, workspace_words, result, true, &mut |embeddings| {
            observer.inspect(|observer| observer(context, embeddings.layer()));
        })
    }
}

/// Writes the softmax of a result's logits, or the sigmoid of each label's. `count` must be its
/// number of logits. Regression has no probabilities, and gives `BAD_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_probabilities(
    result: *const GraphcamResult,
    probabilities: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        // SAFETY: by the header's contract.
        let (prediction, places) = unsafe { (kept(result)?, array_mut(probabilities, count)?) };
        if prediction.probabilities().len() != count || count == 0 {
            return Err(Status::BadArgument);
        }
        places.iter_mut().zip(prediction.probabilities()).for_each(|(to, from)| *to = from);
        Ok(())
    })
}

/// Fills `of_node` with one node's logits and class, from the result of a node-level model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_result_of_node(
    result: *const GraphcamResult,
    node: usize,
    of_node: *mut GraphcamResult,
) -> Status {
    status(|| {
        // SAFETY: by the header's contract. All zeros are a result with no classes.
        let (all, of_node) = unsafe { (kept(result), output(of_node)?.write(core::mem::zeroed())) };
        let prediction = all?.of_node(node).ok_or(Status::BadArgument)?;
        of_node.classes = prediction.logits().len();
        of_node.keep(prediction);
        Ok(())
    })
}

unsafe fn run(
    model: *const GraphcamModel,
    graph: *const GraphcamGraph,
    workspace: *mut u32,
    workspace_words: usize,
    result: *mut GraphcamResult,
    with_cam: bool,
    observer: &mut dyn FnMut(&Embeddings<'_>),
) -> Status {
    status(|| {
        // SAFETY: by the header's contract. All zeros are a result with no classes, which is what
        // a failed call leaves.
        let (result, model, graph, workspace) = unsafe {
            let result = output(result)?.write(core::mem::zeroed());
            (result, value(model)?, *value(graph)?, array_mut(workspace, workspace_words)?)
        };
        let prediction = if with_cam {
            let explanation = model.explain_observed(graph, workspace, observer)?;
            if !model.is_node_level() {
                (result.cam, result.offsets) =
                    (explanation.all_cam().as_ptr(), explanation.offsets().as_ptr());
            }
            *explanation
        } else {
            model.predict_observed(graph, workspace, observer)?
        };
        (result.nodes, result.classes) = (graph.nodes(), model.classes());
        (result.exact, result.node_level) = (model.is_exact(), model.is_node_level());
        result.keep(prediction);
        Ok(())
    })
}

impl GraphcamResult {
    fn keep(&mut self, prediction: Prediction<'_>) {
        const { assert!(size_of::<Prediction<'_>>() <= size_of::<[usize; 6]>()) };
        (self.best_class, self.logits) = (prediction.class(), prediction.logits().as_ptr());
        (self.saturated, self.converged) = (prediction.saturated(), prediction.converged());
        self.out_of_range = prediction.out_of_range();
        // SAFETY: it fits, as asserted above.
        unsafe { (&raw mut self.opaque).cast::<Prediction<'_>>().write(prediction) };
    }
}

/// The prediction in a result that a call has filled.
unsafe fn kept<'w>(result: *const GraphcamResult) -> Result<Prediction<'w>, Status> {
    // SAFETY: by the header's contract.
    let result = unsafe { array(result, 1) }?.first().filter(|result| result.classes > 0);
    let kept = &raw const result.ok_or(Status::BadArgument)?.opaque;
    // SAFETY: a result has classes only once it keeps a prediction.
    Ok(unsafe { kept.cast::<Prediction<'_>>().read() })
}
