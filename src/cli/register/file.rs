//! Replaces a user's configuration file in one step.

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::{MetadataExt, fchown},
    path::Path,
};

/// Keeps the file's permissions and owner. A new one is private, since such files come to hold secrets.
pub fn replace(file: &Path, text: &str) -> io::Result<()> {
    // A link into a dotfiles folder stays a link.
    let file = match file.canonicalize() {
        Ok(real) => real,
        Err(_) if file.is_symlink() => return Err(io::Error::other("it is a link to nothing")),
        Err(_) => file.to_owned(),
    };
    let folder = file.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = fs::metadata(&file) {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        fchown(draft.as_file(), Some(old.uid()), None)?;
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}
