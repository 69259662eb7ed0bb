//! The machine that the benchmark runs on.

use anyhow::Result;
use xshell::cmd;

use super::case::Bench;
use super::table::figure;

/// The multiply-adds that a core can do in a microsecond with vectors as wide as those of `kernels`.
pub fn peak(bench: &Bench<'_>, kernels: &str) -> Result<f64> {
    let bytes = match kernels {
        "avx512" => "64",
        "avx2" => "32",
        _ => "16",
    };
    let (sh, program) = (bench.sh, bench.folder.join("peak"));
    let flags = "-O2 -march=native -ffp-contract=off".split(' ');
    cmd!(sh, "cc {flags...} -DBYTES={bytes} xtask/peers/peak.c -o {program}").quiet().run()?;
    Ok(cmd!(sh, "{program}").quiet().read()?.parse()?)
}

/// A paragraph on the processor, and on the versions of the peers.
pub fn describe(bench: &Bench<'_>, kernels: &str) -> Result<String> {
    let (sh, python) = (bench.sh, &bench.python);
    let processors = sh.read_file("/proc/cpuinfo").unwrap_or_default();
    let name = processors.lines().find_map(|line| line.strip_prefix("model name\t: "));
    let script = "from importlib.metadata import version\n\
                  names = 'torch_geometric torch onnxruntime emx-onnx-cgen pandas'.split()\n\
                  print(', '.join(f'{name} {version(name)}' for name in names))";
    let peers = cmd!(sh, "{python} -c {script}").quiet().read()?;
    let rust = cmd!(sh, "rustc --version").quiet().read()?;
    Ok(format!(
        "The host has {} cores of {}. Its best kernels are `{kernels}`, with a peak of {} multiply-adds a\n\
         nanosecond. It ran Rust {}, Node {}, and\n{peers}.\n",
        std::thread::available_parallelism()?,
        name.unwrap_or(std::env::consts::ARCH),
        figure(peak(bench, kernels)? / 1e3),
        rust.split(' ').nth(1).unwrap_or_default(),
        cmd!(sh, "node --version").quiet().read()?.trim_start_matches('v'),
    ))
}
