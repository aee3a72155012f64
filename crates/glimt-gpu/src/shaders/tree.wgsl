// A tree that needs no building. Records are sorted along Hilbert's curve, on which any run of them is compact. A leaf is 8 in a
// row, and any other node is 4 of the level below.

// In a row's work.
const CENTRE = 1u;
const PER_METRE = 4u;

fn items_in(level: u32) -> u32 { return 8u << (2u * level); }

// The first of the quads of the node that holds an item.
fn node_of(level: u32, item: u32) -> u32 {
    return job.nodes + (2u * job.leaves - ((2u * job.leaves) >> level) + (item >> (3u + 2u * level))) * NODE_WIDTH;
}

// The items that the parts of this invocation's node start at, on the job's level. Past the last node there are none.
struct Parts {
    first: u32,
    end: u32,
    stride: u32,
}

fn own_parts() -> Parts {
    let len = items_in(job.level);
    let first = min(me, divided_up(word(ITEMS), len)) * len;
    return Parts(first, min(word(ITEMS), first + len), select(len / 4u, 1u, job.level == 0u));
}

// A walk starts at the lowest level that holds all, so that nothing depends on how many the host allowed for.
fn root() -> vec2u { return vec2u(0u, (firstLeadingBit(max(word(ITEMS), 32u) - 1u) - 1u) / 2u); }

// The first item and the level of the node that a walk comes to after one, and all below that.
fn after(node: vec2u) -> vec2u {
    let first = node.x + items_in(node.y);
    return vec2u(first, (firstTrailingBit(first) - 3u) / 2u);
}

fn fit_curve() {
    let bounds = survey();
    let size = bounds[1] - bounds[0];
    if lane == 0u {
        set_vector(CENTRE, (bounds[0] + bounds[1]) * 0.5);
        set_number(PER_METRE, 1.8 / max(max(size.x, size.y), max(size.z, 1e-12)));
    }
}

// Ten bits, with two zeros after each.
fn spaced(whole: vec3u) -> vec3u {
    var own = whole & vec3u(1023u);
    own = (own | (own << vec3u(16u))) & vec3u(0x030000ffu);
    own = (own | (own << vec3u(8u))) & vec3u(0x0300f00fu);
    own = (own | (own << vec3u(4u))) & vec3u(0x030c30c3u);
    return (own | (own << vec3u(2u))) & vec3u(0x09249249u);
}

fn turned(first: u32, own: u32, bit: u32) -> vec2u {
    let swapped = (first ^ own) & (bit - 1u);
    return select(vec2u(first, own) ^ vec2u(swapped), vec2u(first ^ (bit - 1u), own), (own & bit) != 0u);
}

// By Skilling's method, "Programming the Hilbert curve".
@compute @workgroup_size(WORKGROUP)
fn find_keys(id: Id) {
    enter(id);
    if me >= word(ITEMS) {
        return;
    }
    // All of space outside the surveyed cube is drawn into a shell round it, so a stray costs no resolution.
    let point = (quad(job.records + me * job.width).xyz - vector(CENTRE)) * number(PER_METRE);
    let far = max(max(abs(point.x), abs(point.y)), max(abs(point.z), 1.0));
    var at = vec3u(clamp((point * ((2.0 - 1.0 / far) / far) + 2.0) * 262144.0, vec3f(0.0), vec3f(1048575.0)));
    for (var bit = 1u << 19u; bit > 1u; bit >>= 1u) {
        let with_y = turned(turned(at.x, at.x, bit).x, at.y, bit);
        let with_z = turned(with_y.x, at.z, bit);
        at = vec3u(with_z.x, with_y.y, with_z.y);
    }
    at.y ^= at.x;
    at.z ^= at.y;
    var flips = at.z >> 1u;
    for (var shift = 1u; shift < 32u; shift *= 2u) {
        flips ^= flips >> shift;
    }
    at ^= vec3u(flips);
    let weights = vec3u(4u, 2u, 1u);
    set_bits(job.keys + me, vec4u(dot(spaced(at), weights), dot(spaced(at >> vec3u(10u)), weights), 0u, 0u));
}
