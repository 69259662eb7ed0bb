// graphcam: graph neural networks with per-node explanations, with no heap and no global state.
//
// The caller owns all memory. A pointer must be null, or valid for the count given with it; null
// and misaligned pointers are refused. Memory that a call writes must not overlap its other
// arguments. A handle points into the arrays that it was made from, so they must outlive it and
// not change during a call. Calls that write different memory may run at the same time.

#ifndef GRAPHCAM_H
#define GRAPHCAM_H

// Generated from the Rust source by `cargo xtask firmware header`.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Enumerations have 32 bits under any compiler and any -fshort-enums.
#if !defined(__cplusplus)
#define GRAPHCAM_ENUM(name) typedef int32_t name; enum name
#elif __cplusplus < 201103L
#define GRAPHCAM_ENUM(name) typedef int32_t name; enum
#else
#define GRAPHCAM_ENUM(name) enum name : int32_t
#endif

// What a call came to. Later releases may add values.
GRAPHCAM_ENUM(GraphcamStatus) {
  // Success.
  GRAPHCAM_STATUS_OK = 0,
  // An error that has no number of its own.
  GRAPHCAM_STATUS_OTHER = 1,
  // A pointer is null, a handle is not filled, or a count is out of range.
  GRAPHCAM_STATUS_BAD_ARGUMENT = 2,
  // A pointer is not aligned for its type. A model must start at a multiple of 4.
  GRAPHCAM_STATUS_MISALIGNED = 3,
  // The bytes do not start as a model file does.
  GRAPHCAM_STATUS_NOT_A_MODEL = 4,
  // The model is shorter or longer than its header says.
  GRAPHCAM_STATUS_WRONG_LENGTH = 5,
  // The model's checksum does not match its contents.
  GRAPHCAM_STATUS_DAMAGED = 6,
  // A newer release wrote the model.
  GRAPHCAM_STATUS_NEWER_FORMAT = 7,
  // The model has a section or layer that this release does not know.
  GRAPHCAM_STATUS_UNKNOWN_CONTENT = 8,
  // The model needs a cargo feature that this build lacks.
  GRAPHCAM_STATUS_UNSUPPORTED = 9,
  // The model's contents contradict each other.
  GRAPHCAM_STATUS_MALFORMED = 10,
  // The graph has no room for another node.
  GRAPHCAM_STATUS_TOO_MANY_NODES = 11,
  // The graph has no room for another arc.
  GRAPHCAM_STATUS_TOO_MANY_ARCS = 12,
  // An edge names a node that the graph does not have.
  GRAPHCAM_STATUS_NO_SUCH_NODE = 13,
  // The offsets do not rise from 0 to the number of arcs.
  GRAPHCAM_STATUS_BAD_OFFSETS = 14,
  // A node's neighbours are not in strictly ascending order.
  GRAPHCAM_STATUS_UNSORTED_NEIGHBOURS = 15,
  // The model needs one label for each node.
  GRAPHCAM_STATUS_WRONG_LABEL_COUNT = 16,
  // The model needs another number of attributes for each node.
  GRAPHCAM_STATUS_WRONG_ATTRIBUTE_COUNT = 17,
  // A node has a label that training never saw.
  GRAPHCAM_STATUS_UNKNOWN_LABEL = 18,
  // An attribute or a weight is infinite or NaN.
  GRAPHCAM_STATUS_NON_FINITE_INPUT = 19,
  // A value overflowed.
  GRAPHCAM_STATUS_NON_FINITE_RESULT = 20,
  // The graph is beyond the capacity of the workspace.
  GRAPHCAM_STATUS_WORKSPACE_TOO_SMALL = 21,
  // The processor flushes subnormal numbers to zero.
  GRAPHCAM_STATUS_FLUSH_TO_ZERO = 22,
  // The model carries no self-test.
  GRAPHCAM_STATUS_NO_SELF_TEST = 23,
  // A graph of the self-test gave another result than on the host.
  GRAPHCAM_STATUS_SELF_TEST_FAILED = 24,
  // The model needs one label for each edge.
  GRAPHCAM_STATUS_WRONG_EDGE_LABEL_COUNT = 25,
  // The model needs another number of attributes for each edge.
  GRAPHCAM_STATUS_WRONG_EDGE_ATTRIBUTE_COUNT = 26,
  // The model needs one weight for each edge.
  GRAPHCAM_STATUS_WRONG_EDGE_WEIGHT_COUNT = 27,
  // An edge has a label that training never saw.
  GRAPHCAM_STATUS_UNKNOWN_EDGE_LABEL = 28,
  // A value that picks a row of an embedding table is not the number of one.
  GRAPHCAM_STATUS_NOT_IN_TABLE = 29,
  // The graph has an edge twice, and the model was trained with repeats merged.
  GRAPHCAM_STATUS_PARALLEL_ARCS = 30
};

// What the logits of a model mean.
GRAPHCAM_ENUM(GraphcamTask) {
  // A logit for each class, of which one is right.
  GRAPHCAM_TASK_CLASSIFY = 0,
  // A logit for each label, of which any may hold.
  GRAPHCAM_TASK_MULTI_LABEL = 1,
  // A number for each target, in the target's own units.
  GRAPHCAM_TASK_REGRESS = 2
};

// What is wrong with an input. Later releases may add values.
GRAPHCAM_ENUM(GraphcamOutlierKind) {
  // An attribute of a node is out of range.
  GRAPHCAM_OUTLIER_KIND_NODE_ATTRIBUTE = 0,
  // An attribute of an arc is.
  GRAPHCAM_OUTLIER_KIND_EDGE_ATTRIBUTE = 1,
  // The weight of an arc is.
  GRAPHCAM_OUTLIER_KIND_EDGE_WEIGHT = 2,
  // All attributes of a node are equal, as those of a dead sensor are. In training none were.
  GRAPHCAM_OUTLIER_KIND_FLAT_NODE = 3
};

// A checked graph. `graphcam_graph_from_edges` or `graphcam_graph_from_csr` fills it.
typedef struct GraphcamGraph {
  size_t opaque[16];
} GraphcamGraph;

// What edges carry, in their own order. Leave null what the model does not read.
typedef struct GraphcamEdgeData {
  // One for each edge: see `graphcam_graph_set_labels`.
  const int32_t *labels;
  // Raw attributes, edge after edge.
  const float *attributes;
  // How many of those each edge has.
  size_t attributes_per_edge;
  // One for each edge.
  const float *weights;
} GraphcamEdgeData;

// A checked model. `graphcam_model_load` fills it.
typedef struct GraphcamModel {
  size_t opaque[48];
} GraphcamModel;

// What a run gives. It points into the workspace, and holds until that is used again.
typedef struct GraphcamResult {
  // The class with the highest logit; of equals, the first.
  size_t best_class;
  // The number of classes.
  size_t classes;
  // The number of nodes.
  size_t nodes;
  // A logit for each class; under a node-level model, node after node.
  const float *logits;
  // `cam[c * nodes + v]` is node `v`'s signed share of the logit of class `c`. Null after
  // `graphcam_predict`, and under a node-level model.
  const float *cam;
  // An integer model clipped a value, so the result is less exact.
  bool saturated;
  // False if a GESN used up its iterations before it reached its fixed point.
  bool converged;
  // The head is linear. Otherwise CAM is that of its linearisation at this graph.
  bool exact;
  // Each node has its own logits and class: see `graphcam_result_of_node`.
  bool node_level;
  // For each class, the part of its logit that belongs to no node. Null where `cam` is.
  const float *offsets;
  // An input is unlike those of training, as that of a dead or saturated sensor is. The result
  // may then be confident and wrong. `graphcam_find_outliers` tells which.
  bool out_of_range;
  // For the library's own use.
  size_t opaque[6];
} GraphcamResult;

// Called for the input features, as layer 0, and after each layer: to feed a watchdog, say.
typedef void (*GraphcamObserver)(void *context, size_t layer);

// An input that is unlike those of training.
typedef struct GraphcamOutlier {
  // What is wrong, and whether with a node or with an arc.
  GraphcamOutlierKind kind;
  // That node, or that arc's place among all neighbour lists.
  size_t index;
  // Which of its attributes; 0 for a weight, and for a flat node.
  size_t column;
  // The raw value.
  float value;
  // The lowest value that the column may have.
  float low;
  // The highest.
  float high;
} GraphcamOutlier;

// What answers `graphcam verify --port`. `graphcam_server_start` fills it.
typedef struct GraphcamServer {
  size_t opaque[128];
} GraphcamServer;

// Sends all `count` bytes to the host.
typedef void (*GraphcamSend)(void *context, const uint8_t *bytes, size_t count);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A status in a few words. Any number will do.
const char *graphcam_status_text(int32_t status);

// As `graphcam_graph_from_edges`, for a model that keeps parallel arcs: an edge that is given twice
// counts twice, so list an undirected edge once. `data` may be null. `storage` needs a word for each
// node; and for each arc one, and one more for each value that it carries. The edges and their data
// are free again afterwards.
GraphcamStatus graphcam_graph_from_edge_list(struct GraphcamGraph *graph,
                                             size_t nodes,
                                             const uint32_t *edges,
                                             size_t edge_count,
                                             bool directed,
                                             const struct GraphcamEdgeData *data,
                                             uint32_t *storage,
                                             size_t storage_words);

// Gives data to the arcs of a graph from `graphcam_graph_from_csr`, in the order of its
// `neighbours`. Nothing is copied.
GraphcamStatus graphcam_graph_set_arc_data(struct GraphcamGraph *graph,
                                           const struct GraphcamEdgeData *data);

// Classifies `graph`, and gives each node's share of each logit. The workspace need not be cleared.
GraphcamStatus graphcam_explain(const struct GraphcamModel *model,
                                const struct GraphcamGraph *graph,
                                uint32_t *workspace,
                                size_t workspace_words,
                                struct GraphcamResult *result);

// Gives the logits of `graphcam_explain`, without spreading them over the nodes.
GraphcamStatus graphcam_predict(const struct GraphcamModel *model,
                                const struct GraphcamGraph *graph,
                                uint32_t *workspace,
                                size_t workspace_words,
                                struct GraphcamResult *result);

// `graphcam_explain`, which passes `context` to `observer` on its way.
GraphcamStatus graphcam_explain_observed(const struct GraphcamModel *model,
                                         const struct GraphcamGraph *graph,
                                         uint32_t *workspace,
                                         size_t workspace_words,
                                         struct GraphcamResult *result,
                                         GraphcamObserver observer,
                                         void *context);

// Writes the softmax of a result's logits, or the sigmoid of each label's. `count` must be its
// number of logits. Regression has no probabilities, and gives `BAD_ARGUMENT`.
GraphcamStatus graphcam_probabilities(const struct GraphcamResult *result,
                                      float *probabilities,
                                      size_t count);

// Fills `of_node` with one node's logits and class, from the result of a node-level model.
GraphcamStatus graphcam_result_of_node(const struct GraphcamResult *result,
                                       size_t node,
                                       struct GraphcamResult *of_node);

// Builds a graph from `edge_count` pairs of nodes, `from, to, from, to, ...`, in any order.
// Repeats are merged. `storage` needs a word for each node, and two for each edge, or one if the
// graph is `directed`. The graph lives there, so `edges` is free again afterwards.
GraphcamStatus graphcam_graph_from_edges(struct GraphcamGraph *graph,
                                         size_t nodes,
                                         const uint32_t *edges,
                                         size_t edge_count,
                                         bool directed,
                                         uint32_t *storage,
                                         size_t storage_words);

// Checks a graph in compressed sparse row form, which may lie in flash. There are `nodes + 1`
// offsets, and the nodes that send to `v` are `neighbours[offsets[v]]` up to but not including
// `neighbours[offsets[v + 1]]`, in ascending order.
GraphcamStatus graphcam_graph_from_csr(struct GraphcamGraph *graph,
                                       size_t nodes,
                                       const uint32_t *offsets,
                                       const uint32_t *neighbours,
                                       size_t arcs);

// Gives each node a label. A label that is a whole number in the training data is that number;
// for a name, see `graphcam_label`.
GraphcamStatus graphcam_graph_set_labels(struct GraphcamGraph *graph,
                                         const int32_t *labels,
                                         size_t count);

// Gives the nodes their raw attributes: `count` values in all, node after node.
GraphcamStatus graphcam_graph_set_attributes(struct GraphcamGraph *graph,
                                             const float *attributes,
                                             size_t count);

// The label with this name, such as "C". It is the same for every model. Null, or text that is
// not UTF-8, counts as the empty name.
int32_t graphcam_label(const char *name);

// Checks the model at `bytes`, an address that is a multiple of 4, and ignores what follows it.
// So `length` is that of the model, or of its region of flash. No weight is copied.
GraphcamStatus graphcam_model_load(struct GraphcamModel *model,
                                   const uint8_t *bytes,
                                   size_t length);

// The number of classes; 0 unless the model is loaded.
size_t graphcam_model_classes(const struct GraphcamModel *model);

// The number of raw attributes that the model reads from each node; 0 unless it is loaded.
size_t graphcam_model_attributes(const struct GraphcamModel *model);

// The model's task. Under the other two, a "class" in this header is a label or a target.
GraphcamTask graphcam_model_task(const struct GraphcamModel *model);

// The number of raw attributes that the model reads from each edge; 0 unless it is loaded.
size_t graphcam_model_edge_attributes(const struct GraphcamModel *model);

// Whether an edge that is given twice counts twice, as in every model that reads edge data. Build
// its graphs with `graphcam_graph_from_edge_list`.
bool graphcam_model_keeps_parallel_arcs(const struct GraphcamModel *model);

// Under a linear head, the part of each logit that belongs to no node; null unless the model is
// loaded. A result's `offsets` have that under any head.
const float *graphcam_model_bias(const struct GraphcamModel *model);

// The CRC-32 that tells one model from another; 0 unless the model is loaded.
uint32_t graphcam_model_checksum(const struct GraphcamModel *model);

// Copies a class's name, in UTF-8 with a closing zero, into the `capacity` bytes at `name`.
// If there is no such class or the name does not fit, the status is `BAD_ARGUMENT`.
GraphcamStatus graphcam_model_class_name(const struct GraphcamModel *model,
                                         size_t class_index,
                                         char *name,
                                         size_t capacity);

// The same for the name of a node's attribute. A model whose data named no columns has none.
GraphcamStatus graphcam_model_column_name(const struct GraphcamModel *model,
                                          size_t column,
                                          char *name,
                                          size_t capacity);

// The bytes of the model's file; 0 unless it is loaded. A signature may follow them.
size_t graphcam_model_length(const struct GraphcamModel *model);

// The number that `graphcam stamp --version` gave the model; 0 if none, or unless it is loaded.
uint32_t graphcam_model_user_version(const struct GraphcamModel *model);

// A hash of the model's columns, labels, skeleton, task and classes; 0 unless it is loaded. Firmware
// that was built with the header of one model can take any other with the same hash.
uint32_t graphcam_model_schema_hash(const struct GraphcamModel *model);

// The words of workspace for every graph of up to `nodes` nodes and `arcs` arcs, where an
// undirected edge is two arcs; 0 unless the model is loaded.
size_t graphcam_model_workspace_words(const struct GraphcamModel *model, size_t nodes, size_t arcs);

// Explains the graphs that `graphcam self-test` stored in the model, and compares every bit with
// what the host computed.
GraphcamStatus graphcam_model_self_test(const struct GraphcamModel *model,
                                        uint32_t *workspace,
                                        size_t workspace_words);

// Sets `count` to the number of inputs of `graph` that are unlike those of training, and writes the
// first `capacity` of them to `outliers`. There are none if the model carries no ranges.
GraphcamStatus graphcam_find_outliers(const struct GraphcamModel *model,
                                      const struct GraphcamGraph *graph,
                                      struct GraphcamOutlier *outliers,
                                      size_t capacity,
                                      size_t *count);

// Loads a model as `graphcam_model_load` does, and runs its self-test. If either fails, the server
// still starts, and tells the host. A graph and its workspace share `memory`: the graph takes 5
// words, 2 for each node, and one for each arc and attribute.
GraphcamStatus graphcam_server_start(struct GraphcamServer *server,
                                     const uint8_t *model_bytes,
                                     size_t model_length,
                                     uint32_t *memory,
                                     size_t memory_words);

// Takes one byte from the host. If it completes a request, carries that out, and passes the reply
// with `context` to `send`. That may take as long as a run, so call it outside of interrupts.
GraphcamStatus graphcam_server_feed(struct GraphcamServer *server,
                                    uint8_t byte,
                                    GraphcamSend send,
                                    void *context);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GRAPHCAM_H */
