//! One study at a time in a folder, in any number of processes.
//!
//! Each holds a shared lock while it works. Only one that finds the folder idle may change the plan,
//! so all the others either have the same plan or are refused. The system lifts the lock of a process
//! that is killed.

use std::fs::{File, TryLockError};

use super::folder::Folder;
use super::plan::Plan;
use super::source::Facts;
use crate::{Error, Result};

const LOCK: &str = "study.lock";

pub(super) struct Lease<'a> {
    folder: &'a Folder,
    sets: Vec<(&'a str, &'a Facts)>,
    lock: File,
}

impl<'a> Lease<'a> {
    /// Writes the plan of `folder`, and the facts of the data `sets` that this process works on.
    pub fn take(folder: &'a Folder, sets: Vec<(&'a str, &'a Facts)>) -> Result<Self> {
        folder.make("")?;
        let path = folder.path.join(LOCK);
        let lock = File::options().read(true).append(true).create(true).open(&path);
        let lock = lock.map_err(|error| Error::io(&path, "write", &error))?;
        let lease = Self { folder, sets, lock };
        // Some file systems of clusters have no locks. There, `check` alone finds another study.
        if !matches!(lease.lock.try_lock(), Err(TryLockError::WouldBlock)) {
            // Another study may have come and gone since the folder was claimed.
            Folder::claim(&folder.path, folder.plan.clone())?;
            lease.sets.iter().try_for_each(|(name, facts)| folder.check_facts(name, facts))?;
            folder.save()?;
            lease.save_facts()?;
            drop(lease.lock.unlock());
        }
        drop(lease.lock.lock_shared());
        lease.check()?;
        lease.save_facts()?;
        Ok(lease)
    }

    fn save_facts(&self) -> Result<()> {
        self.sets.iter().try_for_each(|(name, facts)| self.folder.save_facts(name, facts))
    }

    /// Fails unless the folder has this study's plan and data.
    pub fn check(&self) -> Result<()> {
        let folder = self.folder;
        let mut is_ours = Folder::find(&folder.path)?.is_some_and(|found| {
            Plan { title: folder.plan.title.clone(), ..found.plan } == folder.plan
        });
        for (name, facts) in &self.sets {
            is_ours &= folder.facts(name)?.is_none_or(|found| found.is_same_data(facts));
        }
        let message = "another study is running in it, with other settings or data; choose another \
                       --out, or to widen that study wait until it has ended";
        if is_ours { Ok(()) } else { Err(Error::new(message).at(folder.path.display())) }
    }
}

impl Drop for Lease<'_> {
    /// Closing is not enough while another thread is starting a process, which shares the file.
    fn drop(&mut self) {
        drop(self.lock.unlock());
    }
}
