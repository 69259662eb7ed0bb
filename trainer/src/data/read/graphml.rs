//! GraphML as networkx, igraph, Gephi and yEd write it. Nested graphs are flattened.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::limits;
use super::reader::Reader;
use super::record::Record;
use super::text::Text;
use crate::data::NodeId;
use crate::data::value;
use crate::wording::quoted;
use crate::{Error, Result};

pub(super) fn read(reader: &mut Reader<'_>, text: &Text) -> Result<()> {
    let mut xml = quick_xml::Reader::from_str(&text.body);
    xml.config_mut().expand_empty_elements = true;
    let mut parser = Parser {
        reader,
        text,
        xml,
        keys: HashMap::new(),
        defaults: Vec::new(),
        depth: 0,
        offset: 0,
    };
    while let Some(root) = parser.child(&mut String::new())? {
        if name(&root) != "graphml" {
            let root = quoted(name(&root));
            return Err(
                parser.error(format!("this XML is {root}, not GraphML; export it as GraphML"))
            );
        }
        parser.document()?;
    }
    Ok(())
}

struct Parser<'a, 'o, 't> {
    reader: &'a mut Reader<'o>,
    text: &'t Text,
    xml: quick_xml::Reader<&'t [u8]>,
    /// The name of each key, by its id.
    keys: HashMap<String, String>,
    /// What a key is for, its name and its default.
    defaults: Vec<[String; 3]>,
    depth: usize,
    /// Where the latest event starts.
    offset: usize,
}

/// An edge may come before its nodes, so its ends are looked up when the graph is complete.
struct Edge {
    ends: [NodeId; 2],
    directed: bool,
    offset: usize,
    /// The keys that are needed, with their values.
    data: Vec<(String, String)>,
}

fn name<'e>(element: &'e BytesStart<'_>) -> &'e str {
    element.local_name().into_inner()
}

impl<'t> Parser<'_, '_, 't> {
    fn error(&self, message: impl Display) -> Error {
        self.text.error_at(self.offset, message)
    }

    fn malformed(&self, cause: impl Display) -> Error {
        self.error(format!("not valid XML: {cause}"))
    }

    /// The next child of the open element, or `None` at its end. Text on the way joins `content`.
    fn child(&mut self, content: &mut String) -> Result<Option<BytesStart<'t>>> {
        loop {
            self.offset = self.xml.buffer_position() as usize;
            match self.xml.read_event().map_err(|error| self.malformed(error))? {
                Event::Start(_) if self.depth == limits::NESTING => {
                    let limit = limits::NESTING;
                    return Err(self
                        .error(format!("elements nested more than {limit} deep cannot be read")));
                }
                Event::Start(element) => {
                    self.depth += 1;
                    return Ok(Some(element));
                }
                Event::End(_) => {
                    self.depth -= 1;
                    return Ok(None);
                }
                Event::Eof if self.depth == 0 => return Ok(None),
                Event::Eof => {
                    return Err(
                        self.malformed("an element is still open; the file seems cut short")
                    );
                }
                Event::Text(text) => content.push_str(&text.into_inner()),
                Event::CData(text) => content.push_str(&text.into_inner()),
                // Only XML's own entities: those of a DOCTYPE could grow without bound.
                Event::GeneralRef(entity) => {
                    let entity = format!("&{};", entity.into_inner());
                    let plain = quick_xml::escape::unescape(&entity);
                    content.push_str(&plain.map_err(|_| {
                        self.malformed(format!(
                            "{} is not one of XML's own entities; write the character itself",
                            quoted(&entity)
                        ))
                    })?);
                }
                _ => {}
            }
        }
    }

    /// Calls `visit` with each child of the open element, and gives the text between them.
    /// `visit` must read its child to the end.
    fn children(
        &mut self,
        mut visit: impl FnMut(&mut Self, &BytesStart<'t>) -> Result<()>,
    ) -> Result<String> {
        let mut content = String::new();
        while let Some(child) = self.child(&mut content)? {
            visit(self, &child)?;
        }
        Ok(content)
    }

    /// The text of the open element, without that of its children.
    fn content(&mut self) -> Result<String> {
        self.children(|parser, _| parser.skip())
    }

    fn skip(&mut self) -> Result<()> {
        self.content().map(drop)
    }

    fn attribute<'e>(
        &self,
        element: &'e BytesStart<'_>,
        key: &str,
    ) -> Result<Option<Cow<'e, str>>> {
        let attribute = element.try_get_attribute(key).map_err(|error| self.malformed(error))?;
        let value = attribute.map(|found| found.normalized_value(XmlVersion::Implicit1_0));
        value.transpose().map_err(|error| self.malformed(error))
    }

    fn required<'e>(&self, element: &'e BytesStart<'_>, key: &str) -> Result<Cow<'e, str>> {
        let missing = || self.error(format!("<{}> needs the attribute {key}", name(element)));
        self.attribute(element, key)?.ok_or_else(missing)
    }

    fn document(&mut self) -> Result<()> {
        let visited = self.children(|parser, element| match name(element) {
            "key" => parser.key(element),
            "graph" => parser.whole_graph(element),
            _ => parser.skip(),
        });
        visited.map(drop)
    }

    fn key(&mut self, element: &BytesStart<'_>) -> Result<()> {
        let id = self.required(element, "id")?;
        let key = self.attribute(element, "attr.name")?.unwrap_or(id.clone()).trim().to_owned();
        let owner = self.attribute(element, "for")?.unwrap_or("all".into());
        self.children(|parser, child| {
            let content = parser.content()?;
            if name(child) == "default" && !content.trim().is_empty() {
                parser.defaults.push([owner.to_string(), key.clone(), content]);
            }
            Ok(())
        })?;
        self.keys.insert(id.into(), key);
        Ok(())
    }

    /// The name and the value of a `<data>`. Of yEd's drawing, only a node's text is kept.
    fn data(&mut self, element: &BytesStart<'_>) -> Result<Option<(String, String)>> {
        let id = self.required(element, "key")?;
        let key = self.keys.get(&*id).cloned().unwrap_or_else(|| id.into());
        let mut caption = None;
        let content = self.drawing(&mut caption)?;
        let found = caption.map_or((key, content), |caption| ("NodeLabel".into(), caption));
        Ok(Some(found).filter(|(_, value)| !value.trim().is_empty()))
    }

    fn drawing(&mut self, caption: &mut Option<String>) -> Result<String> {
        self.children(|parser, child| {
            let content = parser.drawing(caption)?;
            if name(child) == "NodeLabel" && !content.trim().is_empty() {
                caption.get_or_insert(content);
            }
            Ok(())
        })
    }

    fn whole_graph(&mut self, element: &BytesStart<'_>) -> Result<()> {
        let (mut record, mut edges) = (Record::new(self.text), Vec::new());
        record.own_id = self.attribute(element, "id")?.map(|id| ("id".into(), id.into()));
        for [owner, key, default] in &self.defaults {
            if matches!(owner.as_str(), "node" | "all") {
                let values = record.node_data.columns.entry(key.clone()).or_default();
                values.default = Some(default.clone());
            }
            let is_wanted = self.reader.needs_of_edge(key);
            if matches!(owner.as_str(), "edge" | "all") && is_wanted {
                let values = record.edge_data.columns.entry(key.clone()).or_default();
                values.default = Some(default.clone());
            }
            if matches!(owner.as_str(), "graph" | "all") {
                record.properties.insert(key.clone(), (default.clone(), self.offset));
            }
        }
        self.graph(element, &mut record, &mut edges, true)?;
        for Edge { ends, directed, offset, data } in edges {
            let [from, to] = ends.map(|id| {
                record.node(&id).ok_or_else(|| {
                    let id = quoted(&id.to_string());
                    self.text.error_at(
                        offset,
                        format!("an edge names node {id}, which has no <node>; add one"),
                    )
                })
            });
            data.iter().for_each(|(key, value)| record.set_on_next_edge(key, value));
            record.add_edge([from?, to?], directed, offset);
        }
        if let Some(key) = &self.reader.options.node_id {
            record.take_ids_from(key)?;
        }
        self.reader.add_record(record)
    }

    fn graph(
        &mut self,
        element: &BytesStart<'_>,
        record: &mut Record<'t>,
        edges: &mut Vec<Edge>,
        is_outermost: bool,
    ) -> Result<()> {
        let directed = match self
            .attribute(element, "edgedefault")?
            .map(|word| word.trim().to_lowercase())
            .as_deref()
        {
            Some("directed") => true,
            Some("undirected") | None => false,
            Some(_) => return Err(self.error("edgedefault must be \"directed\" or \"undirected\"")),
        };
        if !is_outermost {
            self.reader.notes.say("nested graphs were flattened, and a group counts as a node");
        }
        let visited = self.children(|parser, child| match name(child) {
            "node" => parser.node(child, record, edges),
            "edge" => parser.edge(child, directed, record, edges),
            "data" if is_outermost => {
                let data = parser.data(child)?;
                record.properties.extend(data.map(|(key, value)| (key, (value, parser.offset))));
                Ok(())
            }
            "hyperedge" => Err(parser.error("hyperedges cannot be read; replace each by a node with an edge to each of its ends")),
            _ => parser.skip(),
        });
        visited.map(drop)
    }

    fn node(
        &mut self,
        element: &BytesStart<'_>,
        record: &mut Record<'t>,
        edges: &mut Vec<Edge>,
    ) -> Result<()> {
        let node = record.add_node(value::exact_id(&self.required(element, "id")?), self.offset)?;
        let visited = self.children(|parser, child| match name(child) {
            "data" => {
                if let Some((key, value)) = parser.data(child)? {
                    record.node_data.set(node, &key, &value);
                }
                Ok(())
            }
            "graph" => parser.graph(child, record, edges, false),
            _ => parser.skip(),
        });
        visited.map(drop)
    }

    fn edge(
        &mut self,
        element: &BytesStart<'_>,
        usually_directed: bool,
        record: &mut Record<'t>,
        edges: &mut Vec<Edge>,
    ) -> Result<()> {
        let [from, to] = ["source", "target"].map(|key| self.required(element, key));
        let directed = self.attribute(element, "directed")?.map(|word| value::truth(word.trim()));
        let directed = directed
            .transpose()
            .map_err(|_| self.error("directed must be \"true\" or \"false\""))?;
        let edge = edges.len();
        edges.push(Edge {
            ends: [value::exact_id(&from?), value::exact_id(&to?)],
            directed: directed.unwrap_or(usually_directed),
            offset: self.offset,
            data: Vec::new(),
        });
        let visited = self.children(|parser, child| match name(child) {
            "data" => {
                let data = parser.data(child)?;
                edges[edge].data.extend(data.filter(|(key, _)| parser.reader.wants_of_edge(key)));
                Ok(())
            }
            "graph" => parser.graph(child, record, edges, false),
            _ => parser.skip(),
        });
        visited.map(drop)
    }
}
