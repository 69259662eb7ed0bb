//! The job arrays of `scripts/` on a real Slurm, against one process that does all the work.

mod cluster;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cluster::{Cluster, wait_until};
use xshell::{Shell, cmd};

/// Each fit takes a good part of a second, so a task can be cancelled between its first and last.
const STUDY: &str = r#"
folds = 4
threshold = 0.4
data = [{ source = "ba2motif" }]
grid = [{ arch = "gin", layers = 2, hidden = 16, epochs = 50, patience = 0, stop_loss = 0, seed = [0, 1, 2, 3] }]
"#;
const FITS: usize = 16;

/// target/debug/graphcam is built.
pub fn check(checkout: &Shell) -> Result<()> {
    let (root, scratch, sh) =
        (checkout.current_dir(), checkout.create_temp_dir()?, checkout.clone());
    sh.change_dir(scratch.path());
    sh.set_var("GRAPHCAM", root.join("target/debug/graphcam"));
    let outcome = Cluster::start(&sh, scratch.path()).and_then(|cluster| {
        study(&sh, &cluster, &root)?;
        predict(&sh, &cluster, &root)
    });
    if outcome.is_err() {
        cmd!(sh, "sh -c 'tail -n 20 *.log *.out'").ignore_status().run()?;
    }
    outcome
}

fn study(sh: &Shell, cluster: &Cluster<'_>, root: &Path) -> Result<()> {
    sh.write_file("study.toml", STUDY)?;
    let script = root.join("scripts/study.sbatch").display().to_string();
    let submit = |array| cluster.submit(&[array, &script, "study.toml", "shared folder"]);
    let fits = || -> Vec<PathBuf> {
        let files = sh.read_dir("shared folder/fits").unwrap_or_default().into_iter();
        files.filter(|file| file.extension().is_some_and(|ending| ending == "json")).collect()
    };

    // One task at a time, so that the first fits are those of the first task.
    let job = submit("--array=1-2%1")?;
    wait_until("a task is under way", || Ok(fits().len() >= 2))?;
    cmd!(sh, "scancel {job}_1").run()?;
    cluster.wait_for_all_jobs()?;
    expect_endings(cluster, &job, &["1 CANCELLED", "2 COMPLETED"])?;
    let kept = fits();
    ensure!((FITS / 2 + 2..FITS).contains(&kept.len()), "{} fits are there", kept.len());
    ensure!(!sh.path_exists("shared folder/report.html"), "half a study has a report");

    let times = || kept.iter().map(|fit| fit.metadata()?.modified()).collect::<Result<Vec<_>, _>>();
    let before = times()?;
    let job = submit("--array=0-2")?;
    cluster.wait_for_all_jobs()?;
    expect_endings(cluster, &job, &["0 COMPLETED", "1 COMPLETED", "2 COMPLETED"])?;
    ensure!(times()? == before, "finished fits were run again");

    cmd!(sh, "{root}/target/debug/graphcam study study.toml --out alone").run()?;
    for product in ["runs.csv", "summary.csv", "report.html", "models"] {
        cmd!(sh, "diff --recursive --brief alone/{product} 'shared folder'/{product}").run()?;
    }
    eprintln!(
        "A study that lost {} of {FITS} fits to scancel ended as an unbroken one",
        FITS - kept.len()
    );
    Ok(())
}

fn predict(sh: &Shell, cluster: &Cluster<'_>, root: &Path) -> Result<()> {
    // Every seventh has an open ring, and so no score.
    let row = |n: usize| {
        format!("m{n},{}{}\n", "C".repeat(1 + n % 9), ["O", "c1ccccc1", "N", "C1"][n % 7 / 2])
    };
    sh.write_file(
        "library.csv",
        String::from_iter(["name,smiles\n".into()].into_iter().chain((0..5000).map(row))),
    )?;
    let script = root.join("scripts/predict.sbatch").display().to_string();
    let submit = |option| {
        cluster.submit(&["--array=1-3", option, &script, "model.gcam", "library.csv", "scored"])
    };
    let expect_whole = || -> Result<()> {
        cluster.wait_for_all_jobs()?;
        cmd!(sh, "{root}/target/debug/graphcam predict model.gcam library.csv --out alone.csv")
            .ignore_stderr()
            .run()?;
        Ok(cmd!(sh, "cmp alone.csv scored/scores.csv").run()?)
    };

    sh.copy_file(root.join("tests/golden/molecules/aromatic.gcam"), "model.gcam")?;
    let job = submit("--hold")?;
    cmd!(sh, "scancel {job}_2").run()?;
    cmd!(sh, "scontrol release {job}_1,{job}_3").run()?;
    cluster.wait_for_all_jobs()?;
    let parts = sh.read_dir(&sh.read_dir("scored/parts")?[0])?;
    ensure!(parts.len() == 2 && !sh.path_exists("scored/scores.csv"), "two tasks left {parts:?}");
    submit("--quiet")?;
    expect_whole()?;

    // The parts of the first model are still there.
    sh.copy_file(root.join("models/esol-gine3.gcam"), "model.gcam")?;
    submit("--quiet")?;
    expect_whole()
}

fn expect_endings(cluster: &Cluster<'_>, job: &str, expected: &[&str]) -> Result<()> {
    let endings = cluster.endings(job)?;
    ensure!(endings == expected, "the tasks ended as {endings:?}, and not as {expected:?}");
    Ok(())
}
