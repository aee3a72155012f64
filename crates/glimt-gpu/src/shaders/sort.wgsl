// One pass of a stable radix sort of keys and their indices, by eight bits. Counting, summing and moving are dispatches of
// their own, so no workgroup waits for another.

fn digit_of(key: u32) -> u32 { return (key >> job.shift) & 255u; }
fn count_at(digit: u32, tile: u32) -> u32 { return job.counted + digit * (job.tiles + 1u) + tile; }

fn index_at(place: u32) -> u32 {
    return select(word(job.indices + place), place, job.is_first != 0u);
}

// The whole sort of a few items, each of which counts those that come before it.
@compute @workgroup_size(WORKGROUP)
fn rank(id: Id) {
    enter(id);
    let len = word(ITEMS);
    if me >= len {
        return;
    }
    let own = bits(job.source + me);
    var place = 0u;
    for (var other = 0u; other < len; other++) {
        let key = bits(job.source + other);
        let weights = vec4u(2u, 4u, 8u, 16u);
        place += u32(dot(vec4u(key < own), weights) + u32(other < me) > dot(vec4u(key > own), weights));
    }
    set_word(job.keys + place, own[job.part]);
    set_word(job.indices + place, me);
}

var<workgroup> in_tile: array<atomic<u32>, 256>;

@compute @workgroup_size(WORKGROUP)
fn count_digits(id: Id) {
    enter(id);
    let tile = me / WORKGROUP;
    atomicStore(&in_tile[lane], 0u);
    workgroupBarrier();
    let end = min(word(ITEMS), (tile + 1u) * SORT_TILE);
    for (var place = tile * SORT_TILE + lane; place < end; place += WORKGROUP) {
        var key: u32;
        if job.shift == 0u {
            key = bits(job.source + index_at(place))[job.part];
            set_word(job.keys + place, key);
        } else {
            key = word(job.keys + place);
        }
        atomicAdd(&in_tile[digit_of(key)], 1u);
    }
    workgroupBarrier();
    if tile < job.tiles {
        set_tally(count_at(lane, tile), atomicLoad(&in_tile[lane]));
    }
}

@compute @workgroup_size(WORKGROUP)
fn sum_digits(id: Id) {
    enter(id);
    let total = accumulate(count_at(workgroup_of(id), 0u), divided_up(agreed(word(ITEMS)), SORT_TILE));
    if lane == 0u {
        set_tally(count_at(workgroup_of(id), job.tiles), total);
    }
}

// For each digit, a bit for each lane that has it, and where its next key goes.
var<workgroup> lanes_with: array<array<atomic<u32>, 256>, 8>;
var<workgroup> next_place: array<u32, 256>;

@compute @workgroup_size(WORKGROUP)
fn move_keys(id: Id) {
    enter(id);
    let len = agreed(word(ITEMS));
    let tile = workgroup_of(id);
    if tile * SORT_TILE >= len {
        return;
    }
    var before = 0u;
    var total = 0u;
    if job.is_summed != 0u {
        before = tally(count_at(lane, tile));
        total = tally(count_at(lane, job.tiles));
    } else {
        for (var other = 0u; other < divided_up(len, SORT_TILE); other++) {
            before = select(before, total, other == tile);
            total += tally(count_at(lane, other));
        }
    }
    for (var part = 0u; part < 8u; part++) {
        atomicStore(&lanes_with[part][lane], 0u);
    }
    next_place[lane] = sum_before(total).x + before;
    for (var first = tile * SORT_TILE; first < min(len, (tile + 1u) * SORT_TILE); first += WORKGROUP) {
        let place = min(first + lane, len - 1u);
        let key = word(job.keys + place);
        let index = index_at(place);
        workgroupBarrier();
        if first + lane < len {
            atomicOr(&lanes_with[lane >> 5u][digit_of(key)], 1u << (lane & 31u));
        }
        workgroupBarrier();
        var to = next_place[digit_of(key)];
        to += countOneBits(atomicLoad(&lanes_with[lane >> 5u][digit_of(key)]) & ((1u << (lane & 31u)) - 1u));
        for (var part = 0u; part < (lane >> 5u); part++) {
            to += countOneBits(atomicLoad(&lanes_with[part][digit_of(key)]));
        }
        if first + lane < len {
            set_word(job.next_keys + to, key);
            set_word(job.next_indices + to, index);
        }
        workgroupBarrier();
        var moved = 0u;
        for (var part = 0u; part < 8u; part++) {
            moved += countOneBits(atomicLoad(&lanes_with[part][lane]));
            atomicStore(&lanes_with[part][lane], 0u);
        }
        next_place[lane] += moved;
    }
}
