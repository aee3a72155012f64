// The lights and their shadows.

// Features: some light has shadows, and some sprite casts one.
const SHADOWED = 0x100000u;
const VEILED = 0x200000u;

const SUN = 0u;
const POINT = 1u;

struct Light {
    // Where it is, or for a sun the way to it.
    vector: vec3f,
    kind: u32,
    color: vec3f,
    first_map: u32,
    axis: vec3f,
    maps: u32,
    // The cosines between which a spot fades in.
    cone: vec2f,
}

struct Map {
    view: View,
    // Its corner and its side, as shares of its layer.
    corner: vec2f,
    side: f32,
    layer: u32,
    // The middle of the depths of the sprites that cast shadows and one over half their range, or 0 if there are none.
    veil: vec2f,
}

struct Lighting {
    sky: vec3f,
    count: u32,
    ground: vec3f,
    lights: array<Light, 64>,
    maps: array<Map, 32>,
}

@group(1) @binding(0) var<uniform> lighting: Lighting;
@group(1) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(1) @binding(2) var comparing: sampler_comparison;
// The optical depth of the sprites that the light reaches, and its first two moments along the light.
@group(1) @binding(3) var veils: texture_2d_array<f32>;
@group(1) @binding(4) var smooth_sampler: sampler;
// How deep each of a pixel's four samples meets something solid.
@group(1) @binding(5) var solid_depths: texture_2d<f32>;

// The share of a pixel in which a fragment is seen. `slope` is how much its depth varies there.
fn unhidden(pixel: vec2f, depth: f32, slope: f32, softness: f32) -> f32 {
    let gaps = textureLoad(solid_depths, vec2u(pixel), 0) - (depth - 0.5 * slope - abs(depth) * 2e-5);
    return dot(saturate(gaps / max(softness, 1e-7)), vec4f(0.25));
}

fn map_uv(map: Map, ndc: vec2f) -> vec2f {
    return map.corner + (ndc * vec2f(0.5, -0.5) + 0.5) * map.side;
}

fn reaches(map: Map, uv: vec2f, stored: f32) -> f32 {
    return textureSampleCompareLevel(shadow_maps, comparing, uv, map.layer, saturate(stored));
}

// Three taps of a filter. `tilt` has the stored depth at its middle, and how that changes along x, along y and outwards.
fn row_of_taps(map: Map, at: vec2f, tilt: vec4f, x: vec3f, y: f32) -> vec3f {
    let stored = tilt.x + x * tilt.y + y * tilt.z + max(abs(x), vec3f(abs(y))) * tilt.w;
    let texel = map.side / map.view.size.x;
    return vec3f(
        reaches(map, at + vec2f(x.x, y) * texel, stored.x),
        reaches(map, at + vec2f(x.y, y) * texel, stored.y),
        reaches(map, at + vec2f(x.z, y) * texel, stored.z),
    );
}

// Castano's filter of five by five texels. Each tap is compared with a shallow cone that stands on the surface's own
// plane, so that a hollow does not shade itself, and that is lifted by what one tap spans. All of it follows from the
// texel's size, so there is no bias to tune.
fn reaches_surface(map: Map, point: vec3f, normal: vec3f) -> f32 {
    let light = map.view;
    let facing = dot(normal, sight(light, point));
    let lifted = point + normal * (pixel_at(light, point) * (0.3 + 1.2 * sqrt(saturate(1.0 - facing * facing))));
    let clip = project(light, lifted);
    let per_texel = light.pixel * select(light.near / length(lifted - light.origin), 1.0 / max(light.range, 1e-30), light.range > 0.0);
    let slopes = vec3f(dot(normal, light.right), -dot(normal, light.up), -0.9) * (per_texel / min(facing, -0.12));
    let tilt = vec4f(clip.z / clip.w * (1.0 + 1e-6), slopes);

    let at = map_uv(map, clip.xy / clip.w);
    let s = fract(at * light.size / map.side + 0.5);
    let weights = transpose(mat3x2f(4.0 - 3.0 * s, vec2f(7.0), 1.0 + 3.0 * s));
    let offsets = transpose(mat3x2f((3.0 - 2.0 * s) / (4.0 - 3.0 * s) - 2.0 - s, (3.0 + s) / 7.0 - s, s / (1.0 + 3.0 * s) + 2.0 - s));
    let taps = mat3x3f(
        row_of_taps(map, at, tilt, offsets[0], offsets[1].x),
        row_of_taps(map, at, tilt, offsets[0], offsets[1].y),
        row_of_taps(map, at, tilt, offsets[0], offsets[1].z),
    );
    return dot(weights[0], taps * weights[1]) / 144.0;
}

// Smoke counts as spread about its mean depth. A surface that the light reaches is behind all of it.
fn through_veil(map: Map, uv: vec2f, point: vec3f, is_surface: bool) -> f32 {
    let sums = textureSampleLevel(veils, smooth_sampler, uv, map.layer, 0.0);
    let moments = sums.gb / max(sums.r, 1e-5);
    let spread = sqrt(max(moments.y - moments.x * moments.x, 1e-4));
    let deviation = ((depth_of(map.view, point) - map.veil.x) * map.veil.y - moments.x) / spread;
    return exp(-sums.r * select(smoothstep(-1.5, 2.5, deviation), smoothstep(-4.0, -2.0, deviation), is_surface));
}

// The share of a light that gets to a point. Within smoke there is no normal.
fn unshadowed(light: Light, point: vec3f, normal: vec3f, is_surface: bool) -> f32 {
    var index = light.first_map;
    var end = index + light.maps;
    if light.kind == POINT && light.maps > 0u {
        let way = point - light.vector;
        let axis = select(select(2u, 1u, abs(way.y) > abs(way.z)), 0u, abs(way.x) > max(abs(way.y), abs(way.z)));
        index += 2u * axis + u32(way[axis] < 0.0);
        end = index + 1u;
    }
    // The finest cascade that has the point, fading into the next at its edge.
    var sum = 0.0;
    var left = 1.0;
    for (; index < end && left > 0.0; index++) {
        let map = lighting.maps[index];
        let clip = project(map.view, point);
        let edge = max(abs(clip.x), abs(clip.y)) / clip.w;
        let share = left * select(saturate((0.98 - edge) * 10.0), f32(edge < 0.995), index + 1u == end);
        if share > 0.0 && clip.w > 0.0 {
            let uv = map_uv(map, clip.xy / clip.w);
            var own: f32;
            if is_surface {
                own = reaches_surface(map, point, normal);
            } else {
                own = reaches(map, uv, clip.z / clip.w);
            }
            if has(VEILED) && map.veil.y > 0.0 {
                own *= through_veil(map, uv, point, is_surface);
            }
            sum += share * own;
            left -= share;
        }
    }
    return sum + left;
}

struct Beam {
    to_light: vec3f,
    color: vec3f,
}

fn beam(light: Light, point: vec3f) -> Beam {
    if light.kind == SUN {
        return Beam(light.vector, light.color);
    }
    let way = light.vector - point;
    let to_light = normalize_or(way, vec3f(0.0, 1.0, 0.0));
    let cone = smoothstep(light.cone.x, light.cone.y, -dot(to_light, light.axis));
    return Beam(to_light, light.color * (cone / max(dot(way, way), 1e-6)));
}

fn skylight(direction: vec3f) -> vec3f {
    return mix(lighting.ground, lighting.sky, direction.y * 0.5 + 0.5);
}
