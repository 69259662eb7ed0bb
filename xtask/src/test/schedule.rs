//! Stages side by side, since most leave a core idle for much of their time.
//!
//! Each is a process of its own, whose output is printed when it has ended.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::stage::Stage;

const AT_ONCE: usize = 3;
const LOGS: &str = "target/test-logs";

/// Runs all `waiting` stages, but for those that need one which fails.
pub fn run(sh: &Shell, mut waiting: Vec<Stage>) -> Result<()> {
    let (logs, start) = (sh.create_dir(LOGS)?, Instant::now());
    // A stage's cargo replaces the original.
    let own = sh.create_temp_dir()?;
    let xtask = own.path().join("xtask");
    sh.copy_file(std::env::current_exe()?, &xtask)?;

    let (sender, endings) = mpsc::channel();
    let (mut running, mut passed, mut failed, mut summary) = (0, vec![], vec![], vec![]);
    loop {
        let is_ready = |stage: &Stage| stage.needs().iter().all(|need| passed.contains(need));
        while running < AT_ONCE
            && let Some(place) = waiting.iter().position(is_ready)
        {
            let stage = waiting.remove(place);
            let name = stage.name();
            eprintln!("{name}: started, with its output in {LOGS}/{name}.log");
            let log = logs.join(format!("{name}.log"));
            let mut process =
                logged(cmd!(sh, "{xtask} test --built {name}").into(), &log)?.spawn()?;
            let (sender, began) = (sender.clone(), Instant::now());
            std::thread::spawn(move || sender.send((stage, log, process.wait(), began.elapsed())));
            running += 1;
        }
        if running == 0 {
            break;
        }
        let (stage, log, status, time) = endings.recv()?;
        running -= 1;
        std::io::stdout().write_all(&sh.read_binary_file(log)?)?;
        let (list, word) =
            if status?.success() { (&mut passed, "passed") } else { (&mut failed, "FAILED") };
        list.push(stage);
        let line = format!("{}: {word} in {} s", stage.name(), time.as_secs());
        eprintln!("{line}");
        summary.push(line);
    }
    summary.extend(waiting.iter().map(|stage| format!("{}: not run", stage.name())));
    eprintln!("\n{}\nIn all: {} s", summary.join("\n"), start.elapsed().as_secs());
    let failed = Vec::from_iter(failed.into_iter().map(Stage::name));
    ensure!(failed.is_empty(), "{} failed; the output is above, and in {LOGS}", failed.join(", "));
    Ok(())
}

fn logged(mut command: Command, log: &Path) -> Result<Command> {
    let log = File::create(log)?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    Ok(command)
}
