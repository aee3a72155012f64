// Instances of meshes.

// Features.
const TEXTURED = 1u;
const MASKED = 2u;

// More flags of an instance.
const ENDLESS = 0x1000u;
const UNLIT = 8u;
const BLENDED = 16u;
const BUMPY = 32u;

// As rows.
@group(2) @binding(0) var<storage, read> bones: array<mat3x4f>;

@group(3) @binding(0) var color_map: texture_2d<f32>;
@group(3) @binding(1) var color_sampler: sampler;
@group(3) @binding(2) var finish_map: texture_2d<f32>;
@group(3) @binding(3) var finish_sampler: sampler;
@group(3) @binding(4) var normal_map: texture_2d<f32>;
@group(3) @binding(5) var normal_sampler: sampler;
@group(3) @binding(6) var emission_map: texture_2d<f32>;
@group(3) @binding(7) var emission_sampler: sampler;
@group(3) @binding(8) var openness_map: texture_2d<f32>;
@group(3) @binding(9) var openness_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

struct Instance {
    @location(4) x: vec4f,
    @location(5) y: vec4f,
    @location(6) z: vec4f,
    @location(7) color: vec4f,
    @location(8) emission: vec3f,
    // Metal, roughness, and the least opacity that is drawn.
    @location(9) finish: vec3f,
    @location(10) flags: u32,
    @location(11) first_bone: u32,
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat) emission: vec3f,
    @location(5) @interpolate(flat) finish: vec3f,
    @location(6) @interpolate(flat) flags: u32,
}

fn turn_normal(rows: mat3x4f, normal: vec3f) -> vec3f {
    let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    return normalize_or(normal * cofactors, vec3f(0.0));
}

fn place(vertex: Vertex, instance: Instance) -> Corner {
    let rows = mat3x4f(instance.x, instance.y, instance.z);
    let point = vec4f(vertex.position, 1.0) * rows;
    let normal = turn_normal(rows, vertex.normal);
    return Corner(project(view, point), point, normal, vertex.uv, vertex.color * instance.color, instance.emission, instance.finish, instance.flags);
}

@vertex
fn rigid(vertex: Vertex, instance: Instance) -> Corner {
    return place(vertex, instance);
}

@vertex
fn skinned(vertex: Vertex, instance: Instance, @location(12) own: vec4u, @location(13) shares: vec4f) -> Corner {
    let at = own + instance.first_bone;
    let rows = bones[at.x] * shares.x + bones[at.y] * shares.y + bones[at.z] * shares.z + bones[at.w] * shares.w;
    return place(Vertex(vec4f(vertex.position, 1.0) * rows, turn_normal(rows, vertex.normal), vertex.uv, vertex.color), instance);
}

fn base_color(in: Corner) -> vec4f {
    var color = saturate(in.color);
    if has(TEXTURED) {
        color *= textureSample(color_map, color_sampler, in.uv);
    }
    return color;
}

fn cut_holes(in: Corner, opacity: f32) {
    if has(MASKED) && opacity < in.finish.z {
        discard;
    }
}

// The share of an endless plane that has not faded into the background.
fn presence(in: Corner) -> f32 {
    return select(1.0, 1.0 - smoothstep(0.2, 0.7, length(in.point) / view.horizon), (in.flags & ENDLESS) != 0u);
}

// Without tangents, from how the texture lies on the screen. glTF has +y up the picture, where v falls.
fn bumped(in: Corner, normal: vec3f) -> vec3f {
    let bump = textureSample(normal_map, normal_sampler, in.uv).xyz * 2.0 - 1.0;
    let steps = mat2x3f(dpdx(in.point), dpdy(in.point));
    let uv = mat2x2f(dpdx(in.uv), dpdy(in.uv));
    let way = sign(determinant(uv));
    let along = mat2x3f(steps * vec2f(uv[1].y, -uv[0].y) * way, steps * vec2f(uv[1].x, -uv[0].x) * way);
    let tangent = normalize_or(along[0] - normal * dot(along[0], normal), vec3f(0.0));
    let bitangent = cross(normal, tangent) * sign(dot(cross(normal, tangent), along[1]));
    return select(normal, normalize_or(tangent * bump.x + bitangent * bump.y + normal * bump.z, normal), (in.flags & BUMPY) != 0u);
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    let color = base_color(in);
    let plane = plane_of(in.point);
    var surface = Surface(in.point, beside(plane, in.normal), plane, color.rgb, in.finish.x, in.finish.y, 1.0, in.flags);
    var emission = in.emission;
    if has(TEXTURED) {
        let finish = textureSample(finish_map, finish_sampler, in.uv);
        surface.metallic *= finish.b;
        surface.roughness *= finish.g;
        surface.normal = bumped(in, surface.normal);
        surface.openness = textureSample(openness_map, openness_sampler, in.uv).r;
        emission *= textureSample(emission_map, emission_sampler, in.uv).rgb;
    }
    cut_holes(in, color.a);
    let is_unlit = (in.flags & UNLIT) != 0u && !has(SHOW_FLAT | SHOW_DEPTH | SHOW_NORMALS | SHOW_SHADOW);
    return vec4f(select(shown(surface, emission), color.rgb, is_unlit), 1.0) * (presence(in) * select(1.0, color.a, (in.flags & BLENDED) != 0u));
}

@fragment
fn normals(in: Corner) -> @location(0) vec4f {
    let normal = beside(plane_of(in.point), in.normal);
    cut_holes(in, base_color(in).a);
    return packed_normal(normal, in.flags) * vec4f(1.0, 1.0, 1.0, f32(presence(in) > 0.0));
}

@fragment
fn holes(in: Corner) {
    cut_holes(in, base_color(in).a);
}
