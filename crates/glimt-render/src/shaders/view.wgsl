// A camera or a light that something is drawn for. All positions are relative to the camera's eye.

// Bits that each shader gives its own meanings, so that what a draw does not need is compiled away.
override FEATURES: u32;

fn has(feature: u32) -> bool {
    return (FEATURES & feature) != 0u;
}

struct View {
    right: vec3f,
    // The width of a pixel: at a distance of 1, if it has perspective.
    pixel: f32,
    up: vec3f,
    near: f32,
    ahead: vec3f,
    // How deep an orthographic one is, or 0 for perspective.
    range: f32,
    origin: vec3f,
    // How far an endless plane is seen.
    horizon: f32,
    half_view: vec2f,
    size: vec2f,
    // The nearest and the farthest of what is solid.
    span: vec2f,
    // That of a light.
    map: u32,
}

@group(0) @binding(0) var<uniform> view: View;

const NOWHERE = vec4f(2.0, 2.0, 0.5, 1.0);
const ENDLESSLY_FAR = 1e30;

fn depth_of(view: View, point: vec3f) -> f32 {
    return dot(point - view.origin, view.ahead);
}

// Stored depth falls from 1 at the near plane to 0 at infinity, or at the end of the range.
fn project(view: View, point: vec3f) -> vec4f {
    let offset = point - view.origin;
    let across = vec2f(dot(offset, view.right), dot(offset, view.up)) / view.half_view;
    let depth = dot(offset, view.ahead);
    let parallel = vec2f(1.0 - (depth - view.near) / max(view.range, 1e-30), 1.0);
    return vec4f(across, select(vec2f(view.near, depth), parallel, view.range > 0.0));
}

fn unproject(view: View, stored: f32) -> f32 {
    return select(view.near / max(stored, 1e-20), view.near + (1.0 - stored) * view.range, view.range > 0.0);
}

fn pixel_at(view: View, point: vec3f) -> f32 {
    return view.pixel * select(max(depth_of(view, point), view.near), 1.0, view.range > 0.0);
}

fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let square = dot(v, v);
    return select(fallback, v * inverseSqrt(max(square, 1e-30)), square > 1e-30);
}

// The way that a point is seen along.
fn sight(view: View, point: vec3f) -> vec3f {
    return select(normalize_or(point - view.origin, view.ahead), view.ahead, view.range > 0.0);
}

// From the top left, as a fragment's position is.
fn to_pixels(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
}

fn from_pixels(pixels: vec2f) -> vec2f {
    return (pixels / view.size - 0.5) * vec2f(2.0, -2.0);
}

fn to_srgb(x: vec3f) -> vec3f {
    return select(1.055 * pow(max(x, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055, x * 12.92, x <= vec3f(0.0031308));
}

fn to_linear(x: vec3f) -> vec3f {
    return select(pow((max(x, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4)), x / 12.92, x <= vec3f(0.04045));
}
