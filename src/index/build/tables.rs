//! Writes a linked draft as the catalog's tables.

use std::{
    cmp::Reverse,
    fs::File,
    io::{self, BufWriter},
    path::Path,
};

use super::draft::Draft;
use crate::{
    index::{
        SHORTCUTS_TABLE,
        catalog::{
            entry::{Entry, EntryId, NameId},
            key_record, table,
        },
        store::pack,
    },
    model::kind::Kind,
    sources::Shortcut,
};

pub fn write(draft: &mut Draft, supertypes: &[[EntryId; 2]], shortcuts: &[Shortcut], folder: &Path) -> io::Result<()> {
    pack::write_table(folder, table::KEYS, &sorted_keys(draft))?;
    write_names(draft, folder)?;
    pack::write_table(folder, table::MEMBERS, &members_by_owner(&draft.entries))?;
    pack::write_table(folder, table::ENTRIES, &draft.entries)?;
    pack::write_table(folder, table::AVAILABILITIES, &draft.availabilities.iter().copied().collect::<Vec<_>>())?;
    pack::write_table(folder, table::SUPERTYPES, supertypes)?;
    pack::write_table(folder, SHORTCUTS_TABLE, shortcuts)
}

fn sorted_keys(draft: &mut Draft) -> Vec<u64> {
    let mut keys = std::mem::take(&mut draft.keys);
    keys.extend(std::mem::take(&mut draft.uris).into_iter().map(|uri| key_record(uri.hash, uri.id)));
    keys.sort_unstable();
    keys
}

fn members_by_owner(entries: &[Entry]) -> Vec<EntryId> {
    let is_member = |entry: &Entry| entry.owner.get().is_some() && entry.kind() != Kind::Section;
    let members = EntryId::all().zip(entries).filter(|(_, entry)| is_member(entry));
    let mut members: Vec<_> = members.map(|(id, entry)| (entry.owner, entry.name, id)).collect();
    members.sort_unstable();
    members.into_iter().map(|(_, _, id)| id).collect()
}

/// Writes the dictionary and the lists of namesakes. Each entry's name, so far a place in the draft's names,
/// becomes the place of its list.
fn write_names(draft: &mut Draft, folder: &Path) -> io::Result<()> {
    let mut names: Vec<(String, usize)> = std::mem::take(&mut draft.names).into_iter().zip(0..).collect();
    names.sort_unstable();
    let mut counts = vec![0u32; names.len()];
    for entry in draft.entries.iter().filter(|entry| entry.name != NameId::default()) {
        counts[entry.name.0 as usize] += 1;
    }

    let output = BufWriter::new(File::create(folder.join(table::NAMES))?);
    let mut dictionary = fst::MapBuilder::new(output).map_err(io::Error::other)?;
    let (mut list_of_name, mut length) = (vec![0u32; names.len()], 0);
    for (key, name) in names {
        // The empty name sorts first, and so its empty list is at the place that means no name.
        if !key.is_empty() {
            dictionary.insert(key, length.into()).map_err(io::Error::other)?;
        }
        list_of_name[name] = length;
        length += 1 + counts[name];
    }
    dictionary.finish().map_err(io::Error::other)?;

    let mut namesakes = vec![0u32; length as usize];
    for (id, entry) in (0..).zip(&mut draft.entries).filter(|(_, entry)| entry.name != NameId::default()) {
        entry.name = NameId(list_of_name[entry.name.0 as usize]);
        let list = &mut namesakes[entry.name.0 as usize..];
        list[0] += 1;
        list[list[0] as usize] = id;
    }
    for (start, count) in list_of_name.into_iter().zip(counts) {
        let list = &mut namesakes[start as usize + 1..][..count as usize];
        list.sort_by_key(|&id| Reverse(draft.entries[EntryId(id)].prior));
    }
    pack::write_table(folder, table::NAMESAKES, &namesakes)
}
