// Draws lines one pixel wide.

struct End {
    point: vec3f,
    // Linear and premultiplied.
    color: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> ends: array<End>;

struct Vertex {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Vertex {
    return Vertex(project(view, ends[index].point), unpack4x8unorm(ends[index].color));
}

@fragment
fn shade(in: Vertex) -> @location(0) vec4f {
    return in.color;
}
