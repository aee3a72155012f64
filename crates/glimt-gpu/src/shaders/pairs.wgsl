// Finds the pairs that may touch in a step, and sets their springs.

// A pair belongs to its smaller sphere, or to the earlier if they are within this ratio.
const ALIKE = 1.5;
// A sphere stops looking after this many nodes, which only happens deep inside others.
const MOST_VISITS = 2048u;
const PLACE_BITS = (1u << KIND_SHIFT) - 1u;

var<workgroup> motions: array<vec4f, WORKGROUP>;

fn kind_of(tag: u32) -> vec4u { return given[job.settings + due * job.kinds + (tag >> KIND_SHIFT)]; }

@compute @workgroup_size(WORKGROUP)
fn plan(id: Id) {
    enter(id);
    motions[lane] = vec4f(quad(sample_record() + MOTION).xyz, length(quad(sample_record() + PULL).xyz));
    fit_curve();
    if lane > 0u {
        return;
    }
    var mean = vec4f(0.0);
    for (var other = 0u; other < sample_len(); other++) {
        mean += motions[other] / f32(sample_len());
    }
    var has_friction = false;
    for (var kind = 0u; kind < job.kinds; kind++) {
        has_friction |= bitcast<f32>(kind_of(kind << KIND_SHIFT).x) > 0.0;
    }
    let substeps = max(kept[counts_at(job.memory + LAST_SUBSTEPS)], 1u);
    let h = job.dt / f32(substeps);
    let stiffness = FIRMNESS / (h * h) / select(1.0, 1.0 + 2.0 * SHEAR, has_friction);
    set_word(SUBSTEPS, substeps);
    set_number(STIFFNESS, stiffness);
    set_number(RESCALE, bitcast<f32>(kept[counts_at(job.memory + LAST_STIFFNESS)]) / stiffness);
    set_number(RESTING_SPEED, 2.0 * mean.w * job.dt);
    set_number(SAG, mean.w * job.dt * job.dt);
    set_vector(DRIFT, mean.xyz);
    set_word(HAS_FRICTION, u32(has_friction));
    set_word(NOTED, kept[counts_at(job.memory + LAST_LEN)]);
    kept[counts_at(job.memory + LAST_STIFFNESS)] = bitcast<u32>(stiffness);
    kept[counts_at(job.memory + LAST_LEN)] = word(ITEMS);
    for (var substep = 0u; substep < substeps; substep++) {
        ask_for(3u + substep, word(ITEMS));
    }
}

// Its place in the last step, or NONE.
fn earlier_place(tag: u32) -> u32 {
    let place = (tag & PLACE_BITS) - 1u;
    return select(NONE, place, place < word(NOTED));
}

fn earlier_contacts(tag: u32) -> u32 {
    if earlier_place(tag) == NONE {
        return 0u;
    }
    return kept[note_counts_of(earlier_place(tag)) + 1u];
}

@compute @workgroup_size(WORKGROUP)
fn arrange(id: Id) {
    enter(id);
    if me >= word(ITEMS) {
        return;
    }
    let index = word(job.order + me);
    let place = quad(job.records + 3u * index + PLACE);
    let motion = bits(job.records + 3u * index + MOTION);
    set_quad(quad_of(me, PLACE), place);
    set_bits(quad_of(me, MOTION), motion);
    set_bits(quad_of(me, PULL), bits(job.records + 3u * index + PULL));
    set_motion(me, vec4f(place.xyz, 0.0), vec4f(bitcast<vec3f>(motion.xyz), f32(earlier_contacts(motion.w))));
    set_bits(probe_of(me) + 1u, vec4u(bitcast<u32>(place.w), kind_of(motion.w).xyz));
    set_quad(quad_of(me, SHIFT), vec4f(0.0));
    set_quad(quad_of(me, KICK), vec4f(0.0));
    set_word(job.flags + me, word(job.wall_counts + index) << WALLS_SHIFT);
    for (var which = 0u; which <= CLAIM; which++) {
        atomicStore(&tallies[tally_of(me, which)], 0u);
    }
}

struct Node {
    low: vec3f,
    radius: f32,
    high: vec3f,
    kinds: u32,
}

fn node_at(at: u32) -> Node {
    return Node(quad(at).xyz, quad(at).w, quad(at + 1u).xyz, bits(at + 1u).w);
}

// Paths are measured from the common motion, so that a falling cloud has small boxes.
fn swept(sphere: u32) -> Node {
    let place = quad(quad_of(sphere, PLACE));
    let end = place.xyz + (quad(quad_of(sphere, MOTION)).xyz - vector(DRIFT)) * job.dt;
    let reach = place.w + stray(place.w, number(SAG));
    return Node(min(place.xyz, end) - reach, place.w, max(place.xyz, end) + reach, 1u << (bits(quad_of(sphere, MOTION)).w >> KIND_SHIFT));
}

@compute @workgroup_size(WORKGROUP)
fn summarise(id: Id) {
    enter(id);
    let parts = own_parts();
    if parts.first >= parts.end {
        return;
    }
    var own = Node(vec3f(3e38), 0.0, vec3f(-3e38), 0u);
    for (var item = parts.first; item < parts.end; item += parts.stride) {
        var part: Node;
        if job.level == 0u {
            part = swept(item);
        } else {
            part = node_at(node_of(job.level - 1u, item));
        }
        own = Node(min(own.low, part.low), max(own.radius, part.radius), max(own.high, part.high), own.kinds | part.kinds);
    }
    set_quad(node_of(job.level, parts.first), vec4f(own.low, own.radius));
    set_bits(node_of(job.level, parts.first) + 1u, vec4u(bitcast<vec3u>(own.high), own.kinds));
}

// Whether a pair with a sphere of up to a radius, and up to a place, could belong to this one.
fn may_own(radius: f32, other_radius: f32, other: u32) -> bool {
    return other_radius > radius * ALIKE || (other > me && !(radius > other_radius * ALIKE));
}

@compute @workgroup_size(WORKGROUP)
fn find_pairs(id: Id) {
    enter(id);
    let len = word(ITEMS);
    if me >= len {
        return;
    }
    let own = swept(me);
    let centre = quad(quad_of(me, PLACE)).xyz;
    let velocity = quad(quad_of(me, MOTION)).xyz;
    let meets = bits(probe_of(me) + 1u).w;
    let sag = number(SAG);
    var count = 0u;
    var visits = 0u;
    var node = root();
    while node.x < len && count < MOST_PAIRS {
        // All invocations find a leaf before any tests one.
        var leaf = len;
        while node.x < len && leaf == len {
            let found = node_at(node_of(node.y, node.x));
            let opens = all(found.low <= own.high) && all(own.low <= found.high) && (found.kinds & meets) != 0u
                && may_own(own.radius, found.radius, node.x + items_in(node.y) - 1u);
            leaf = select(len, node.x, opens && node.y == 0u);
            node = select(after(node), node - vec2u(0u, 1u), opens && node.y > 0u);
            visits++;
            node.x = select(node.x, len, visits > MOST_VISITS);
        }
        for (var other = leaf; other < min(len, leaf + 8u); other++) {
            let place = quad(quad_of(other, PLACE));
            let motion = bits(quad_of(other, MOTION));
            let offset = place.xyz - centre;
            let closing = bitcast<vec3f>(motion.xyz) - velocity;
            let nearest = offset + closing * clamp(-dot(offset, closing) / max(dot(closing, closing), 1e-24), 0.0, job.dt);
            let reach = own.radius + place.w + stray(own.radius, sag) + stray(place.w, sag);
            if dot(nearest, nearest) < reach * reach && may_own(own.radius, place.w, other) && count < MOST_PAIRS
                && (meets >> (motion.w >> KIND_SHIFT) & 1u) != 0u {
                set_word(job.springs + spring_of(me, count, PARTNER), other);
                count++;
            }
        }
    }
    set_word(job.spring_counts + me, count);
}

// The note that one sphere of the last step has of another, or NONE.
fn find_note(owner: u32, partner: u32) -> u32 {
    for (var note = 0u; note < kept[note_counts_of(owner)]; note++) {
        if kept[kept_at(job.notes + spring_of(owner, note, PARTNER))] == partner + 1u {
            return kept_at(job.notes + spring_of(owner, note, 0u));
        }
    }
    return NONE;
}

fn noted(note: u32, which: u32) -> f32 { return bitcast<f32>(kept[note + spring_of(0u, 0u, which)]); }

// Sets each spring as it was in the last step or else at rest, and lists the impacts.
@compute @workgroup_size(WORKGROUP)
fn set_springs(id: Id) {
    enter(id);
    if me >= word(ITEMS) {
        return;
    }
    let own = quad(quad_of(me, PLACE));
    let own_motion = bits(quad_of(me, MOTION));
    let resting_speed = number(RESTING_SPEED);
    var impacts = vec4u(NONE);
    for (var spring = 0u; spring < word(job.spring_counts + me); spring++) {
        let other = word(job.springs + spring_of(me, spring, PARTNER));
        let place = quad(quad_of(other, PLACE));
        let motion = bits(quad_of(other, MOTION));
        let offset = place.xyz - own.xyz;
        let velocity = bitcast<vec3f>(motion.xyz) - bitcast<vec3f>(own_motion.xyz);
        let overlap = own.w + place.w - length(offset);
        let scale = 2.0 * min(own.w, place.w) / max(quad(quad_of(me, PULL)).w + quad(quad_of(other, PULL)).w, 1e-20);
        atomicMax(&tallies[tally_of(other, FORCE_SCALE)], bitcast<u32>(max(scale, 1e-30)));

        let earlier = vec2u(earlier_place(own_motion.w), earlier_place(motion.w));
        var note = NONE;
        var turn = number(RESCALE);
        if all(earlier != vec2u(NONE)) {
            note = find_note(earlier.x, earlier.y);
            if note == NONE {
                note = find_note(earlier.y, earlier.x);
                turn = -turn;
            }
        }
        var given_way = max(overlap, 0.0);
        if note != NONE {
            given_way = resumed(overlap, noted(note, GIVEN_WAY), noted(note, RESISTED), number(RESCALE));
        } else if dot(velocity, velocity) > resting_speed * resting_speed {
            let fast = onset(offset, velocity, own.w + place.w, job.dt, substep_seconds(), resting_speed);
            given_way += select(0.0, fast.leeway, fast.strikes);
            // Two in free flight may be turned into each other after all. That is left for an impact in the next step.
            if overlap < 0.0 && earlier_contacts(own_motion.w) + earlier_contacts(motion.w) == 0u {
                given_way = own.w + place.w;
            }
            let impact = vec2u(other, bitcast<u32>(abs(fast.time)));
            if fast.strikes && impact.y < impacts.w {
                impacts = select(vec4u(impacts.xy, impact), vec4u(impact, impacts.xy), impact.y < impacts.y);
            }
        }
        set_number(job.springs + spring_of(me, spring, GIVEN_WAY), given_way);
        for (var axis = 0u; axis < 3u && word(HAS_FRICTION) != 0u; axis++) {
            var stretch = 0.0;
            if note != NONE {
                stretch = noted(note, STRETCH + axis) * turn;
            }
            set_number(job.springs + spring_of(me, spring, STRETCH + axis), stretch);
        }
    }
    set_bits(quad_of(me, IMPACTS), impacts);
}
