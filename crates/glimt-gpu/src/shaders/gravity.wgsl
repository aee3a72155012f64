// Mutual gravity, with the processor's rule for taking a cell whole. Thirty-two particles in a row make the same walk.

// A node is its centre and mass; its size and roughness; three times its second moments; and its box.
const NODE_WIDTH = 6u;
// Runs along the curve are more lopsided than an octree's cells, and need a tighter bound for the same error.
const CAUTION = 0.6;

struct Cloud {
    centre: vec3f,
    mass: f32,
    size: f32,
    squares: vec3f,
    products: vec3f,
    low: vec3f,
    high: vec3f,
}

fn part_of(item: u32) -> Cloud {
    if job.level == 0u {
        let body = quad(job.sorted + item);
        return Cloud(body.xyz, body.w, 0.0, vec3f(0.0), vec3f(0.0), body.xyz, body.xyz);
    }
    let node = node_of(job.level - 1u, item);
    return Cloud(quad(node).xyz, quad(node).w, quad(node + 1u).x, quad(node + 2u).xyz, quad(node + 3u).xyz, quad(node + 4u).xyz, quad(node + 5u).xyz);
}

@compute @workgroup_size(WORKGROUP)
fn fit(id: Id) {
    enter(id);
    fit_curve();
}

@compute @workgroup_size(WORKGROUP)
fn arrange(id: Id) {
    enter(id);
    if me < word(ITEMS) {
        set_bits(job.sorted + me, bits(job.records + word(job.order + me)));
    }
}

@compute @workgroup_size(WORKGROUP)
fn summarise(id: Id) {
    enter(id);
    let parts = own_parts();
    if parts.first >= parts.end {
        return;
    }
    var own = part_of(parts.first);
    for (var item = parts.first + parts.stride; item < parts.end; item += parts.stride) {
        let part = part_of(item);
        own.mass += part.mass;
        // So the centre of a single point is that very point.
        let share = part.mass / max(own.mass, 1e-37);
        own.centre = select(own.centre + (part.centre - own.centre) * share, part.centre, part.mass == own.mass);
        own.low = min(own.low, part.low);
        own.high = max(own.high, part.high);
    }
    own = Cloud(own.centre, own.mass, 0.0, vec3f(0.0), vec3f(0.0), own.low, own.high);
    for (var item = parts.first; item < parts.end; item += parts.stride) {
        let part = part_of(item);
        let offset = part.centre - own.centre;
        own.size = max(own.size, select(0.0, length(offset) + part.size, part.mass > 0.0));
        own.squares += part.squares + offset * offset * (3.0 * part.mass);
        own.products += part.products + offset * offset.yzx * (3.0 * part.mass);
    }
    let size = min(own.size, length(max(own.centre - own.low, own.high - own.centre)));
    let node = node_of(job.level, parts.first);
    set_quad(node, vec4f(own.centre, own.mass));
    set_quad(node + 1u, vec4f(size, sqrt(dot(own.squares, vec3f(size / 3.0))), 0.0, 0.0));
    set_quad(node + 2u, vec4f(own.squares, 0.0));
    set_quad(node + 3u, vec4f(own.products, 0.0));
    set_quad(node + 4u, vec4f(own.low, 0.0));
    set_quad(node + 5u, vec4f(own.high, 0.0));
}

// Roughly how hard the rest pull on a box, from the largest cells that are clear of it.
fn estimate_pull(low: vec3f, high: vec3f, softening_squared: f32) -> f32 {
    let blur = dot(high - low, high - low) * 0.25 + softening_squared;
    var sum = vec4f(0.0);
    for (var node = root(); node.x < word(ITEMS);) {
        let cloud = quad(node_of(node.y, node.x));
        let size = quad(node_of(node.y, node.x) + 1u).x;
        let offset = cloud.xyz - (low + high) * 0.5;
        let is_whole = dot(offset, offset) + blur >= size * size;
        if !is_whole && node.y > 0u {
            node.y--;
            continue;
        }
        let own = pull(offset, select(0.0, cloud.w, is_whole && (node.y > 1u || node.x / 32u != me / 32u)), blur);
        sum += vec4f(own, length(own));
        node = after(node);
    }
    return max(length(sum.xyz), sum.w * LEAST_NET_SHARE);
}

@compute @workgroup_size(WORKGROUP)
fn attract(id: Id) {
    enter(id);
    let len = word(ITEMS);
    if me >= len {
        return;
    }
    let softening = given_number(job.settings + 2u * due);
    let softening_squared = max(softening * softening, 1e-12);
    let accuracy = select(0.0, given_number(job.settings + 2u * due + 1u), f32(len) > FEW);
    let low = quad(node_of(1u, me) + 4u).xyz;
    let high = quad(node_of(1u, me) + 5u).xyz;
    let allowed = CAUTION * accuracy * sqrt(BOUND_PER_CELL * estimate_pull(low, high, softening_squared));
    let own = quad(job.sorted + me).xyz;
    var sum = vec3f(0.0);
    for (var node = root(); node.x < len;) {
        let at = node_of(node.y, node.x);
        let cloud = quad(at);
        let shape = quad(at + 1u);
        let gap = max(max(low - cloud.xyz, cloud.xyz - high), vec3f(0.0));
        let away = sqrt(dot(gap, gap) + softening_squared);
        if away >= shape.x && away * sqrt(away) * (away - shape.x) * allowed >= shape.y {
            sum += pull_of_cloud(cloud.xyz - own, cloud.w, quad(at + 2u).xyz, quad(at + 3u).xyz, softening_squared);
        } else if node.y > 0u {
            node.y--;
            continue;
        } else {
            for (var item = node.x; item < min(len, node.x + 8u); item++) {
                let body = quad(job.sorted + item);
                sum += pull(body.xyz - own, body.w, softening_squared);
            }
        }
        node = after(node);
    }
    set_quad(job.records + word(job.order + me), vec4f(sum, 0.0));
}
