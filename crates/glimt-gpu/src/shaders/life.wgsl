// The books of one group's step. Newborns take the slots of the dead, and the last particles fill those that are left.

const FILL = 3u;
const BIRTHS = 4u;

fn count_up(at: u32, more: u32) {
    let low = kept[counts_at(at)] + more;
    kept[counts_at(at)] = low;
    kept[counts_at(at + 1u)] += u32(low < more);
}

// A workgroup counts as dropped what a link's requests ask for beyond the most that a word holds.
fn count_excess(link: Link, requests: u32) {
    var halves = vec2u(0u);
    for (var index = lane; index < requests; index += WORKGROUP) {
        let count = kept[kept_at(link.queue + index * link.width + REQUEST_COUNT)];
        halves += vec2u(count & 0xffffu, count >> 16u);
    }
    let low = sum_before(halves.x).y;
    let high = sum_before(halves.y).y;
    if lane == 0u && high + (low >> 16u) > 0xffffu {
        count_up(job.counts + DROPPED, low);
        count_up(job.counts + DROPPED, high << 16u);
        count_up(job.counts + DROPPED, 1u);
        kept[counts_at(job.counts + DROPPED + 1u)] += (high >> 16u) - 1u;
    }
}

@compute @workgroup_size(WORKGROUP)
fn admit(id: Id) {
    enter(id);
    let len = agreed(group_len());
    let dead = close(deaths());
    var born = 0u;
    for (var index = 0u; index < job.source_count; index++) {
        let source = source_of(index);
        var requests = 0u;
        var asked = 0u;
        if source.x == NONE {
            requests = given_word(source.y + 3u * due + 1u);
            asked = given_word(source.y + 3u * due + 2u);
        } else {
            let link = link_of(source.x);
            requests = agreed(kept[counts_at(link.queued)]);
            for (var tile = lane; tile < divided_up(requests, WORKGROUP); tile += WORKGROUP) {
                set_tally(source.y + tile, kept[kept_at(link.tiles + tile)]);
            }
            storageBarrier();
            asked = accumulate(source.y, divided_up(requests, WORKGROUP));
            requests = min(requests, link.room);
            if agreed(asked) == NONE {
                count_excess(link, requests);
            }
            if lane == 0u {
                kept[counts_at(link.queued)] = 0u;
            }
        }
        let taken = min(asked, job.capacity - min(len - dead + born, job.capacity));
        if lane == 0u {
            set_word(admitted_at(index), born);
            set_word(admitted_at(index) + 1u, taken);
            set_word(admitted_at(index) + 2u, requests);
            count_up(job.counts + BORN, taken);
            count_up(job.counts + DROPPED, asked - taken);
            ask_for(BIRTHS + index, taken);
        }
        born += taken;
    }
    if lane == 0u {
        set_word(LEN_BEFORE, len);
        set_word(DEAD, dead);
        kept[counts_at(job.counts + LEN)] = len + max(born, dead) - dead;
    }
}

@compute @workgroup_size(WORKGROUP)
fn count_holes(id: Id) {
    enter(id);
    let dead = close(holes());
    if lane == 0u {
        let len = group_len() - dead;
        kept[counts_at(job.counts + LEN)] = len;
        set_word(DEAD, dead);
        ask_for(FILL, min(dead, len));
    }
    for (var list = 0u; list < job.list_count; list++) {
        let index = given_word(job.lists + list);
        if index < REPORT {
            let link = link_of(index);
            let requests = close(askers(link));
            if lane == 0u {
                kept[counts_at(link.queued)] = requests;
                ask_for(BIRTHS + job.source_count + list, requests);
            }
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn fill(id: Id) {
    enter(id);
    let len = group_len();
    if me >= min(word(DEAD), len) {
        return;
    }
    let hole = nth(holes(), me, true);
    if hole < len {
        let last = nth(holes(), len - 1u - me, false);
        for (var column = 0u; column < job.columns; column++) {
            state[state_at(column, hole)] = state[state_at(column, last)];
        }
    }
}

// Queues the requests of a link. The first word of each becomes the births before it in its tile.
@compute @workgroup_size(WORKGROUP)
fn deliver(id: Id) {
    enter(id);
    let link = link_of(job.chosen);
    let requests = kept[counts_at(link.queued)];
    var request = 0u;
    var count = 0u;
    if me < requests {
        request = link.requests + nth(askers(link), me, true) * link.width;
        count = word(request + REQUEST_COUNT);
    }
    let sums = sum_before(count);
    if me < min(requests, link.room) {
        let to = kept_at(link.queue + me * link.width);
        kept[to] = sums.x;
        for (var field = 1u; field < link.width; field++) {
            kept[to + field] = word(request + field);
        }
    }
    if lane == 0u && me < requests {
        kept[kept_at(link.tiles + me / WORKGROUP)] = sums.y;
    }
}

fn shifted(before: u32, axis: u32) -> u32 {
    return bitcast<u32>(bitcast<f32>(before) + given_number(job.chosen + axis));
}

// Moves the particles, and the births that are asked of their group.
@compute @workgroup_size(WORKGROUP)
fn shift(id: Id) {
    enter(id);
    for (var axis = 0u; axis < 3u; axis++) {
        if me < group_len() {
            state[state_at(axis, me)] = shifted(state[state_at(axis, me)], axis);
        }
        for (var index = 0u; index < job.source_count && source_of(index).x != NONE; index++) {
            let link = link_of(source_of(index).x);
            if me < min(kept[counts_at(link.queued)], link.room) {
                let at = kept_at(link.queue + me * link.width + REQUEST_ORIGIN + axis);
                kept[at] = shifted(kept[at], axis);
            }
        }
    }
}
