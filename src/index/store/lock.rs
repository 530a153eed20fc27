//! A build lock that processes share. The system releases it when its holder ends, however it ends.

use std::{
    fs::{self, File, TryLockError},
    path::PathBuf,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant, SystemTime},
};

use crate::{
    error::{Code, Error, OnDisk, Result},
    index::progress::{BuildResult, OnProgress, Progress, Stage},
    parallel,
};

const POLL: Duration = Duration::from_millis(50);
/// A holder touches the file this often. One that is suspended, as by Ctrl-Z, keeps the lock and stops touching it.
const HEARTBEAT: Duration = Duration::from_secs(1);
const MAX_SILENCE: Duration = Duration::from_secs(15);

pub struct Lock(pub PathBuf);

impl Lock {
    /// Held until the file is dropped. `None` while another has it.
    pub fn try_take(&self) -> Result<Option<File>> {
        if let Some(folder) = self.0.parent() {
            fs::create_dir_all(folder).on_disk("create the cache folder", folder)?;
        }
        let file = File::options().create(true).append(true).open(&self.0).on_disk("open", &self.0)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::disk("lock", &self.0, cause)),
        }
    }

    /// Waits for the lock, and holds it for the work.
    pub fn run<T>(&self, report: OnProgress, work: impl FnOnce() -> BuildResult<T>) -> BuildResult<T> {
        let file = &self.wait(report)?;
        let (working, ended) = mpsc::channel::<()>();
        let beat = move || {
            while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let _ = file.set_modified(SystemTime::now());
            }
        };
        let work = || {
            let _ends_the_beat = working;
            work()
        };
        parallel::both(work, beat).0.map_err(|error| if self.0.exists() { error } else { cache_was_deleted().into() })
    }

    fn wait(&self, report: OnProgress) -> BuildResult<File> {
        let (mut last_beat, mut heard_at) = (None, Instant::now());
        loop {
            if let Some(file) = self.try_take()? {
                return Ok(file);
            }
            let beat = fs::metadata(&self.0).and_then(|file| file.modified()).ok();
            if beat != last_beat {
                (last_beat, heard_at) = (beat, Instant::now());
            } else if heard_at.elapsed() > MAX_SILENCE {
                let message = format!("another process holds {} and is not working", self.0.display());
                return Err(Error::new(Code::Busy, message, "Resume or end the apple-docs that is suspended.").into());
            }
            report(Progress { stage: Stage::Waiting, done: 0, total: 0 })?;
            thread::sleep(POLL);
        }
    }
}

fn cache_was_deleted() -> Error {
    Error::new(Code::Local, "the cache folder was deleted during the build", "Try again.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_holder_at_work_touches_the_file_and_a_failure_names_a_deleted_cache() {
        let folder = tempfile::tempdir().unwrap();
        let lock = Lock(folder.path().join("cache/lock"));
        let touched = || fs::metadata(&lock.0).unwrap().modified().unwrap();
        let work = || {
            let before = touched();
            assert!((0..600).any(|_| {
                thread::sleep(POLL);
                touched() != before
            }));
            fs::remove_dir_all(folder.path().join("cache")).unwrap();
            Err::<(), _>(Error::internal("a write failed").into())
        };
        assert_eq!(lock.run(&|_| Ok(()), work), Err(cache_was_deleted().into()));
    }
}
