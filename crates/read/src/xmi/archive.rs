//! The models inside a zip archive.

use std::io::{Cursor, Read};

use crate::files::MAX_FILE_BYTES;

/// The name and the bytes of each member that holds the project's own model; at least one.
///
/// Together they may expand to no more than a file may hold.
pub(super) fn models(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, String> {
    let mut archive =
        zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| error.to_string())?;
    let mut names: Vec<String> =
        archive.file_names().filter(|name| is_model(name)).map(str::to_owned).collect();
    names.sort();
    let too_large = || format!("it expands to more than {} MiB", MAX_FILE_BYTES >> 20);
    let mut room = MAX_FILE_BYTES;
    let mut models = Vec::new();
    for name in names {
        let member = archive.by_name(&name).map_err(|error| error.to_string())?;
        // The stated size allows a quick refusal, but it may be false.
        if member.size() > room {
            return Err(too_large());
        }
        let mut content = Vec::new();
        member.take(room + 1).read_to_end(&mut content).map_err(|error| error.to_string())?;
        room = room.checked_sub(content.len() as u64).ok_or_else(too_large)?;
        models.push((name.rsplit(['/', '\\']).next().unwrap_or(&name).to_owned(), content));
    }
    if models.is_empty() {
        return Err("it holds no UML model".to_owned());
    }
    Ok(models)
}

/// MagicDraw since version 17 keeps the model, and apart from it the packages that it shares, under
/// fixed names; `proxy` members are copies of other projects. Older archives hold one XMI file.
fn is_model(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    match name.strip_prefix("com.nomagic.magicdraw.uml_model.") {
        Some(part) => matches!(part, "model" | "shared_model"),
        None => {
            !name.starts_with("proxy.")
                && !name.starts_with("__macosx/")
                && [".mdxml", ".xmi", ".xml", ".uml"].iter().any(|ending| name.ends_with(ending))
        }
    }
}
