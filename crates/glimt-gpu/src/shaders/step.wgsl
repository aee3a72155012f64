// Runs a program that steps a particle, or bears one.

var<private> appended: array<u32, REQUEST_LONGEST>;
var<private> slot: u32;
var<private> is_new: bool;
var<private> has_died: bool;
// Where a birth's request is, whether that is a link's, and its number within that.
var<private> request: u32;
var<private> is_linked: bool;
var<private> number_in_request: u32;

fn stored(column: u32) -> u32 { return state[state_at(column, slot)]; }
fn store(column: u32, value: u32) { state[state_at(column, slot)] = value; }

fn request_word(at: u32) -> u32 {
    if is_linked {
        return kept[at];
    }
    return given_word(at);
}

fn input(column: u32) -> u32 {
    switch column {
        case 0u: { return number_in_request; }
        case REQUEST_LONGEST: { return given[row * job.hoisted_quads].x; }
        default: { return request_word(request + column); }
    }
}

fn append(list: u32, width: u32) {
    if list == 0u {
        has_died = true;
        return;
    }
    let index = given_word(job.lists + list - 1u);
    if index < REPORT && appended[REQUEST_COUNT] > 0u {
        let link = link_of(index);
        let place = slot + select(0u, job.slots, is_new);
        mark(askers(link), place, 1u);
        for (var field = 1u; field < width; field++) {
            set_word(link.requests + place * width + field, appended[field]);
        }
    } else if index >= REPORT && job.is_heard != 0u {
        // The host sorts events, so their order here does not matter.
        let at = 16u + 16u * (atomicAdd(&output[0], 1u) & job.event_mask);
        atomicStore(&output[at], job.stamp + due);
        atomicStore(&output[at + 1u], index - REPORT);
        for (var field = 1u; field < width; field++) {
            atomicStore(&output[at + 1u + field], appended[field]);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn advance(id: Id) {
    enter(id);
    if me >= group_len() {
        return;
    }
    slot = me;
    program();
    if has_died {
        mark(deaths(), slot, 1u);
        mark(holes(), slot, 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn bear(id: Id) {
    enter(id);
    let admitted = admitted_at(job.chosen);
    if me >= word(admitted + 1u) {
        return;
    }
    let source = source_of(job.chosen);
    is_linked = source.x != NONE;
    var width = REQUEST_AXES;
    if is_linked {
        width = link_of(source.x).width;
        request = kept_at(link_of(source.x).queue);
    } else {
        request = given_word(source.y + 3u * due);
    }
    var found = vec2u(0u, word(admitted + 2u));
    number_in_request = me;
    while found.y - found.x > 1u {
        let middle = (found.x + found.y) / 2u;
        var before = request_word(request + middle * width);
        if is_linked {
            before = saturating_sum(before, tally(source.y + middle / WORKGROUP));
        }
        if before <= me {
            found.x = middle;
            number_in_request = me - before;
        } else {
            found.y = middle;
        }
    }
    request += found.x * width;

    let birth = word(admitted) + me;
    let takes_hole = birth < word(DEAD);
    slot = word(LEN_BEFORE) + birth - word(DEAD);
    if takes_hole {
        slot = nth(deaths(), birth, true);
    }
    is_new = true;
    program();
    if has_died != takes_hole {
        mark(holes(), slot, select(NONE, 1u, has_died));
    }
}
