//! A crate's tree of modules, with what each defines and mentions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use syn::visit::Visit;
use syn::{Attribute, Expr, ExprLit, Item, ItemMod, Lit};
use xshell::Shell;

use super::paths::{Paths, only_in_tests};

/// A module's place in [`Modules`].
pub type Id = usize;

pub const ROOT: Id = 0;

#[derive(Default)]
pub struct Module {
    /// An inline module has its parent's.
    pub file: PathBuf,
    pub parent: Option<Id>,
    /// Several have one name when a `cfg` chooses among them.
    pub children: Vec<(String, Id)>,
    pub items: BTreeSet<String>,
    pub paths: Paths,
}

/// Under every `cfg` at once, but for `test`.
#[derive(Default)]
pub struct Modules {
    pub all: Vec<Module>,
    /// `#[macro_export]` names a macro at the root, wherever it is defined.
    pub exported_macros: BTreeMap<String, Id>,
}

impl Modules {
    pub fn read(sh: &Shell, root: &Path) -> Result<Self> {
        let mut modules = Self::default();
        modules.add_file(sh, root, None, folder_of(root))?;
        Ok(modules)
    }

    /// Whether `module` is `ancestor` or lies below it.
    pub fn is_within(&self, module: Id, ancestor: Id) -> bool {
        std::iter::successors(Some(module), |&id| self.all[id].parent).any(|id| id == ancestor)
    }

    fn add_file(
        &mut self,
        sh: &Shell,
        file: &Path,
        parent: Option<Id>,
        folder: &Path,
    ) -> Result<Id> {
        let syntax = syn::parse_file(&sh.read_file(file)?)
            .with_context(|| format!("could not parse {}", file.display()))?;
        self.add(
            sh,
            Module { file: file.into(), parent, ..Module::default() },
            &syntax.items,
            folder,
        )
    }

    /// `folder` holds the files of its children.
    fn add(&mut self, sh: &Shell, module: Module, items: &[Item], folder: &Path) -> Result<Id> {
        let id = self.all.len();
        self.all.push(module);
        for item in items {
            match item {
                Item::Mod(child) if only_in_tests(&child.attrs) => {}
                Item::Mod(child) => {
                    let added = self.add_child(sh, id, child, folder)?;
                    self.all[id].children.push((child.ident.to_string(), added));
                }
                _ => {
                    self.all[id].items.extend(name_of(item));
                    self.all[id].paths.visit_item(item);
                }
            }
            if let Item::Macro(definition) = item
                && attribute(&definition.attrs, "macro_export").is_some()
            {
                self.exported_macros.extend(name_of(item).map(|name| (name, id)));
            }
        }
        Ok(id)
    }

    fn add_child(&mut self, sh: &Shell, parent: Id, child: &ItemMod, folder: &Path) -> Result<Id> {
        let (file, parent) = (self.all[parent].file.clone(), Some(parent));
        let folder = folder.join(child.ident.to_string());
        if let Some((_, items)) = &child.content {
            return self.add(sh, Module { file, parent, ..Module::default() }, items, &folder);
        }
        if let Some(path) = path_attribute(&child.attrs) {
            let file = folder_of(&file).join(path);
            return self.add_file(sh, &file, parent, folder_of(&file));
        }
        let beside = folder.with_extension("rs");
        let file = if sh.path_exists(&beside) { beside } else { folder.join("mod.rs") };
        self.add_file(sh, &file, parent, &folder)
    }
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        Item::Union(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

fn attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident(name))
}

fn path_attribute(attributes: &[Attribute]) -> Option<String> {
    match &attribute(attributes, "path")?.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().expect("a file is in a folder")
}
