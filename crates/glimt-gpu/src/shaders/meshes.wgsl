// The lookups of meshes and vector fields, in flat trees among the assets.

const FRONT = 1u;
const BACK = 2u;

fn asset(at: u32) -> vec3f { return bitcast<vec3f>(assets[at].xyz); }
fn asset_word(at: u32, index: u32) -> u32 { return assets[at + index / 4u][index & 3u]; }

// The place of what a program's lookup searches, and the solid faces of that.
fn searched(lookup: u32) -> vec2u {
    return vec2u(given_word(job.lookups + 2u * lookup), given_word(job.lookups + 2u * lookup + 1u));
}

fn end_of(cell: u32) -> u32 { return cell + assets[cell].w; }

// The quads of a leaf's triangles. Any other cell has none.
fn triangles_of(mesh: u32, cell: u32) -> vec2u {
    let items = assets[cell + 1u].w;
    return end_of(mesh) + 1u + 4u * ((items >> 4u) + vec2u(0u, items & 15u));
}

// Whether a point at a height over a triangle is behind it, and whether that side is solid.
fn side_of(height: f32, noise: f32, faces: u32) -> vec2<bool> {
    let is_behind = height < select(-0.5, 0.5, faces == BACK) * noise;
    return vec2(is_behind, faces != select(BACK, FRONT, is_behind));
}

// The normal and the time of the first touch. A time above 1 is none.
fn sweep_in(mesh: u32, faces: u32, start: vec3f, travel: vec3f, radius: f32, noise: f32) -> vec4f {
    var first = vec4f(0.0, 0.0, 0.0, 1.0000001);
    let per_travel = 1.0 / select(travel, vec3f(1e-20), abs(travel) < vec3f(1e-20));
    for (var cell = mesh; cell < end_of(mesh);) {
        let low = (asset(cell) - start - (radius + 2.0 * noise)) * per_travel;
        let high = (asset(cell + 1u) - start + (radius + 2.0 * noise)) * per_travel;
        let enter = min(low, high);
        let leave = max(low, high);
        if !(max(max(enter.x, enter.y), max(enter.z, 0.0)) <= min(min(leave.x, leave.y), min(leave.z, first.w))) {
            cell = end_of(cell);
            continue;
        }
        let triangles = triangles_of(mesh, cell);
        cell += 2u;
        for (var at = triangles.x; at < triangles.y; at += 4u) {
            var corners = mat3x3f(asset(at) - start, asset(at + 1u) - start, asset(at + 2u) - start);
            let outward = asset(at + 3u);
            let side = side_of(-dot(corners[0], outward), noise, faces);
            let normal = select(outward, -outward, side.x);
            let height = -dot(corners[0], normal);
            let fall = -dot(travel, normal);
            if !side.y || height - max(fall, 0.0) >= radius {
                continue;
            }
            let face = meet_face(corners[0], corners[1], corners[2], outward, travel, height, fall, radius, noise);
            first = select(first, vec4f(normal, face.time), face.meets && face.time < first.w);
            for (var edge = 0u; edge < 3u && radius > 2.0 * noise; edge++) {
                let corner = meet_point(corners[0], travel, radius);
                first = select(first, vec4f(corner.normal, corner.time), corner.time < first.w);
                let along = meet_edge(corners[0], corners[1], travel, radius);
                first = select(first, vec4f(along.normal, along.time), along.time < first.w);
                corners = mat3x3f(corners[1], corners[2], corners[0]);
            }
        }
    }
    return first;
}

fn sweep_mesh(lookup: u32, x: f32, y: f32, z: f32, dx: f32, dy: f32, dz: f32, radius: f32, noise: f32) -> array<f32, 5> {
    let hit = sweep_in(searched(lookup).x, searched(lookup).y, vec3f(x, y, z), vec3f(dx, dy, dz), radius, noise);
    return array(f32(hit.w <= 1.0), select(0.0, hit.w, hit.w <= 1.0), hit.x, hit.y, hit.z);
}

// The direction from a point of the surface and its distance, and its triangle's normal.
struct Nearest {
    way: vec4f,
    normal: vec3f,
}

const NO_WAY = vec4f(0.0, 0.0, 0.0, NO_WALL);

// The nearest point within reach on a solid side that stands out from the tangent planes of two that are `found`.
fn nearest_in(mesh: u32, faces: u32, point: vec3f, reach: f32, noise: f32, found: mat2x4f) -> Nearest {
    var best = Nearest(NO_WAY, vec3f(0.0));
    var limit = reach * reach;
    for (var cell = mesh; cell < end_of(mesh);) {
        let gap = max(max(asset(cell) - point, point - asset(cell + 1u)), vec3f(0.0));
        if !(dot(gap, gap) <= limit) {
            cell = end_of(cell);
            continue;
        }
        let triangles = triangles_of(mesh, cell);
        cell += 2u;
        for (var at = triangles.x; at < triangles.y; at += 4u) {
            let normal = asset(at + 3u);
            let way = nearest_point(asset(at) - point, asset(at + 1u) - point, asset(at + 2u) - point, normal);
            let side = side_of(-dot(way, normal), noise, faces);
            if dot(way, way) < limit && side.y && all(vec4f(way, 0.97) * found > vec2f(noise)) {
                limit = dot(way, way);
                let away = sqrt(limit);
                best = Nearest(vec4f(select(select(normal, -normal, side.x), way / -away, away > 16.0 * noise), away), normal);
            }
        }
    }
    return best;
}

fn walls_in(mesh: u32, faces: u32, point: vec3f, reach: f32, noise: f32) -> mat3x4f {
    var walls = mat3x4f(NO_WAY, NO_WAY, NO_WAY);
    for (var wall = 0u; wall < 3u; wall++) {
        walls[wall] = nearest_in(mesh, faces, point, reach, noise, mat2x4f(walls[0], walls[1])).way;
        if walls[wall].w == NO_WALL {
            break;
        }
    }
    return walls;
}

fn walls_of_mesh(lookup: u32, x: f32, y: f32, z: f32, reach: f32, noise: f32) -> array<f32, 12> {
    let w = walls_in(searched(lookup).x, searched(lookup).y, vec3f(x, y, z), reach, noise);
    return array(w[0].w, w[0].x, w[0].y, w[0].z, w[1].w, w[1].x, w[1].y, w[1].z, w[2].w, w[2].x, w[2].y, w[2].z);
}

fn nearest_on_mesh(lookup: u32, x: f32, y: f32, z: f32, reach: f32) -> array<f32, 7> {
    let own = nearest_in(searched(lookup).x, 0u, vec3f(x, y, z), reach, 1e-7 * (abs(x) + abs(y) + abs(z)), mat2x4f(NO_WAY, NO_WAY));
    return array(min(own.way.w, 1e20), own.way.x, own.way.y, own.way.z, own.normal.x, own.normal.y, own.normal.z);
}

fn draw_bits(key: ptr<function, vec2u>) -> u32 {
    (*key).x += 0x9e3779b9u;
    return hash(hash((*key).x) ^ (*key).y);
}

fn draw_share(key: ptr<function, vec2u>) -> f32 { return f32(draw_bits(key) >> 8u) / 16777216.0; }

// A point and its triangle's normal.
fn on_surface(mesh: u32, first_key: vec2u) -> mat2x3f {
    var key = first_key;
    let pick = min(draw_bits(&key), NONE - 1u);
    var found = vec2u(0u, assets[end_of(mesh)].x - 1u);
    while found.x < found.y {
        let middle = (found.x + found.y) / 2u;
        found = select(vec2u(found.x, middle), vec2u(middle + 1u, found.y), assets[end_of(mesh) + 1u + 4u * middle].w <= pick);
    }
    let at = end_of(mesh) + 1u + 4u * found.x;
    var shares = vec2f(draw_share(&key), draw_share(&key));
    shares = select(shares, 1.0 - shares, shares.x + shares.y > 1.0);
    return mat2x3f(asset(at) + mat2x3f(asset(at + 1u) - asset(at), asset(at + 2u) - asset(at)) * shares, asset(at + 3u));
}

fn sample_mesh_surface(lookup: u32, low: f32, high: f32) -> array<f32, 6> {
    let own = on_surface(searched(lookup).x, bitcast<vec2u>(vec2f(low, high)));
    return array(own[0].x, own[0].y, own[0].z, own[1].x, own[1].y, own[1].z);
}

// The area that an edge spans with the origin, and which side that is on. The two triangles of an edge compute the same.
fn edge_side(a: vec2f, b: vec2f) -> vec2f {
    let is_turned = a.x > b.x || (a.x == b.x && a.y > b.y);
    let first = select(a, b, is_turned);
    let second = select(b, a, is_turned);
    let area = first.x * second.y - first.y * second.x;
    let tie = select(second.x - first.x, first.y - second.y, first.y != second.y);
    return vec2f(area, sign(select(tie, area, area != 0.0))) * select(1.0, -1.0, is_turned);
}

fn is_in_volume(volume: u32, point: vec3f) -> bool {
    let head = assets[volume];
    if !all((point >= asset(head.x)) & (point <= asset(head.x + 1u))) {
        return false;
    }
    let at = min(vec3u((point - asset(head.x)) / asset(volume + 1u)), vec3u(head.z - 1u));
    let voxel = asset_word(volume + 2u, at.x + head.z * (at.y + head.z * at.z));
    if voxel < 2u {
        return voxel == 1u;
    }
    // Counts the triangles along +x.
    var winding = 0;
    for (var cell = head.x; cell < end_of(head.x);) {
        if any(asset(cell).yz > point.yz) || any(asset(cell + 1u) < point) {
            cell = end_of(cell);
            continue;
        }
        let triangles = triangles_of(head.x, cell);
        cell += 2u;
        for (var first = triangles.x; first < triangles.y; first += 4u) {
            let a = asset(first) - point;
            let b = asset(first + 1u) - point;
            let c = asset(first + 2u) - point;
            let sides = transpose(mat3x2f(edge_side(b.yz, c.yz), edge_side(c.yz, a.yz), edge_side(a.yz, b.yz)));
            let crosses = dot(sides[0], vec3f(a.x, b.x, c.x)) * sides[1].x > 0.0 && all(sides[1] == sides[1].xxx);
            winding += select(0, i32(sides[1].x), crosses);
        }
    }
    return select(winding & 1, winding, head.y != 0u) != 0;
}

fn mesh_contains(lookup: u32, x: f32, y: f32, z: f32) -> array<f32, 1> {
    return array(f32(is_in_volume(searched(lookup).x, vec3f(x, y, z))));
}

// The high word of a product whose second factor is below 2^20.
fn share_of(share: u32, count: u32) -> u32 {
    return ((share >> 20u) * count + ((((share >> 10u) & 1023u) * count + (((share & 1023u) * count) >> 10u)) >> 10u)) >> 12u;
}

fn sample_mesh_volume(lookup: u32, low: f32, high: f32, margin: f32) -> array<f32, 3> {
    let volume = searched(lookup).x;
    let head = assets[volume];
    let tries = assets[volume + 1u].w;
    var key = bitcast<vec2u>(vec2f(low, high));
    var found = on_surface(head.x, key)[0];
    for (var tried = 0u; tried < tries && head.w > 0u; tried++) {
        let voxel = asset_word(volume + 2u, head.z * head.z * head.z + share_of(draw_bits(&key), head.w));
        let corner = vec3f(vec3u(voxel, voxel / head.z, voxel / (head.z * head.z)) % head.z);
        let point = asset(head.x) + (corner + vec3f(draw_share(&key), draw_share(&key), draw_share(&key))) * asset(volume + 1u);
        if is_in_volume(volume, point) {
            found = point;
            if margin <= 0.0 || tried > tries / 16u || nearest_in(head.x, 0u, point, margin, 0.0, mat2x4f(NO_WAY, NO_WAY)).way.w == NO_WALL {
                break;
            }
        }
    }
    return array(found.x, found.y, found.z);
}

fn sample_field(lookup: u32, x: f32, y: f32, z: f32) -> array<f32, 3> {
    let field = searched(lookup).x;
    let points = assets[field].xyz;
    let place = saturate(vec3f(x, y, z)) * vec3f(points - 1u);
    var sum = vec3f(0.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let above = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let at = min(vec3u(place) + above, points - 1u);
        let shares = select(1.0 - fract(place), fract(place), above == vec3u(1u));
        sum += asset(field + 1u + at.x + points.x * (at.y + points.y * at.z)) * (shares.x * shares.y * shares.z);
    }
    return array(sum.x, sum.y, sum.z);
}
