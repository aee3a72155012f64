//! A radix sort.

const DIGIT_BITS: usize = 11;
const DIGITS: usize = 3;

fn digit(entry: u64, place: usize) -> usize {
    (entry >> (32 + place * DIGIT_BITS)) as usize & ((1 << DIGIT_BITS) - 1)
}

/// Sorts entries that have a key in the high half and an index in the low. Equal keys keep their order if their
/// indices rise. `spare` is scratch memory.
pub fn sort_by_high_half(entries: &mut [u64], spare: &mut Vec<u64>) {
    if entries.len() < 1000 {
        return entries.sort_unstable();
    }
    let mut counts = [[0u32; 1 << DIGIT_BITS]; DIGITS];
    for &entry in &*entries {
        (0..DIGITS).for_each(|place| counts[place][digit(entry, place)] += 1);
    }
    spare.clear();
    spare.extend_from_slice(entries);
    // An odd number of passes ends in `entries`.
    let (mut from, mut to) = (&mut spare[..], entries);
    for (place, starts) in counts.iter_mut().enumerate() {
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &entry in &*from {
            let start = &mut starts[digit(entry, place)];
            to[*start as usize] = entry;
            *start += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
}
