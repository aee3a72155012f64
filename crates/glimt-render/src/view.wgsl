// The camera, and the light that goes with it. Positions are relative to the eye.

struct View {
    right: vec3f,
    // The width of a pixel at a distance of 1.
    pixel: f32,
    up: vec3f,
    near: f32,
    ahead: vec3f,
    // How far away the camera's target is.
    distance: f32,
    half_view: vec2f,
}

// Depth falls from 1 at the near plane to 0 at infinity.
fn project(view: View, point: vec3f) -> vec4f {
    return vec4f(vec2f(dot(point, view.right), dot(point, view.up)) / view.half_view, view.near, dot(point, view.ahead));
}

fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let square = dot(v, v);
    return select(fallback, v * inverseSqrt(max(square, 1e-20)), square > 1e-20);
}

// A sky, and a lamp over the camera's left shoulder.
fn lit(view: View, color: vec3f, normal: vec3f, point: vec3f, gloss: f32) -> vec3f {
    let lamp = normalize(vec3f(0.0, 0.9, 0.0) - 0.55 * view.right - 0.6 * view.ahead);
    let sky = mix(vec3f(0.05, 0.045, 0.04), vec3f(0.2, 0.23, 0.28), normal.y * 0.5 + 0.5);
    let shine = pow(max(dot(normal, normalize_or(lamp - normalize_or(point, view.ahead), lamp)), 1e-6), 60.0);
    return color * (sky + vec3f(0.8, 0.76, 0.7) * max(dot(normal, lamp), 0.0)) + gloss * shine;
}
