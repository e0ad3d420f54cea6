//! The folder in which a long search is saved.
//!
//! Each member has files of its own, `member-I.level-L.checkpoint`. One is written whole or not at
//! all, and the one before is removed once every member has written the next. Version 1 holds
//! [`MAGIC`], the version, the number of members, the digest of the program, and the records of the
//! search, each as its length and its words. The length [`END`] closes them. Numbers have 8 bytes, the
//! lowest first. The last 32 bytes are the BLAKE3 hash of all before.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use atomic_write_file::AtomicWriteFile;
use veristate_search::{Checkpoints, Peers, Record, Records, Stop};

use crate::Remark;

const MAGIC: &[u8; 16] = b"veristate search";
const VERSION: u64 = 1;
const END: u64 = u64::MAX;
const HASH_BYTES: u64 = 32;

/// Unless the user says how often to save, a search goes on for at least so long between two saves,
/// and for so many times as long as the last one took.
const SHORTEST_GAP: Duration = Duration::from_millis(200);
const WORK_FOR_A_SAVE: u32 = 10;

pub(super) struct Folder<'a> {
    pub path: &'a Path,
    pub digest: [u8; 32],
    pub every: Option<Duration>,
    pub peers: &'a dyn Peers,
    /// Hears why the search cannot go on.
    pub refuse: &'a dyn Fn(Remark),
    /// `None` until the first save, which is due at once.
    pub due: Cell<Option<Instant>>,
}

impl Checkpoints for Folder<'_> {
    fn load(&self) -> Result<Option<Records<'_>>, Stop> {
        let began = Instant::now();
        let own =
            self.or_refuse(self.path, fs::create_dir_all(self.path).and_then(|()| self.levels()))?;
        own.iter().try_for_each(|&level| self.verify(&self.file(level)))?;
        let all = self.peers.gather(own.clone())?;
        let common = own.iter().filter(|level| all.iter().all(|it| it.contains(level))).max();
        let Some(&level) = common else {
            // Only a first save may have been left unfinished.
            if all.iter().flatten().any(|&level| level > 0) {
                return Err(self.refused(self.path, "holds no level that every member has saved"));
            }
            return Ok(None);
        };
        self.rest_after(began);
        let path = self.file(level);
        let mut reader = BufReader::new(self.or_refuse(&path, File::open(&path))?);
        self.or_refuse(&path, reader.seek_relative(self.header().len() as i64))?;
        let next = move || self.or_refuse(&path, read_record(&mut reader)).transpose();
        Ok(Some(Box::new(std::iter::from_fn(next))))
    }

    fn is_due(&self) -> bool {
        self.due.get().is_none_or(|due| Instant::now() >= due)
    }

    fn save(&self, depth: usize, records: &mut dyn Iterator<Item = Record>) -> Result<(), Stop> {
        let (began, path) = (Instant::now(), self.file(depth as u64));
        self.peers.agree(self.or_refuse(&path, self.write(&path, records)))?;
        let others = self.or_refuse(self.path, self.levels())?.into_iter().map(|it| self.file(it));
        for other in others.filter(|it| *it != path) {
            self.or_refuse(&other, fs::remove_file(&other))?;
        }
        self.rest_after(began);
        Ok(())
    }
}

impl Folder<'_> {
    fn file(&self, level: u64) -> PathBuf {
        self.path.join(format!("member-{}.level-{level}.checkpoint", self.peers.index()))
    }

    /// Those of which this member has a file.
    fn levels(&self) -> io::Result<Vec<u64>> {
        let mut levels = Vec::new();
        for entry in fs::read_dir(self.path)? {
            let path = entry?.path();
            let number =
                path.file_stem().and_then(|it| it.to_str()?.rsplit_once('-')?.1.parse().ok());
            levels.extend(number.filter(|&level| self.file(level) == path));
        }
        Ok(levels)
    }

    fn header(&self) -> Vec<u8> {
        let numbers = [VERSION, self.peers.count() as u64].map(u64::to_le_bytes);
        [MAGIC, numbers.as_flattened(), &self.digest].concat()
    }

    fn write(&self, path: &Path, records: &mut dyn Iterator<Item = Record>) -> io::Result<()> {
        let mut file = BufWriter::new(AtomicWriteFile::open(path)?);
        let mut hasher = blake3::Hasher::new();
        let mut put = |bytes: &[u8]| {
            hasher.update(bytes);
            file.write_all(bytes)
        };
        put(&self.header())?;
        for record in records {
            let words = std::iter::once(record.len() as u64).chain(record);
            put(Vec::from_iter(words.map(u64::to_le_bytes)).as_flattened())?;
        }
        put(&END.to_le_bytes())?;
        file.write_all(hasher.finalize().as_bytes())?;
        file.into_inner().map_err(io::IntoInnerError::into_error)?.commit()
    }

    fn verify(&self, path: &Path) -> Result<(), Stop> {
        let Some(header) = self.or_refuse(path, intact_header(path, self.header().len()))? else {
            return Err(self.refused(path, "is damaged"));
        };
        let number = |at: usize| u64::from_le_bytes(header[MAGIC.len()..].as_chunks().0[at]);
        let why = if !header.starts_with(MAGIC) {
            "is no checkpoint".to_owned()
        } else if number(0) != VERSION {
            format!("has version {} of the format, and this veristate reads {VERSION}", number(0))
        } else if number(1) != self.peers.count() as u64 {
            format!("was saved by a search with `--processes {}`, or as many hosts", number(1))
        } else if header != self.header() {
            "belongs to another model, or to other constants or options".to_owned()
        } else {
            return Ok(());
        };
        Err(self.refused(path, &why))
    }

    fn rest_after(&self, began: Instant) {
        let gap = self.every.unwrap_or(SHORTEST_GAP.max(began.elapsed() * WORK_FOR_A_SAVE));
        self.due.set(Instant::now().checked_add(gap));
    }

    fn refused(&self, path: &Path, why: &str) -> Stop {
        let hint = "to start afresh, empty the folder or name another";
        (self.refuse)(
            Remark::new(format!("the checkpoint `{}` {why}", path.display())).with_hint(hint),
        );
        Stop::Interrupted
    }

    fn or_refuse<T>(&self, path: &Path, result: io::Result<T>) -> Result<T, Stop> {
        result.map_err(|error| {
            (self.refuse)(Remark::new(format!(
                "cannot use the checkpoint `{}`: {error}",
                path.display()
            )));
            Stop::Interrupted
        })
    }
}

/// The first `bytes` of a file, if it ends with its own hash.
fn intact_header(path: &Path, bytes: usize) -> io::Result<Option<Vec<u8>>> {
    let mut file = File::open(path)?;
    let Some(rest) = file.metadata()?.len().checked_sub(bytes as u64 + HASH_BYTES) else {
        return Ok(None);
    };
    let (mut header, mut hash) = (vec![0; bytes], [0; HASH_BYTES as usize]);
    file.read_exact(&mut header)?;
    let actual =
        blake3::Hasher::new().update(&header).update_reader((&file).take(rest))?.finalize();
    file.read_exact(&mut hash)?;
    Ok((actual == hash).then_some(header))
}

fn read_record(reader: &mut impl Read) -> io::Result<Option<Record>> {
    let mut length = [0; 8];
    reader.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length == END {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    reader.take(length.saturating_mul(8)).read_to_end(&mut bytes)?;
    Ok(Some(bytes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)).collect()))
}
