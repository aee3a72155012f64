// What every kernel has. The y of a workgroup picks one of the rows that are due, and the rest numbers its invocations.

// The first word of a row's work is the number of its items.
const ITEMS = 0u;
// The counts of a group.
const LEN = 0u;
const BORN = 1u;
const DROPPED = 3u;

@group(0) @binding(0) var<uniform> job: Job;
// Each row's hoisted values, and then the tables of this submission.
@group(0) @binding(1) var<storage, read> given: array<vec4u>;
@group(0) @binding(2) var<storage, read> assets: array<vec4u>;
// One group's columns.
@group(0) @binding(3) var<storage, read_write> state: array<u32>;
// The counts of all rows, and then what else they keep between steps.
@group(0) @binding(4) var<storage, read_write> kept: array<u32>;
// Three kinds of scratch memory.
@group(0) @binding(5) var<storage, read_write> work: array<u32>;
@group(0) @binding(6) var<storage, read_write> quads: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> tallies: array<atomic<u32>>;
// The sizes of later dispatches, or events, or sprites.
@group(0) @binding(8) var<storage, read_write> output: array<atomic<u32>>;

struct Id {
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

var<private> me: u32;
var<private> lane: u32;
var<private> due: u32;
var<private> row: u32;

fn workgroup_of(id: Id) -> u32 { return id.workgroup.z * WORKGROUPS_ALONG_X + id.workgroup.x; }

fn enter(id: Id) {
    lane = id.lane;
    me = workgroup_of(id) * WORKGROUP + lane;
    due = id.workgroup.y;
    row = given_word(job.rows + due);
}

fn given_word(at: u32) -> u32 { return given[at >> 2u][at & 3u]; }
fn given_number(at: u32) -> f32 { return bitcast<f32>(given_word(at)); }
fn hoisted(index: u32) -> u32 { return given[row * job.hoisted_quads + job.hoisted + (index >> 2u)][index & 3u]; }

fn state_at(column: u32, slot: u32) -> u32 { return row * job.state_len + column * job.stride + slot; }
fn counts_at(at: u32) -> u32 { return row * job.counts_len + at; }
fn kept_at(at: u32) -> u32 { return job.kept_first + row * job.kept_len + at; }
fn tally_at(at: u32) -> u32 { return due * job.tallies_len + at; }
fn group_len() -> u32 { return kept[counts_at(job.counts + LEN)]; }

fn word(at: u32) -> u32 { return work[due * job.work_len + at]; }
fn number(at: u32) -> f32 { return bitcast<f32>(word(at)); }
fn vector(at: u32) -> vec3f { return vec3f(number(at), number(at + 1u), number(at + 2u)); }
fn bits(at: u32) -> vec4u { return quads[due * job.quads_len + at]; }
fn quad(at: u32) -> vec4f { return bitcast<vec4f>(bits(at)); }
fn tally(at: u32) -> u32 { return atomicLoad(&tallies[tally_at(at)]); }

fn set_word(at: u32, value: u32) { work[due * job.work_len + at] = value; }
fn set_number(at: u32, value: f32) { set_word(at, bitcast<u32>(value)); }
fn set_bits(at: u32, value: vec4u) { quads[due * job.quads_len + at] = value; }
fn set_quad(at: u32, value: vec4f) { set_bits(at, bitcast<vec4u>(value)); }
fn set_tally(at: u32, value: u32) { atomicStore(&tallies[tally_at(at)], value); }

fn set_vector(at: u32, value: vec3f) {
    set_number(at, value.x);
    set_number(at + 1u, value.y);
    set_number(at + 2u, value.z);
}

fn divided_up(count: u32, by: u32) -> u32 { return (count + by - 1u) / by; }
fn saturating_sum(a: u32, b: u32) -> u32 { return a + min(b, ~a); }

// Makes a later dispatch large enough for so many invocations.
fn ask_for(dispatch: u32, invocations: u32) {
    let workgroups = divided_up(invocations, WORKGROUP);
    atomicMax(&output[3u * dispatch], min(workgroups, WORKGROUPS_ALONG_X));
    atomicMax(&output[3u * dispatch + 2u], divided_up(workgroups, WORKGROUPS_ALONG_X));
}

// The particles in the first so many of some groups, which a table gives by their counts.
fn members_len(of_row: u32, members: u32, count: u32) -> u32 {
    var len = 0u;
    for (var member = 0u; member < count; member++) {
        len += kept[of_row * job.counts_len + given_word(members + member) + LEN];
    }
    return len;
}

// The cells in a table for so many points, and how many more repeat its first.
fn table_len(points: u32) -> u32 { return 2u << firstLeadingBit(max(2u * points, 1024u) - 1u); }
const REPEATED_CELLS = 16u;

var<workgroup> agreed_word: u32;

// A word that all of a workgroup have, as one that barriers may depend on.
fn agreed(value: u32) -> u32 {
    if lane == 0u {
        agreed_word = value;
    }
    return workgroupUniformLoad(&agreed_word);
}

var<workgroup> summands: array<u32, WORKGROUP>;
var<workgroup> partial_sums: array<u32, 16>;

// The sum over the earlier lanes of a workgroup, and that over all. Neither overflows.
fn sum_before(value: u32) -> vec2u {
    summands[lane] = value;
    workgroupBarrier();
    var before = 0u;
    for (var other = lane & ~15u; other < lane; other++) {
        before = saturating_sum(before, summands[other]);
    }
    if (lane & 15u) == 15u {
        partial_sums[lane >> 4u] = saturating_sum(before, value);
    }
    workgroupBarrier();
    var total = 0u;
    for (var part = 0u; part < 16u; part++) {
        before = select(before, saturating_sum(before, total), part == lane >> 4u);
        total = saturating_sum(total, partial_sums[part]);
    }
    return vec2u(before, total);
}

// A workgroup replaces some tallies by the sums of those before them. Returns the sum of all.
fn accumulate(at: u32, len: u32) -> u32 {
    if len == 0u {
        return 0u;
    }
    let each = divided_up(len, WORKGROUP);
    let end = min(len, (lane + 1u) * each);
    var own = 0u;
    for (var index = lane * each; index < end; index++) {
        own = saturating_sum(own, tally(at + index));
    }
    var sums = sum_before(own);
    for (var index = lane * each; index < end; index++) {
        let value = tally(at + index);
        set_tally(at + index, sums.x);
        sums.x = saturating_sum(sums.x, value);
    }
    return sums.y;
}

// Rises with the number.
fn ordered(value: f32) -> u32 {
    let raw = bitcast<u32>(value);
    return raw ^ (bitcast<u32>(bitcast<i32>(raw) >> 31u) | 0x80000000u);
}
