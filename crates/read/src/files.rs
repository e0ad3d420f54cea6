//! The files that one reading may touch.
//!
//! The readers do no I/O of their own. Every file that another one names (an include, an import, an
//! href) comes through [`Loader::follow`], which refuses URLs and whatever lies outside the project.

use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

use rustc_hash::FxHashMap;
use veristate_model::{FileId, Sources};

/// The most bytes that a file may have.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Access to files, handed in by the caller.
pub trait Files {
    /// At most `limit` bytes from the start of a regular file.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// The absolute path, with every symbolic link resolved.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;
}

/// Why a file was not read. It prints as the end of a sentence: "cannot read `x`: {refusal}".
#[derive(Debug)]
pub enum Refusal {
    Url,
    OutsideProject,
    TooLarge,
    Missing,
    Io(io::Error),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url => f.write_str("it is a URL, and nothing is ever fetched"),
            Self::OutsideProject => f.write_str("it lies outside the project being checked"),
            Self::TooLarge => write!(f, "it is larger than {} MiB", MAX_FILE_BYTES >> 20),
            Self::Missing => f.write_str("there is no such file"),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::Missing } else { Self::Io(error) }
    }
}

/// A file's bytes, not yet decoded.
#[derive(Debug)]
pub struct Loaded {
    /// As the user would write it; its name in [`Sources`].
    pub path: PathBuf,
    /// The same for every way to name the file, so that a cycle can be seen.
    pub canonical: PathBuf,
    pub bytes: Vec<u8>,
}

/// Opens files for the readers, and keeps their text.
pub struct Loader<'a> {
    pub sources: Sources,
    files: &'a dyn Files,
    project: &'a Path,
    paths: FxHashMap<FileId, PathBuf>,
}

impl<'a> Loader<'a> {
    /// `project` is the folder that no reference may lead out of.
    pub fn new(files: &'a dyn Files, project: &'a Path) -> Self {
        Self { sources: Sources::default(), files, project, paths: FxHashMap::default() }
    }

    /// A file that the user named, wherever it lies.
    pub fn open(&self, path: &Path) -> Result<Loaded, Refusal> {
        let bytes = self.files.read(path, MAX_FILE_BYTES + 1)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Refusal::TooLarge);
        }
        let canonical = self.files.canonicalize(path).unwrap_or_else(|_| path.to_owned());
        Ok(Loaded { path: path.to_owned(), canonical, bytes })
    }

    /// The file that `from` names by a path relative to itself.
    pub fn follow(&self, from: FileId, reference: &str) -> Result<Loaded, Refusal> {
        if reference.contains("://") {
            return Err(Refusal::Url);
        }
        let folder = self.paths.get(&from).and_then(|path| path.parent());
        let path = folder.unwrap_or(Path::new("")).join(reference.replace('\\', "/"));
        let canonical = self.files.canonicalize(&path)?;
        if !canonical.starts_with(self.files.canonicalize(self.project)?) {
            return Err(Refusal::OutsideProject);
        }
        let path = path.components().filter(|part| *part != Component::CurDir).collect();
        Ok(Loaded { path, ..self.open(&canonical)? })
    }

    /// Keeps the decoded text of the file at `path`, which spans then point into.
    pub fn add(&mut self, path: &Path, text: impl Into<String>) -> FileId {
        let file = self.sources.add(path.display().to_string(), text);
        self.paths.insert(file, path.to_owned());
        file
    }
}

/// UTF-8, or what a byte order mark says.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Files held in memory, by path.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(FxHashMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    pub fn with(mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(absolute(path.as_ref()), content.into());
        self
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let bytes = self.0.get(&absolute(path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(bytes[..limit.min(bytes.len() as u64) as usize].to_vec())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(absolute(path))
    }
}

fn absolute(path: &Path) -> PathBuf {
    let mut whole = PathBuf::from("/");
    for part in path.components() {
        match part {
            Component::ParentDir => _ = whole.pop(),
            Component::Normal(name) => whole.push(name),
            _ => {}
        }
    }
    whole
}

/// The machine's own file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskFiles;

impl Files for DiskFiles {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        use io::Read;
        // Opening a named pipe would wait for a writer.
        if !std::fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        std::fs::canonicalize(if path.as_os_str().is_empty() { Path::new(".") } else { path })
    }
}
