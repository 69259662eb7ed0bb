//! Tells the kernels which instructions they may use. Stable Rust shows neither a Cortex-M's FPU nor
//! its DSP extension as a `target_feature`, so the target's name and `-C target-cpu` have to. It also
//! tells whether any fused layer is on.

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

fn main() {
    let (target, flags) = (variable("TARGET"), variable("CARGO_ENCODED_RUSTFLAGS"));
    let (architecture, features) =
        (variable("CARGO_CFG_TARGET_ARCH"), variable("CARGO_CFG_TARGET_FEATURE"));
    let has = |feature| features.split(',').any(|name| name == feature);
    let words = Vec::from_iter(flags.split(['\x1f', '=', ',']));
    let is_given =
        |starts: &[&str]| words.iter().any(|word| starts.iter().any(|s| word.starts_with(s)));

    let is_cortex_m = target.starts_with("thumb") && target.contains("-none-");
    let has_helium = is_given(&["cortex-m52", "cortex-m55", "cortex-m85"]);
    // The compiler takes these to have both extensions, unless it is told otherwise.
    let has_both = has_helium || is_given(&["cortex-m4", "cortex-m7", "cortex-m33", "cortex-m35p"]);
    let softfp = has_both && !is_given(&["+soft-float", "-fpregs", "-vfp2"]);
    let fpu = is_cortex_m && (target.ends_with("eabihf") || softfp);
    let dsp = target.starts_with("thumbv7em") || is_cortex_m && has_both && !is_given(&["-dsp"]);
    let simd = match architecture.as_str() {
        "x86_64" => has("sse2"),
        "aarch64" => has("neon"),
        "wasm32" => has("simd128"),
        _ => false,
    };
    let kinds = ["GIN", "GRAPHCONV", "GCN", "PNA", "GESN"];
    let settings = [
        ("cortex_m_fpu", fpu),
        ("cortex_m_dsp", dsp),
        ("cortex_m_helium", dsp && fpu && has_helium && !is_given(&["-mve"])),
        ("armv6m", target.starts_with("thumbv6m")),
        ("soft_float", target.starts_with("thumbv6m")),
        ("simd", simd),
        ("native_simd", simd && architecture != "wasm32"),
        ("x86_simd", simd && architecture == "x86_64"),
        ("fused", kinds.iter().any(|kind| !variable(&format!("CARGO_FEATURE_{kind}")).is_empty())),
    ];
    println!("cargo::rerun-if-changed=build.rs");
    for (name, is_set) in settings {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if is_set {
            println!("cargo::rustc-cfg={name}");
        }
    }
    let is_scalar = flags.contains("no-vectorize-loops") && flags.contains("no-vectorize-slp");
    if has_helium && !is_scalar && !is_given(&["-mve"]) {
        println!(
            "cargo::warning=Helium's floats flush subnormal numbers, and so may not give the host's \
             bits; add -C no-vectorize-loops -C no-vectorize-slp"
        );
    }
}
