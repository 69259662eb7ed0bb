//! Finds files of a crate that import each other, directly or through others.
//!
//! A file imports another when it names something that the other defines, through however many
//! re-exports. Declaring a child, or re-exporting from one, is no import. Names are all it sees:
//! not a method call, a path in a string, or what a macro expands to.

mod imports;
mod modules;
mod paths;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use imports::Imports;
use modules::Modules;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use xshell::{Shell, cmd};

pub fn check(sh: &Shell) -> Result<()> {
    let roots = crate_roots(sh)?;
    let mut found = 0;
    for root in &roots {
        let imports = imports::of(&Modules::read(sh, root)?);
        for files in cycles(&imports) {
            println!("{}", describe(&files, &imports));
            found += 1;
        }
    }
    ensure!(found == 0, "import cycles: {found}; move what their files share into one below them");
    eprintln!("No import cycle in {} crates", roots.len());
    Ok(())
}

/// The first file of every library, program, test and build script, in whichever workspace.
fn crate_roots(sh: &Shell) -> Result<BTreeSet<PathBuf>> {
    let list = cmd!(sh, "git ls-files --cached --others --exclude-standard '*Cargo.toml'");
    let repository = sh.current_dir().canonicalize()?;
    let mut roots = BTreeSet::new();
    for manifest in list.read()?.lines().filter(|manifest| sh.path_exists(manifest)) {
        let metadata =
            cmd!(sh, "cargo metadata --format-version 1 --no-deps --manifest-path {manifest}");
        let metadata: serde_json::Value = serde_json::from_str(&metadata.read()?)?;
        for package in metadata["packages"].as_array().context("cargo lists no packages")? {
            for target in package["targets"].as_array().context("cargo lists no targets")? {
                let root = Path::new(target["src_path"].as_str().context("cargo gives no path")?);
                roots.insert(root.canonicalize()?.strip_prefix(&repository)?.to_owned());
            }
        }
    }
    ensure!(!roots.is_empty(), "git lists no Cargo.toml");
    Ok(roots)
}

/// The largest groups of files in which each leads to all the others.
fn cycles(imports: &Imports) -> BTreeSet<BTreeSet<&Path>> {
    let edges = imports.keys().map(|(from, to)| (from.as_path(), to.as_path()));
    let groups = tarjan_scc(&DiGraphMap::<_, ()>::from_edges(edges));
    groups.into_iter().filter(|files| files.len() > 1).map(BTreeSet::from_iter).collect()
}

fn describe(files: &BTreeSet<&Path>, imports: &Imports) -> String {
    let mut text = format!("{} files import each other:\n", files.len());
    for ((from, to), names) in imports {
        if files.contains(from.as_path()) && files.contains(to.as_path()) {
            let names = Vec::from_iter(names.iter().map(String::as_str)).join(", ");
            text += &format!("  {} -> {} ({names})\n", from.display(), to.display());
        }
    }
    text
}
