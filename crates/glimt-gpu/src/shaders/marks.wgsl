// Sets of slots, which are filled in any order and read in the order of the slots. A bit for each is followed by a count
// for each 32 words of those, and one for each 32 of these. No workgroup ever waits for another.

struct Marks {
    at: u32,
    // A multiple of 1,024.
    slots: u32,
}

fn blocks_of(marks: Marks) -> u32 { return marks.at + (marks.slots >> 5u); }
fn regions_of(marks: Marks) -> u32 { return blocks_of(marks) + (marks.slots >> 10u); }

// `change` is 1 for a slot that is not in the set, or NONE to take one out.
fn mark(marks: Marks, slot: u32, change: u32) {
    atomicXor(&tallies[tally_at(marks.at + (slot >> 5u))], 1u << (slot & 31u));
    atomicAdd(&tallies[tally_at(blocks_of(marks) + (slot >> 10u))], change);
    atomicAdd(&tallies[tally_at(regions_of(marks) + (slot >> 15u))], change);
}

// A workgroup readies a set for `nth`. Returns its size.
fn close(marks: Marks) -> u32 {
    if marks.slots <= 32768u {
        return tally(regions_of(marks));
    }
    return accumulate(regions_of(marks), divided_up(marks.slots, 32768u));
}

// The slot with a rank among those in the set, or among those that are not.
fn nth(marks: Marks, rank: u32, is_in: bool) -> u32 {
    var region = vec2u(0u, divided_up(marks.slots, 32768u));
    var left = rank;
    while region.y - region.x > 1u {
        let middle = (region.x + region.y) / 2u;
        let marked = tally(regions_of(marks) + middle);
        let before = select((middle << 15u) - marked, marked, is_in);
        if before <= rank {
            region.x = middle;
            left = rank - before;
        } else {
            region.y = middle;
        }
    }
    var block = 32u * region.x;
    for (; (block & 31u) < 31u; block++) {
        let marked = tally(blocks_of(marks) + block);
        let count = select(1024u - marked, marked, is_in);
        if left < count {
            break;
        }
        left -= count;
    }
    var index = 32u * block;
    var found = 0u;
    for (;; index++) {
        found = tally(marks.at + index) ^ select(NONE, 0u, is_in);
        if left < countOneBits(found) || (index & 31u) == 31u {
            break;
        }
        left -= countOneBits(found);
    }
    for (left &= 31u; left > 0u; left--) {
        found &= found - 1u;
    }
    return 32u * index + firstTrailingBit(found);
}

// In a row's work.
const LEN_BEFORE = 1u;
const DEAD = 2u;

// Those that died in their step, and the slots that are still empty after the births.
fn deaths() -> Marks { return Marks(0u, job.slots); }
fn holes() -> Marks { return Marks(job.holes, job.slots); }

struct Link {
    // How many requests there are, among the counts.
    queued: u32,
    // Among what is kept: the requests, and the births of each tile of them.
    queue: u32,
    tiles: u32,
    width: u32,
    // How many the queue holds. No later one could be served.
    room: u32,
    // While the parent steps: the slots that ask, with those of newborns after the rest, and a request for each slot.
    marks: u32,
    requests: u32,
}

fn link_of(index: u32) -> Link {
    let a = given[job.links + 2u * index];
    let b = given[job.links + 2u * index + 1u];
    return Link(a.x, a.y, a.z, a.w, b.x, b.y, b.z);
}

fn askers(link: Link) -> Marks { return Marks(link.marks, 2u * job.slots); }

// A list is a link's index, or this plus that of a report.
const REPORT = 0x80000000u;

// A source's link or NONE, and where a link's tiles are summed or an emitter's spans are given.
fn source_of(index: u32) -> vec2u {
    return vec2u(given_word(job.sources + 2u * index), given_word(job.sources + 2u * index + 1u));
}

// In a row's work: the births of earlier sources, a source's own, and its requests.
fn admitted_at(source: u32) -> u32 { return job.admitted + 3u * source; }
