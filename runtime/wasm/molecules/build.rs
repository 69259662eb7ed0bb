//! Walks over a molecule recurse once for each atom, so this module needs more stack than the core.

fn main() {
    println!("cargo::rustc-link-arg=-zstack-size=1048576");
}
