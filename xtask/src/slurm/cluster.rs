//! A Slurm of one node on loopback, which runs as the current user and ends with its value.

use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::tools::{self, Program};

const PACKAGES: &[&str] = &["slurmctld", "slurmd", "slurm-client", "munge"];
const PROGRAMS: [Program; 4] = [
    Program { name: "/usr/sbin/slurmctld", probe: &["-V"], debian: PACKAGES },
    Program { name: "/usr/sbin/slurmd", probe: &["-V"], debian: PACKAGES },
    Program { name: "/usr/sbin/munged", probe: &["--version"], debian: PACKAGES },
    // Without a cluster's settings, Slurm's clients do not even give their version.
    Program { name: "test", probe: &["-x", "/usr/bin/sbatch"], debian: PACKAGES },
];

const PATIENCE: Duration = Duration::from_secs(300);

pub struct Cluster<'s> {
    sh: &'s Shell,
    daemons: Vec<Child>,
}

impl<'s> Cluster<'s> {
    /// Keeps its state and logs in `folder`, and points Slurm's commands in `sh` at itself.
    pub fn start(sh: &'s Shell, folder: &Path) -> Result<Self> {
        PROGRAMS.iter().try_for_each(|program| tools::require(sh, program))?;
        let key = cmd!(sh, "head -c 128 /dev/urandom").output()?.stdout;
        sh.write_file(folder.join("munge.key"), key)?;
        cmd!(sh, "chmod 600 {folder}/munge.key").quiet().run()?;
        sh.write_file(folder.join("slurm.conf"), settings(sh, folder)?)?;
        sh.set_var("SLURM_CONF", folder.join("slurm.conf"));

        let mut cluster = Self { sh, daemons: Vec::new() };
        let files = ["key", "pid", "seed", "log"]
            .map(|kind| format!("--{kind}-file={}/munge.{kind}", folder.display()));
        // It would refuse a folder that others cannot enter.
        cluster.spawn(
            cmd!(
                sh,
                "/usr/sbin/munged --foreground --force --socket={folder}/munge.socket {files...}"
            )
            .into(),
        )?;
        wait_until("munged has started", || Ok(folder.join("munge.socket").exists()))?;
        cluster.spawn(cmd!(sh, "/usr/sbin/slurmctld -D").into())?;
        cluster.spawn(cmd!(sh, "/usr/sbin/slurmd -D -N node").into())?;
        wait_until("the node is up", || {
            for daemon in &mut cluster.daemons {
                ensure!(daemon.try_wait()?.is_none(), "a daemon has stopped");
            }
            let state =
                cmd!(sh, "sinfo --noheader --format %T").ignore_status().ignore_stderr().read()?;
            Ok(state == "idle")
        })?;
        Ok(cluster)
    }

    fn spawn(&mut self, mut daemon: Command) -> Result<()> {
        let daemon =
            daemon.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        self.daemons.push(daemon?);
        Ok(())
    }

    /// Submits a job with `sbatch`, on one core for each task, and gives its number.
    pub fn submit(&self, arguments: &[&str]) -> Result<String> {
        Ok(cmd!(self.sh, "sbatch --parsable --cpus-per-task=1 {arguments...}").read()?)
    }

    pub fn wait_for_all_jobs(&self) -> Result<()> {
        wait_until("all jobs have ended", || {
            Ok(cmd!(self.sh, "squeue --noheader").read()?.is_empty())
        })
    }

    /// How each task of an array ended, in the order of the tasks.
    pub fn endings(&self, job: &str) -> Result<Vec<String>> {
        let listed =
            cmd!(self.sh, "squeue --noheader --array --states=all --jobs={job} --format='%K %T'")
                .read()?;
        let mut lines = Vec::from_iter(listed.lines().map(String::from));
        lines.sort();
        Ok(lines)
    }
}

impl Drop for Cluster<'_> {
    fn drop(&mut self) {
        drop(cmd!(self.sh, "scancel --partition=main").quiet().ignore_stderr().run());
        for daemon in self.daemons.iter_mut().rev() {
            drop(daemon.kill().and_then(|()| daemon.wait()));
        }
    }
}

fn settings(sh: &Shell, folder: &Path) -> Result<String> {
    let (host, user) = (cmd!(sh, "hostname --short").read()?, cmd!(sh, "id --user --name").read()?);
    let sockets = [TcpListener::bind("127.0.0.1:0")?, TcpListener::bind("127.0.0.1:0")?];
    let [controller, node] = [sockets[0].local_addr()?.port(), sockets[1].local_addr()?.port()];
    let (state, spool) =
        (sh.create_dir(folder.join("state"))?, sh.create_dir(folder.join("spool"))?);
    let [folder, state, spool] = [folder, &state, &spool].map(Path::display);
    Ok(format!(
        "ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller}
SlurmdPort={node}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={state}
SlurmdSpoolDir={spool}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES
"
    ))
}

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> Result<bool>) -> Result<()> {
    let began = Instant::now();
    while !is_so().with_context(|| format!("while waiting until {what}"))? {
        ensure!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
