//! Writing files so that a failure leaves what was there.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::RwLock;

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Held for reading while a draft exists.
static DRAFTS: RwLock<()> = RwLock::new(());

/// Waits until no draft exists, and lets none be made until the result is dropped.
pub(crate) fn pause_writing() -> impl Sized {
    DRAFTS.write()
}

/// Replaces the file at `path` in one step, or not at all.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_in_pieces(path, |file| {
        file.write_all(contents.as_ref()).map_err(|error| Error::io(path, "write", &error))
    })
}

/// The same with what `fill` writes, provided that it succeeds.
pub(crate) fn write_in_pieces<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let failure = |error| Error::io(path, "write", &error);
    let drafting = DRAFTS.read();
    match destination(path).map_err(failure)? {
        Destination::Stream => {
            // A pipe may block for ever.
            drop(drafting);
            fill(&mut std::fs::File::create(path).map_err(failure)?)
        }
        Destination::File(target, mut draft) => {
            let result = fill(draft.as_file_mut())?;
            draft.as_file().sync_all().map_err(failure)?;
            draft.persist(target).map(|_| result).map_err(|refusal| failure(refusal.error))
        }
    }
}

/// Fails now if [`write_atomically`] would fail after long work. It leaves nothing behind.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    let _drafting = DRAFTS.read();
    destination(path).map(drop).map_err(|error| Error::io(path, "write", &error))
}

/// `path` from the root, without links or `..`. Its last parts need not exist.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let mut whole = std::env::current_dir().unwrap_or_default();
    for part in path.components() {
        whole.push(part);
        match whole.canonicalize() {
            Ok(real) => whole = real,
            Err(_) if part == Component::ParentDir => drop((whole.pop(), whole.pop())),
            Err(_) => {}
        }
    }
    whole
}

/// The first of `others` that is the existing file `path`, under any name or link.
pub(crate) fn find_same<'a>(
    path: &Path,
    others: impl IntoIterator<Item = &'a PathBuf>,
) -> Option<&'a PathBuf> {
    #[cfg(unix)]
    let identity = |path: &Path| {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|file| (file.dev(), file.ino()))
    };
    #[cfg(not(unix))]
    let identity = |path: &Path| path.canonicalize().ok();
    let own = identity(path)?;
    others.into_iter().find(|other| identity(other).as_ref() == Some(&own))
}

enum Destination {
    /// A device or a pipe, such as `/dev/stdout`, which a rename would destroy.
    Stream,
    /// The file behind any links, and an empty draft beside it.
    File(PathBuf, NamedTempFile),
}

fn destination(path: &Path) -> io::Result<Destination> {
    let mut draft = tempfile::Builder::new();
    match path.metadata() {
        Ok(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => return Ok(Destination::Stream),
        Ok(existing) if existing.permissions().readonly() => {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(existing) => drop(draft.permissions(existing.permissions())),
        Err(_) if path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // As for any new file: the umask narrows this.
        #[cfg(unix)]
        Err(_) => drop(draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666))),
        #[cfg(not(unix))]
        Err(_) => {}
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let draft = draft.prefix(".graphcam-").tempfile_in(folder)?;
    Ok(Destination::File(target, draft))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_a_file_and_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        for contents in ["first", "2nd"] {
            check_writable(&path).unwrap();
            write_atomically(&path, contents).unwrap();
            assert_eq!(std::fs::read_to_string(&path).unwrap(), contents);
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn notices_a_missing_folder_and_a_folder_in_the_way() {
        let folder = tempfile::tempdir().unwrap();
        let missing = check_writable(&folder.path().join("no/out")).unwrap_err();
        assert!(missing.to_string().ends_with("create its folder first"), "{missing}");
        let taken = check_writable(folder.path()).unwrap_err();
        assert!(taken.to_string().ends_with("is a directory"), "{taken}");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn reports_a_full_disk() {
        let error = write_atomically(Path::new("/dev/full"), "x").unwrap_err();
        assert!(error.to_string().contains("free some space"), "{error}");
    }

    #[cfg(unix)]
    #[test]
    fn writes_through_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        std::fs::write(&file, "old").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        write_atomically(&link, "new").unwrap();
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "new");
    }
}
