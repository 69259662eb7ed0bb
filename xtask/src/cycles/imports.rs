//! Follows each path to the file that defines what it names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::modules::{Id, Modules, ROOT};

/// For a file and another, the names that the first takes from the second.
pub type Imports = BTreeMap<(PathBuf, PathBuf), BTreeSet<String>>;

pub fn of(modules: &Modules) -> Imports {
    let mut imports = Imports::new();
    let mut resolver = Resolver { modules, open: Vec::new() };
    for (id, module) in modules.all.iter().enumerate() {
        let uses = module.paths.uses.iter().map(|leaf| (&leaf.path, leaf.exported));
        for (path, exported) in uses.chain(module.paths.in_code.iter().map(|path| (path, false))) {
            for target in resolver.resolve(id, path) {
                let Target::Item(home, name) = target else { continue };
                let file = &modules.all[home].file;
                if *file != module.file && !(exported && modules.is_within(home, id)) {
                    let names = imports.entry((module.file.clone(), file.clone())).or_default();
                    names.insert(name.into());
                }
            }
        }
    }
    imports
}

enum Target<'m> {
    Module(Id),
    /// With the module that defines it.
    Item(Id, &'m str),
    /// Something of another crate.
    Foreign,
}

struct Resolver<'m> {
    modules: &'m Modules,
    /// The look-ups under way, since globs and `use fit::fit` lead back to themselves.
    open: Vec<(Id, &'m str)>,
}

impl<'m> Resolver<'m> {
    /// All that `path` may mean in the module `from`.
    fn resolve(&mut self, from: Id, path: &'m [String]) -> Vec<Target<'m>> {
        let mut targets = vec![Target::Module(from)];
        for (index, name) in path.iter().enumerate() {
            // A function may share a module's name, and only the module has members.
            if targets.iter().any(|target| matches!(target, Target::Module(_))) {
                targets.retain(|target| matches!(target, Target::Module(_)));
            }
            for target in std::mem::take(&mut targets) {
                let Target::Module(module) = target else {
                    targets.push(target);
                    continue;
                };
                let found = self.look_up(module, name);
                match (found.is_empty(), index) {
                    (false, _) => targets.extend(found),
                    (true, 0) => targets.push(Target::Foreign),
                    // The module has it, or this would not compile: a macro defines it there.
                    (true, _) => targets.push(Target::Item(module, name)),
                }
            }
        }
        targets
    }

    fn look_up(&mut self, id: Id, name: &'m str) -> Vec<Target<'m>> {
        let modules = self.modules;
        let module = &modules.all[id];
        match name {
            "crate" => return vec![Target::Module(ROOT)],
            "self" => return vec![Target::Module(id)],
            "super" => return Vec::from_iter(module.parent.map(Target::Module)),
            _ => {}
        }
        let children = module.children.iter().filter(|(child, _)| child == name);
        let mut found = Vec::from_iter(children.map(|&(_, child)| Target::Module(child)));
        found.extend(module.items.contains(name).then_some(Target::Item(id, name)));
        if id == ROOT {
            found.extend(modules.exported_macros.get(name).map(|&home| Target::Item(home, name)));
        }
        if self.open.contains(&(id, name)) {
            return found;
        }
        self.open.push((id, name));
        for leaf in module.paths.uses.iter().filter(|leaf| leaf.name.as_deref() == Some(name)) {
            found.extend(self.resolve(id, &leaf.path));
        }
        if found.is_empty() {
            for glob in module.paths.uses.iter().filter(|leaf| leaf.name.is_none()) {
                for target in self.resolve(id, &glob.path) {
                    if let Target::Module(source) = target {
                        found.extend(self.look_up(source, name));
                    }
                }
            }
        }
        self.open.pop();
        found
    }
}
