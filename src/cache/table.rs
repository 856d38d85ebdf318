//! Byte strings by key, in a form that is searched where it lies. A hook uses few of the many in a cache file.
//!
//! It is the count of the entries, then each key with the end of its value in the order of the keys, then the values.

const COUNT_BYTES: usize = 4;
const ENTRY_BYTES: usize = 12;

#[derive(Clone, Copy, Default)]
pub(super) struct KeyedBytes<'t> {
    entries: &'t [[u8; ENTRY_BYTES]],
    values: &'t [u8],
}

impl<'t> KeyedBytes<'t> {
    pub fn in_bytes(bytes: &'t [u8]) -> Option<Self> {
        let (count, rest) = bytes.split_first_chunk::<COUNT_BYTES>()?;
        let (entries, values) =
            rest.split_at_checked((u32::from_le_bytes(*count) as usize).checked_mul(ENTRY_BYTES)?)?;
        Some(Self { entries: entries.as_chunks().0, values })
    }

    /// Of several values for one key, the first is kept.
    pub fn encode(mut pairs: Vec<(u64, &[u8])>) -> Vec<u8> {
        pairs.sort_by_key(|(key, _)| *key);
        pairs.dedup_by_key(|(key, _)| *key);
        let size = COUNT_BYTES + pairs.iter().map(|(_, value)| ENTRY_BYTES + value.len()).sum::<usize>();
        let (mut bytes, mut end) = (Vec::with_capacity(size), 0);
        bytes.extend((pairs.len() as u32).to_le_bytes());
        for (key, value) in &pairs {
            end += value.len();
            bytes.extend(key.to_le_bytes());
            bytes.extend((end as u32).to_le_bytes());
        }
        pairs.iter().for_each(|(_, value)| bytes.extend_from_slice(value));
        bytes
    }

    pub fn get(self, key: u64) -> Option<&'t [u8]> {
        self.value(self.entries.binary_search_by_key(&key, key_of).ok()?)
    }

    pub fn pairs(self) -> impl Iterator<Item = (u64, &'t [u8])> {
        self.entries.iter().enumerate().filter_map(move |(index, entry)| Some((key_of(entry), self.value(index)?)))
    }

    fn value(self, index: usize) -> Option<&'t [u8]> {
        let start = index.checked_sub(1).map_or(0, |before| end_of(&self.entries[before]));
        self.values.get(start..end_of(&self.entries[index]))
    }
}

fn key_of(entry: &[u8; ENTRY_BYTES]) -> u64 {
    entry.first_chunk().map_or(0, |key| u64::from_le_bytes(*key))
}

fn end_of(entry: &[u8; ENTRY_BYTES]) -> usize {
    entry.last_chunk().map_or(0, |end| u32::from_le_bytes(*end) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_gives_its_first_value_and_cut_bytes_give_no_wrong_one() {
        let bytes = KeyedBytes::encode(vec![(9, b"nine"), (2, b""), (5, b"five"), (9, b"older")]);
        let table = KeyedBytes::in_bytes(&bytes).unwrap();
        assert_eq!([2, 5, 9, 7].map(|key| table.get(key)), [Some(&b""[..]), Some(b"five"), Some(b"nine"), None]);
        for length in 0..bytes.len() {
            assert_eq!(KeyedBytes::in_bytes(&bytes[..length]).and_then(|table| table.get(9)), None);
        }
    }
}
