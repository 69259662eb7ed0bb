//! The paths that a piece of code spells out.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

/// The segments of a path.
pub type Segments = Vec<String>;

/// One leaf of a `use` item.
pub struct Use {
    pub path: Segments,
    /// What it is called where it is imported, or `None` for a glob.
    pub name: Option<String>,
    /// Whether it has a `pub` of any kind.
    pub exported: bool,
}

#[derive(Default)]
pub struct Paths {
    /// Those within functions too.
    pub uses: Vec<Use>,
    pub in_code: BTreeSet<Segments>,
    /// The variables of the function that is being visited, which hide items of their name.
    variables: BTreeSet<String>,
}

/// Whether these are the attributes of something under `#[cfg(test)]`.
pub fn only_in_tests(attributes: &[Attribute]) -> bool {
    let mut conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.any(|cfg| cfg.parse_args::<syn::Ident>().is_ok_and(|word| word == "test"))
}

impl Paths {
    fn note(&mut self, path: Segments) {
        if !matches!(&path[..], [name] if self.variables.contains(name)) {
            self.in_code.insert(path);
        }
    }

    fn flatten(&mut self, tree: &UseTree, mut path: Segments, exported: bool) {
        let (last, rename) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.flatten(&step.tree, path, exported);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|t| self.flatten(t, path.clone(), exported));
            }
            UseTree::Glob(_) => {
                // So that it means the module, and not a function of the same name.
                path.push("self".into());
                return self.uses.push(Use { path, name: None, exported });
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.push(last.to_string());
        let name = rename.or_else(|| path.iter().rfind(|name| *name != "self").cloned());
        self.uses.push(Use { path, name, exported });
    }

    fn in_function(&mut self, attributes: &[Attribute], visit: impl FnOnce(&mut Self)) {
        if !only_in_tests(attributes) {
            let outer = std::mem::take(&mut self.variables);
            visit(self);
            self.variables = outer;
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(item) if only_in_tests(&item.attrs) || item.leading_colon.is_some() => {}
            Item::Use(item) => {
                let exported = !matches!(item.vis, syn::Visibility::Inherited);
                self.flatten(&item.tree, Vec::new(), exported);
            }
            Item::Impl(block) if only_in_tests(&block.attrs) => {}
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.in_function(&function.attrs, |paths| visit::visit_item_fn(paths, function));
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.in_function(&function.attrs, |paths| visit::visit_impl_item_fn(paths, function));
    }

    /// The value comes first, as it cannot see the variable: `let run = run();`.
    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().for_each(|init| self.visit_local_init(init));
        self.visit_pat(&local.pat);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.variables.insert(pattern.ident.to_string());
        visit::visit_pat_ident(self, pattern);
    }

    /// `pub(in crate::study)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            self.note(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// The arguments of macros and attributes have no grammar, so any `a::b::c` there counts.
    fn visit_token_stream(&mut self, stream: &TokenStream) {
        let tokens = Vec::from_iter(stream.clone());
        let is =
            |token: &TokenTree, sign| matches!(token, TokenTree::Punct(p) if p.as_char() == sign);
        let mut rest = &tokens[..];
        while let [token, after @ ..] = rest {
            rest = after;
            match (token, after) {
                (TokenTree::Group(group), _) => self.visit_token_stream(&group.stream()),
                // Neither a field nor a method is a path, but the end of a range may be.
                (_, [TokenTree::Ident(_), after @ ..]) if is(token, '.') => rest = after,
                (_, [next, after @ ..]) if is(token, '.') && is(next, '.') => rest = after,
                (TokenTree::Ident(first), _) => {
                    let mut path = vec![first.to_string()];
                    while let [a, b, TokenTree::Ident(next), after @ ..] = rest
                        && is(a, ':')
                        && is(b, ':')
                    {
                        path.push(next.to_string());
                        rest = after;
                    }
                    self.note(path);
                }
                _ => {}
            }
        }
    }
}
