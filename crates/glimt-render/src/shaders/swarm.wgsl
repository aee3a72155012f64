// A swarm of short segments in one style, whose order cannot show. Each adds its optical depth to the pixels that it
// touches, which is quicker than setting up two triangles for so few.

// A pixel is opaque after so many halvings.
const OPAQUE = 10.0;

@group(2) @binding(1) var<storage, read_write> sums: array<atomic<u32>>;

fn halvings(opacity: f32) -> f32 {
    return -log2(max(1.0 - opacity, exp2(-OPAQUE)));
}

// How many steps of a sum make a halving. It cannot overflow, even with all the layer's shapes on one pixel.
fn steps_per_halving() -> f32 {
    return 2e9 / (max(placing.shapes, 1e4) * max(halvings(unpack4x8unorm(words[placing.styles]).a), 0.005));
}

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= placing.styles - placing.start {
        return;
    }
    let own = corner_of(4u * id.x);
    let opacity = unpack4x8unorm(own.style.x).a;
    let steps = steps_per_halving();

    // One column after another along the axis that it spans most of.
    let is_steep = abs(own.ends.w - own.ends.y) > abs(own.ends.z - own.ends.x);
    let ends = select(own.ends, own.ends.yxwz, is_steep);
    let size = select(view.size, view.size.yx, is_steep);
    let strides = select(vec2u(1u, u32(view.size.x)), vec2u(u32(view.size.x), 1u), is_steep);
    let stroke = Stroke(ends, ends, vec2f(bitcast<f32>(own.style.z)), 1.0, own.style.y);
    let way = heading(ends.xy, ends.zw).xy;
    let half_width = stroke.half_widths.x;
    let beyond = half_width * (abs(way.y) + select(abs(way.x), 0.0, (own.style.y & BUTT) != 0u)) + 0.5;
    let rise = (half_width + fringe(stroke).x) / abs(way.x);
    let last = min(max(ends.x, ends.z) + beyond, size.x);
    // One loop for both axes, since invocations that run together differ less in their pixels than in their rows.
    var at = vec2f(max(ceil(min(ends.x, ends.z) - beyond - 0.5), 0.0) + 0.5, 0.0);
    while at.x < last {
        let middle = ends.y + (at.x - ends.x) * (way.y / way.x);
        let end = min(middle + rise, size.y);
        at.y = max(at.y, max(ceil(middle - rise - 0.5), 0.0) + 0.5);
        if at.y < end {
            let share = opacity * coverage(stroke, nearest(stroke, at, mat2x2f(1.0, 0.0, 0.0, 1.0)));
            atomicAdd(&sums[dot(vec2u(at), strides)], u32(halvings(share) * steps + 0.5));
        }
        at = select(vec2f(at.x + 1.0, 0.0), vec2f(at.x, at.y + 1.0), at.y + 1.0 < end);
    }
}

@vertex
fn whole_picture(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.5, 1.0);
}

@fragment
fn gather(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let sum = atomicLoad(&sums[u32(position.y) * u32(view.size.x) + u32(position.x)]);
    var in: Corner;
    in.position = position;
    in.style.x = words[placing.styles] | 0xff000000u;
    return painted(in, 1.0 - exp2(-f32(sum) / steps_per_halving()));
}
