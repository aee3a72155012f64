// Finds edges in finer pictures of normals and depth, and widens them by a distance that is taken one axis at a time.

struct Settings {
    // Premultiplied sRGB.
    color: vec4f,
    // In the finer pixels, and how many of those are across one of the picture.
    half_width: f32,
    scale: f32,
    crease_cosine: f32,
}

@group(0) @binding(1) var<uniform> settings: Settings;
@group(0) @binding(4) var normals: texture_2d<f32>;
@group(0) @binding(7) var depths: texture_depth_2d;
@group(0) @binding(3) var source: texture_2d<f32>;

// A step must be this many pixels deep to be an edge.
const LEAST_STEP = 3.0;

// Distances are stored as shares of this.
const FARTHEST = 63.75;

fn stored_at(at: vec2i) -> f32 {
    return textureLoad(depths, clamp(at, vec2i(0), vec2i(view.size) - 1), 0);
}

// Stored depth is linear across a plane, however that is tilted. So over a bend or a crease, its slope between two pixels
// lies between its slopes on either side of them. Anything else is a step.
fn is_edge(at: vec2i, step: vec2i, stored: f32, normal: vec4f) -> bool {
    let other = textureLoad(normals, min(at + step, vec2i(view.size) - 1), 0);
    if normal.a + other.a == 0.0 {
        return false;
    }
    let next = stored_at(at + step);
    let slope = next - stored;
    let sides = vec2f(stored - stored_at(at - step), stored_at(at + 2 * step) - next);
    let pixel = view.pixel * select(max(stored, next), 1.0 / max(view.range, 1e-30), view.range > 0.0);
    let slack = LEAST_STEP * pixel + 0.2 * min(abs(sides.x), abs(sides.y)) + 1e-6 * max(stored, next);
    let is_inside = all(at >= step) && all(at + 2 * step < vec2i(view.size));
    let is_step = (is_inside && (slope > max(sides.x, sides.y) + slack || slope < min(sides.x, sides.y) - slack)) || min(stored, next) == 0.0;
    let is_crease = dot(normalize(normal.xyz - 0.5), normalize(other.xyz - 0.5)) < settings.crease_cosine;
    return select(is_crease, select(normal.a, other.a, next > stored) > 0.0, is_step);
}

// Whether there is an edge on the right of a pixel, and one below it.
@fragment
fn find(in: Pixel) -> @location(0) vec4f {
    let at = vec2i(in.position.xy);
    let stored = stored_at(at);
    let normal = textureLoad(normals, at, 0);
    return vec4f(f32(is_edge(at, vec2i(1, 0), stored, normal)), f32(is_edge(at, vec2i(0, 1), stored, normal)), 0.0, 0.0);
}

// The finer pixels from which an edge can reach a pixel's middle, along one axis.
fn window(middle: f32, size: f32) -> vec2i {
    let reach = settings.half_width + 0.5 * settings.scale;
    return vec2i(clamp(vec2f(ceil(middle - reach - 1.0), floor(middle + reach - 0.5)), vec2f(0.0), vec2f(size - 1.0)));
}

// For each row, how far across it is to each of the two kinds of edge.
@fragment
fn across(in: Pixel) -> @location(0) vec4f {
    let middle = in.position.x * settings.scale;
    let span = window(middle, view.size.x);
    var least = vec2f(FARTHEST);
    for (var x = span.x; x <= span.y; x++) {
        let edges = textureLoad(source, vec2i(x, i32(in.position.y)), 0).rg;
        least = select(least, min(least, abs(f32(x) + vec2f(1.0, 0.5) - middle)), edges > vec2f(0.5));
    }
    return vec4f(least / FARTHEST, 0.0, 0.0);
}

@fragment
fn paint(in: Pixel) -> @location(0) vec4f {
    let middle = in.position.y * settings.scale;
    let span = window(middle, view.size.y);
    var least = vec2f(FARTHEST * FARTHEST);
    for (var y = span.x; y <= span.y; y++) {
        let x = textureLoad(source, vec2i(i32(in.position.x), y), 0).rg * FARTHEST;
        let down = f32(y) + vec2f(0.5, 1.0) - middle;
        least = min(least, x * x + down * down);
    }
    // An edge is marked every finer pixel along its length, and the nearest mark is a little to one side.
    let distance = sqrt(max(min(least.x, least.y) - 0.25 * f32(settings.scale > 1.0), 0.0));
    let inside = saturate((vec2f(settings.half_width, -settings.half_width) - distance) / settings.scale + 0.5);
    return settings.color * (inside.x - inside.y);
}
