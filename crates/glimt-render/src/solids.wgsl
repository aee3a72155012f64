// Draws lit meshes.

struct Settings {
    view: View,
    background: vec3f,
}

struct Instance {
    transform: mat4x3f,
    color: vec3f,
    kind: u32,
}

const CONTAINER = 1u;
const ENDLESS = 2u;

// An endless plane fades out over this many of the camera's distances.
const HORIZON = 3.0;

// Where a vertex's normal is farther than this cosine from its triangle's, there is a crease.
const CREASE = 0.8;

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> instances: array<Instance>;
// The position and the normal of each.
@group(0) @binding(2) var<storage, read> vertices: array<array<f32, 6>>;

struct Vertex {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec3f,
    @location(3) @interpolate(flat) kind: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Vertex {
    let instance = instances[number];
    let words = vertices[index];
    let axes = mat3x3f(instance.transform[0], instance.transform[1], instance.transform[2]);
    let squares = max(vec3f(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2])), vec3f(1e-20));
    let normal = normalize_or(axes * (vec3f(words[3], words[4], words[5]) / squares), vec3f(0.0));
    var point = instance.transform * vec4f(words[0], words[1], words[2], 1.0);
    if (instance.kind & ENDLESS) != 0u {
        let under_eye = normal * dot(normal, instance.transform[3]);
        point = under_eye + normalize(point - instance.transform[3]) * (settings.view.distance * HORIZON * 1.5);
    }
    return Vertex(project(settings.view, point), point, normal, instance.color, instance.kind);
}

@fragment
fn shade(in: Vertex, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let flat = normalize_or(cross(normalize_or(dpdy(in.point), vec3f(0.0)), normalize_or(dpdx(in.point), vec3f(0.0))), -settings.view.ahead);
    if in.kind == CONTAINER && is_front {
        discard;
    }
    let rounded = normalize_or(in.normal, flat);
    let agreement = dot(rounded, flat);
    var color = lit(settings.view, in.color, select(flat, rounded * sign(agreement), abs(agreement) > CREASE), in.point, 0.06);
    if (in.kind & ENDLESS) != 0u {
        color = mix(color, settings.background, smoothstep(0.7, HORIZON, length(in.point) / settings.view.distance));
    }
    return vec4f(color, 1.0);
}
