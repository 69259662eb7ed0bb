//! The main job, end to end.

use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::products;

pub fn run(sh: &Shell) -> Result<()> {
    products::build(sh)?;
    let began = Instant::now();
    let graphcam = "target/release/graphcam";
    let data = "target/demo/BA2grid";
    sh.remove_path("target/demo")?;
    sh.create_dir("target/demo")?;

    heading("1. Generate BA2grid: trees, half of which carry a 3×3 grid");
    cmd!(sh, "{graphcam} generate ba2grid --out {data}").run()?;

    heading("2. Train a GIN of one layer, and one of three");
    let mut rows = Vec::new();
    for layers in ["1", "3"] {
        let model = format!("target/demo/gin{layers}.gcam");
        cmd!(sh, "{graphcam} train {data} --arch gin --layers {layers} --out {model}").run()?;
        let found: Value =
            serde_json::from_str(&cmd!(sh, "{graphcam} eval {model} {data} --json").read()?)?;
        let figure =
            |pointer| found.pointer(pointer).and_then(Value::as_f64).context("eval gave no figure");
        rows.push(format!(
            "{layers:>6} {:>9.3} {:>7.3} {:>7.3}  {}",
            figure("/accuracy")?,
            figure("/plausibility/motif/mean")?,
            figure("/plausibility/degree/mean")?,
            found["pattern"].as_str().unwrap_or("none")
        ));
    }

    heading(
        "3. Score each model's explanations against the grid (motif) and the busy nodes (degree)",
    );
    println!("layers  accuracy   motif  degree  follows\n{}", rows.join("\n"));

    heading("4. Explain a graph that has a grid");
    let classes = sh.read_file(
        sh.read_dir(data)?
            .iter()
            .find(|file| file.to_string_lossy().ends_with("_graph_labels.txt"))
            .context("no classes")?,
    )?;
    let graph =
        classes.lines().position(|class| class == "1").context("no graph has a grid")?.to_string();
    for model in ["target/demo/gin1", "target/demo/gin3"] {
        cmd!(sh, "{graphcam} explain {model}.gcam {data} --graph {graph} --svg {model}.svg")
            .run()?;
    }

    heading(
        "5. Run the 3-layer model on an emulated Cortex-M4, and compare every bit with the host",
    );
    cmd!(sh, "{graphcam} verify target/demo/gin3.gcam {data} --emulate cortex-m4 --limit 100")
        .run()?;

    heading(&format!(
        "Done in {} s. Open target/demo/gin1.svg and gin3.svg.",
        began.elapsed().as_secs()
    ));
    Ok(())
}

fn heading(text: &str) {
    println!("\n{text}\n");
}
