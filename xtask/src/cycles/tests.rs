use super::*;

/// The cycles of a crate whose root is the first of `files`, each as its files' names.
fn cycles_of(files: &[(&str, &str)]) -> Vec<String> {
    let sh = Shell::new().unwrap();
    let folder = sh.create_temp_dir().unwrap();
    sh.change_dir(folder.path());
    files.iter().for_each(|(name, code)| sh.write_file(name, code).unwrap());
    let imports = imports::of(&Modules::read(&sh, Path::new(files[0].0)).unwrap());
    let names = |files: BTreeSet<&Path>| {
        Vec::from_iter(files.iter().map(|file| file.to_str().unwrap())).join(" ")
    };
    cycles(&imports).into_iter().map(names).collect()
}

/// Where b.rs imports a.rs, and the root re-exports b.rs.
fn cycles_with(a: &str) -> Vec<String> {
    let root = "mod a; mod b; pub use b::{B, b, run as go};";
    let b = "use crate::a::A; pub struct B; pub fn b() {} pub fn run() {} define!(Made);
             #[macro_export] macro_rules! shout { () => {} }";
    cycles_of(&[("lib.rs", root), ("a.rs", &format!("pub struct A; {a}")), ("b.rs", b)])
}

#[test]
fn every_way_of_naming_an_item_closes_a_cycle() {
    for code in [
        "use crate::b::B;",
        "use super::{b::{B as _}};",
        "use crate::B;",
        "use crate::go;",
        "use crate::b::Made;",
        "pub use crate::b::B;",
        "use crate::b::{self}; fn f() { b::run() }",
        "use crate::b::*; fn f() { run() }",
        "use crate::b::*; fn f() { let run = run(); }",
        "use super::*; fn f(_: Vec<B>) {}",
        "fn f() { use crate::B; }",
        "fn f() { crate::b() }",
        "fn f() { crate::B::new() }",
        "fn f() { crate::shout!() }",
        "fn f() { assert!((0..crate::b::run()).is_empty()) }",
        "macro_rules! m { () => { $crate::B } }",
        "#[arg(help = crate::B)] struct S;",
        "mod inner { use super::super::B; }",
        "#[cfg(not(test))] mod inner { use crate::B; }",
    ] {
        assert_eq!(cycles_with(code), ["a.rs b.rs"], "{code}");
    }
}

#[test]
fn tests_comments_and_namesakes_do_not() {
    for code in [
        "#[cfg(test)] mod tests { use crate::B; }",
        "#[cfg(test)] mod in_a_file;",
        "#[cfg(test)] use crate::B;",
        "#[cfg(test)] fn f(_: crate::B) {}",
        "/// See [`crate::B`].\nfn f() {}",
        "use crate::b::{self};",
        "use other::b; fn f() { b::run() }",
        "use crate::b::*; fn run() {} fn f() { run() }",
        "use crate::b::*; fn f(run: u8) -> u8 { run }",
        "use crate::b::*; fn f() { assert!(x.run()) }",
    ] {
        assert_eq!(cycles_with(code), [""; 0], "{code}");
    }
}

#[test]
fn a_parent_may_list_and_export_a_child_that_imports_it_but_not_use_it() {
    let cycles = |parent: &str| {
        let parent = format!("mod child; pub use child::run; const N: u8 = 1; {parent}");
        let child = "pub fn run() -> u8 { super::N }";
        cycles_of(&[("lib.rs", "mod p;"), ("p/mod.rs", &parent), ("p/child.rs", child)])
    };
    assert_eq!(cycles(""), [""; 0]);
    assert_eq!(cycles("fn f() { run(); }"), ["p/child.rs p/mod.rs"]);
    assert_eq!(cycles("use child::run as _;"), ["p/child.rs p/mod.rs"]);
}

#[test]
fn a_long_cycle_is_given_whole_and_without_its_neighbours() {
    let files = [
        ("lib.rs", "mod a; #[path = \"far/away.rs\"] mod c; mod leaf; use a::A;"),
        ("a.rs", "pub mod b; pub struct A(b::B);"),
        ("a/b.rs", "pub struct B(crate::c::C, crate::leaf::Leaf);"),
        ("far/away.rs", "pub struct C(Box<crate::a::A>);"),
        ("leaf.rs", "pub struct Leaf;"),
    ];
    assert_eq!(cycles_of(&files), ["a/b.rs a.rs far/away.rs"]);
}
