// The lookups of a world's colliders. Each is five quads for the start of the step and five for its end.

const PLANE = 1u;
const BALL = 2u;
const COLLIDER_WIDTH = 10u;
const AT_END = 5u;

fn asset_number(at: u32) -> f32 { return bitcast<f32>(assets[at].w); }
fn scale_of(collider: u32) -> f32 { return asset_number(collider + AT_END); }
fn axes_at(stance: u32) -> mat3x3f { return mat3x3f(asset(stance + 2u), asset(stance + 3u), asset(stance + 4u)); }

// The way between two points that are each two floats wide.
fn between(start: u32, end: u32) -> vec3f { return (asset(end) - asset(start)) + (asset(end + 1u) - asset(start + 1u)); }
fn origin_seen_from(place: u32) -> vec3f { return between(place, job.colliders + 1u + 2u * row); }

// A point on a collider's axes, and how large the coordinates are.
fn seen_by(collider: u32, end: u32, point: vec3f) -> vec4f {
    let own = (origin_seen_from(collider + end) + point) * axes_at(collider + end);
    return vec4f(own, dot(abs(point) + abs(own), vec3f(1.0)) + asset_number(collider + AT_END + 1u) + 1.0);
}

// How far one of its points goes in the step.
fn carried_by(collider: u32, point: vec3f) -> vec3f {
    let way = between(collider, collider + AT_END) + (axes_at(collider + AT_END) - axes_at(collider)) * point;
    return way * f32(assets[collider + 2u].w);
}

fn is_outside_ball(collider: u32, seen: vec4f) -> bool {
    return assets[collider].w == BALL && length(seen.xyz) - scale_of(collider) >= -seen.w * TOLERANCE;
}

fn side_of_plane(seen: vec4f) -> f32 { return select(1.0, -1.0, seen.y < -seen.w * TOLERANCE); }

// A search goes through the planes of each of two layers, and then through its tree.
struct Search {
    layer: u32,
    place: u32,
}

// The next collider that may be near a leg, or NONE.
fn next_near(search: ptr<function, Search>, start: vec3f, end: vec3f, radius: f32) -> u32 {
    for (; (*search).layer < 2u; (*search).layer++) {
        let layer = assets[job.colliders][(*search).layer];
        let planes = assets[layer].w;
        let tree = layer + 2u + assets[layer + 1u].w * COLLIDER_WIDTH;
        if (*search).place < planes {
            (*search).place++;
            return layer + 2u + ((*search).place - 1u) * COLLIDER_WIDTH;
        }
        let offset = origin_seen_from(layer);
        let reach = radius + (abs(start) + abs(end) + abs(offset)) * 1e-5;
        for (var cell = max((*search).place, tree); cell < end_of(tree);) {
            if !all((min(start, end) + offset - reach <= asset(cell + 1u)) & (asset(cell) <= max(start, end) + offset + reach)) {
                cell = end_of(cell);
                continue;
            }
            let items = assets[cell + 1u].w;
            cell += 2u;
            if items != 0u {
                (*search).place = cell;
                return layer + 2u + (planes + (items >> 4u)) * COLLIDER_WIDTH;
            }
        }
        (*search).place = 0u;
    }
    return NONE;
}

// The sweeps leave as early as this could.
fn near_colliders(lookup: u32, own_row: u32, x: f32, y: f32, z: f32, to_x: f32, to_y: f32, to_z: f32, radius: f32) -> array<f32, 1> {
    return array(1.0);
}

fn sweep_one(collider: u32, start: vec4f, travel: vec3f, radius: f32) -> vec4f {
    if assets[collider].w == PLANE {
        let side = side_of_plane(start);
        let height = start.y * side - radius;
        let fall = -travel.y * side;
        return vec4f(0.0, side, 0.0, select(2.0, saturate(height / fall), fall > 0.0 && height < fall));
    }
    let noise = (length(travel) + start.w) * (2.0 * TOLERANCE);
    let scale = scale_of(collider);
    if is_outside_ball(collider, start) {
        let ball = meet_ball(start.xyz, travel, scale + max(radius, noise));
        let normal = normalize(start.xyz + travel * ball.time);
        return vec4f(normal, select(2.0, ball.time, ball.meets && dot(normal, travel) < 0.0));
    }
    return sweep_in(assets[collider + 1u].w, 0u, start.xyz / scale, travel / scale, max(radius, noise) / scale, noise / scale);
}

fn sweep_all(start: vec3f, end: vec3f, radius: f32, opens_step: bool) -> array<f32, 14> {
    var search = Search(0u, 0u);
    var first: array<f32, 14>;
    loop {
        let collider = next_near(&search, start, end, radius);
        if collider == NONE {
            break;
        }
        let seen = seen_by(collider, select(AT_END, 0u, opens_step), start);
        let carry = select(vec3f(0.0), carried_by(collider, seen.xyz), opens_step);
        let travel = (end - start - carry) * axes_at(collider + AT_END);
        let hit = sweep_one(collider, seen, travel, radius);
        if hit.w <= 1.0 && (first[0] == 0.0 || hit.w < first[1]) {
            let normal = axes_at(collider + AT_END) * hit.xyz;
            let velocity = carried_by(collider, seen.xyz + travel * hit.w) / job.dt;
            first = array(
                1.0, hit.w, normal.x, normal.y, normal.z, carry.x, carry.y, carry.z,
                asset_number(collider + AT_END + 2u), asset_number(collider + AT_END + 3u), seen.w, velocity.x, velocity.y, velocity.z,
            );
        }
    }
    return first;
}

fn sweep_colliders(lookup: u32, own_row: u32, x: f32, y: f32, z: f32, to_x: f32, to_y: f32, to_z: f32, radius: f32) -> array<f32, 14> {
    return sweep_all(vec3f(x, y, z), vec3f(to_x, to_y, to_z), radius, false);
}

fn sweep_moving_colliders(lookup: u32, own_row: u32, x: f32, y: f32, z: f32, to_x: f32, to_y: f32, to_z: f32, radius: f32) -> array<f32, 14> {
    return sweep_all(vec3f(x, y, z), vec3f(to_x, to_y, to_z), radius, true);
}

fn walls_of_one(collider: u32, seen: vec4f, reach: f32) -> mat3x4f {
    let scale = scale_of(collider);
    if assets[collider].w == PLANE {
        return mat3x4f(vec4f(0.0, 1.0, 0.0, seen.y) * side_of_plane(seen), NO_WAY, NO_WAY);
    }
    if is_outside_ball(collider, seen) {
        return mat3x4f(vec4f(normalize(seen.xyz), length(seen.xyz) - scale), NO_WAY, NO_WAY);
    }
    let walls = walls_in(assets[collider + 1u].w, 0u, seen.xyz / scale, reach / scale, seen.w * SKIN / scale);
    let stretch = vec4f(1.0, 1.0, 1.0, scale);
    return mat3x4f(walls[0] * stretch, walls[1] * stretch, walls[2] * stretch);
}

fn walls_of_colliders(lookup: u32, own_row: u32, x: f32, y: f32, z: f32, reach: f32) -> array<f32, 30> {
    let point = vec3f(x, y, z);
    var found: array<f32, 30>;
    found[0] = NO_WALL;
    found[10] = NO_WALL;
    found[20] = NO_WALL;
    var search = Search(0u, 0u);
    loop {
        let collider = next_near(&search, point, point, reach);
        if collider == NONE {
            break;
        }
        let seen = seen_by(collider, 0u, point);
        var walls = walls_of_one(collider, seen, reach);
        for (var wall = 0u; wall < 3u; wall++) {
            var farthest = select(0u, 10u, found[10] > found[0]);
            farthest = select(farthest, 20u, found[20] > found[farthest]);
            let normal = axes_at(collider) * walls[wall].xyz;
            let velocity = carried_by(collider, seen.xyz) / job.dt;
            var own = array(
                walls[wall].w, normal.x, normal.y, normal.z,
                asset_number(collider + AT_END + 2u), asset_number(collider + AT_END + 3u), seen.w, velocity.x, velocity.y, velocity.z,
            );
            let is_nearer = own[0] < min(reach, found[farthest]);
            for (var part = 0u; part < 10u && is_nearer; part++) {
                found[farthest + part] = own[part];
            }
        }
    }
    return found;
}
