//! A model as C: its bytes, and constants for all that firmware has to agree with. It compiles as C99
//! and as C++98.

use std::collections::HashSet;

use graphcam_runtime::{Label, Model};

use crate::data::Skeleton;
use crate::export::Schema;
use crate::{Error, ModelFile, Result};

/// By which an earlier [`c_header`] is told from the user's own source.
pub(crate) const C_HEADER_START: &str = "/* The graphcam model";

/// A C header that holds the model as the aligned array `NAME_bytes`, macros that size a firmware's
/// arrays, and enumerations of the model's classes, columns, labels and sensors.
///
/// # Errors
///
/// When `name` is no C identifier.
pub fn c_header(model: &ModelFile, name: &str) -> Result<String> {
    let source = Source::new(model, name)?;
    let remark = "Include it in one source file: each that uses the array gets a copy.";
    Ok(source.header(remark, &source.array("static ")))
}

pub(super) struct Source<'m> {
    model: Model<'m>,
    schema: Schema,
    name: &'m str,
    upper: String,
}

impl<'m> Source<'m> {
    pub fn new(model: &'m ModelFile, name: &'m str) -> Result<Self> {
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_word || !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return Err(Error::new(format!(
                "{name:?} cannot name a C array; use letters, digits and _, and start with a letter"
            )));
        }
        let model = model.runtime();
        Ok(Self { model, schema: Schema::of_model(&model), name, upper: name.to_ascii_uppercase() })
    }

    /// The comment with which each file starts.
    pub fn opening(&self, remark: &str) -> String {
        let checksum = self.model.checksum();
        format!(
            "{C_HEADER_START} with the checksum {checksum:08x}, written by `graphcam embed`.\n * {remark} */\n"
        )
    }

    /// The constants, and then `rest`.
    pub fn header(&self, remark: &str, rest: &str) -> String {
        let (model, upper, schema) = (&self.model, &self.upper, &self.schema);
        let places = |names: &[String]| Vec::from_iter(names.iter().cloned().zip(0..));
        let codes = |names: &mut dyn Iterator<Item = &str>| {
            Vec::from_iter(names.map(|name| (name.to_owned(), Label::named(name).code())))
        };
        let labels = if schema.labels_are_ids && schema.skeleton.is_some() {
            Vec::new()
        } else {
            codes(&mut model.label_names())
        };
        let classes = Vec::from_iter(model.class_names().map(String::from));
        let sensors = schema.skeleton.as_ref().map_or(&[][..], |skeleton| &skeleton.nodes);
        let parts = [
            self.opening(remark),
            format!("#ifndef {upper}_GCAM_H\n#define {upper}_GCAM_H\n\n#include <stdint.h>\n"),
            self.sizes(),
            self.enumeration("class", "The place of each logit.", &places(&classes)),
            self.names("CLASSES", &classes),
            self.enumeration(
                "column",
                "The place of each attribute of a node.",
                &places(&schema.node_columns),
            ),
            self.names("COLUMNS", &schema.node_columns),
            self.enumeration(
                "edge_column",
                "The place of each attribute of an edge.",
                &places(&schema.edge_columns),
            ),
            self.enumeration("label", "The labels of nodes.", &labels),
            self.enumeration(
                "edge_label",
                "The labels of edges.",
                &codes(&mut model.edge_label_names()),
            ),
            self.enumeration(
                "sensor",
                "The nodes that all graphs of training had.",
                &places(sensors),
            ),
            self.names("SENSORS", sensors),
            schema.skeleton.as_ref().map(|skeleton| self.skeleton(skeleton)).unwrap_or_default(),
            rest.into(),
            "#endif\n".into(),
        ];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
    }

    fn sizes(&self) -> String {
        let (model, upper) = (&self.model, &self.upper);
        let fixed = model.workspace_words(0, 0);
        let [per_node, per_arc] =
            [model.workspace_words(1, 0), model.workspace_words(0, 1)].map(|words| words - fixed);
        let (classes, attributes, edge_attributes) =
            (model.classes(), model.attributes(), model.edge_attributes());
        let (version, hash) = (model.user_version(), model.schema_hash());
        let of_graph = if model.keeps_parallel_arcs() { 8 } else { 5 };
        let of_node = 1 + usize::from(model.label_names().next().is_some()) + attributes;
        let of_arc = 1
            + model.edge_labels().min(1)
            + edge_attributes
            + usize::from(model.reads_edge_weights());
        format!(
            "\
#define {upper}_CLASSES {classes}
#define {upper}_ATTRIBUTES {attributes}
#define {upper}_EDGE_ATTRIBUTES {edge_attributes}

/* Another model with this graphcam_model_schema_hash can take this one's place. */
#define {upper}_SCHEMA_HASH {hash:#010x}ul
#define {upper}_USER_VERSION {version}ul

/* The uint32_t words of workspace for every graph up to this size. An edge is two arcs. */
#define {upper}_WORKSPACE_WORDS(nodes, arcs) ({fixed}ul + {per_node}ul * (nodes) + {per_arc}ul * (arcs))

/* The same for graphcam_server_start, which also keeps the graph that it is sent. */
#define {upper}_SERVER_WORDS(nodes, arcs) \\
    ({upper}_WORKSPACE_WORDS(nodes, arcs) + {of_graph}ul + {of_node}ul * (nodes) + {of_arc}ul * (arcs))
"
        )
    }

    fn enumeration(&self, noun: &str, remark: &str, items: &[(String, i32)]) -> String {
        let (mut taken, prefix) =
            (HashSet::new(), format!("{}_{}", self.upper, noun.to_ascii_uppercase()));
        let item = |(name, value): &(String, i32)| {
            let word = identifier(name);
            let mut spellings =
                [word.clone()].into_iter().chain((2..).map(|count| format!("{word}_{count}")));
            let word = spellings.find(|word| taken.insert(word.clone())).unwrap_or_default();
            format!("    {prefix}_{word} = {}", literal(*value))
        };
        match Vec::from_iter(items.iter().map(item)).join(",\n") {
            lines if lines.is_empty() => lines,
            lines => format!("/* {remark} */\nenum {{\n{lines}\n}};\n"),
        }
    }

    fn names(&self, plural: &str, names: &[String]) -> String {
        if names.is_empty() {
            String::new()
        } else {
            self.list(&format!("NAMES_OF_{plural}"), names.iter().map(|name| string(name)))
        }
    }

    /// A macro that initialises an array, which C does not allow to be empty.
    fn list(&self, name: &str, items: impl Iterator<Item = String>) -> String {
        let mut items = Vec::from_iter(items);
        items.resize(items.len().max(1), "0".into());
        let lines = Vec::from_iter(items.chunks(8).map(|line| line.join(", ")));
        format!("#define {}_{name} {{ \\\n    {} \\\n}}\n", self.upper, lines.join(", \\\n    "))
    }

    fn skeleton(&self, Skeleton { nodes, arcs }: &Skeleton) -> String {
        let upper = &self.upper;
        let offsets =
            (0..=nodes.len()).map(|node| arcs.partition_point(|arc| (arc[1] as usize) < node));
        let labels = nodes.iter().map(|id| literal(Label::named(id).code()));
        format!(
            "/* Their edges, for graphcam_graph_from_csr. */\n#define {upper}_SENSORS {}\n#define {upper}_ARCS {}\n{}{}{}",
            nodes.len(),
            arcs.len(),
            self.list("SKELETON_OFFSETS", offsets.map(|offset| offset.to_string())),
            self.list("SKELETON_NEIGHBOURS", arcs.iter().map(|[from, _]| from.to_string())),
            if self.schema.labels_are_ids {
                self.list("SKELETON_LABELS", labels)
            } else {
                String::new()
            }
        )
    }

    /// The definition of the model's bytes.
    pub fn array(&self, linkage: &str) -> String {
        let line = |bytes: &[u8]| -> String {
            let numbers: String = bytes.iter().map(|byte| format!(" {byte:#04x},")).collect();
            format!("   {numbers}\n")
        };
        let (name, bytes) = (self.name, self.model.bytes());
        let (length, lines) = (bytes.len(), String::from_iter(bytes.chunks(16).map(line)));
        format!(
            "\
#if defined(__GNUC__) || defined(__clang__) || defined(__CC_ARM)
__attribute__((aligned(32), unused))
#elif defined(__cplusplus)
alignas(32)
#else
_Alignas(32)
#endif
{linkage}const uint8_t {name}_bytes[{length}] = {{
{lines}}};
"
        )
    }

    /// The declaration and the definition of a function that makes a graph of the skeleton, if there is one.
    pub fn graph_function(&self) -> Option<[String; 2]> {
        let (name, upper) = (self.name, &self.upper);
        let head =
            format!("GraphcamStatus {name}_graph(GraphcamGraph *graph, const float *attributes)");
        let labels = format!(
            "    static const int32_t labels[] = {upper}_SKELETON_LABELS;
    if (status == GRAPHCAM_STATUS_OK) status = graphcam_graph_set_labels(graph, labels, {upper}_SENSORS);\n"
        );
        let labels = if self.schema.labels_are_ids { &labels } else { "" };
        let declaration = format!(
            "/* Makes the graph of the sensors. `attributes` has {upper}_ATTRIBUTES raw values for each, and is\n \
             * not copied: write the next window into it, and use the graph again. */\n{head};\n"
        );
        let definition = format!(
            "{head} {{
    static const uint32_t offsets[] = {upper}_SKELETON_OFFSETS;
    static const uint32_t neighbours[] = {upper}_SKELETON_NEIGHBOURS;
    GraphcamStatus status = graphcam_graph_from_csr(graph, {upper}_SENSORS, offsets, neighbours, {upper}_ARCS);
{labels}    if (status != GRAPHCAM_STATUS_OK) return status;
    return graphcam_graph_set_attributes(graph, attributes, {upper}_SENSORS * {upper}_ATTRIBUTES);
}}
"
        );
        self.schema.skeleton.as_ref().map(|_| [declaration, definition])
    }
}

/// `AX_MEAN` for `ax (mean)`. C++ reserves names with two underscores in a row.
fn identifier(name: &str) -> String {
    let spelled = name.char_indices().take(LONGEST).map(|(place, c)| match c {
        '-' if place == 0 => "MINUS_".into(),
        _ if c.is_ascii_alphanumeric() => c.to_ascii_uppercase().into(),
        _ if c.is_alphanumeric() => format!("_U{:04X}_", u32::from(c)),
        _ => "_".into(),
    });
    let spelled = String::from_iter(spelled);
    let word = Vec::from_iter(spelled.split('_').filter(|part| !part.is_empty())).join("_");
    if word.is_empty() { "UNNAMED".into() } else { word }
}

/// The characters of a name that are kept. C99 promises no long strings.
const LONGEST: usize = 200;

/// A string literal. `?` could start a trigraph.
fn string(text: &str) -> String {
    let text = String::from_iter(text.chars().take(LONGEST));
    let escaped = text.bytes().map(|byte| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", String::from_iter(escaped))
}

fn literal(value: i32) -> String {
    if value == i32::MIN { "-2147483647 - 1".into() } else { value.to_string() }
}
