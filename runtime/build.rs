//! Tells the kernels which Cortex-M instructions they may use. Stable Rust shows neither the FPU
//! nor the DSP extension as a `target_feature`, so the target's name has to. It also tells
//! whether any fused layer is on.

fn main() {
    let target = std::env::var("TARGET").unwrap_or_default();
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(cortex_m_fpu, cortex_m_dsp, simd, x86_simd, fused)");
    if target.starts_with("thumbv7em") {
        println!("cargo::rustc-cfg=cortex_m_dsp");
    }
    if target.starts_with("thumb") && target.ends_with("none-eabihf") {
        println!("cargo::rustc-cfg=cortex_m_fpu");
    }
    let kinds = ["GIN", "GRAPHCONV", "GCN", "PNA", "GESN"];
    if kinds.iter().any(|kind| std::env::var_os(format!("CARGO_FEATURE_{kind}")).is_some()) {
        println!("cargo::rustc-cfg=fused");
    }
    let features = std::env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    let has = |feature| features.split(',').any(|name| name == feature);
    let architecture = std::env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_default();
    let simd = match architecture.as_str() {
        "x86_64" => has("sse2"),
        "aarch64" => has("neon"),
        "wasm32" => has("simd128"),
        _ => false,
    };
    if simd {
        println!("cargo::rustc-cfg=simd");
    }
    if simd && architecture == "x86_64" {
        println!("cargo::rustc-cfg=x86_simd");
    }
}
