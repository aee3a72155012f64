// Turns stored depths into distances, and exchanges them with the host's.

// The host's stored depth is `offset + slope * x`, where x is the distance or, with perspective, one over it.
struct HostDepth {
    offset: f32,
    slope: f32,
}

@group(0) @binding(1) var<uniform> host: HostDepth;
@group(0) @binding(8) var samples: texture_depth_multisampled_2d;
@group(0) @binding(7) var single: texture_depth_2d;
@group(0) @binding(4) var solid_depths: texture_2d<f32>;
@group(0) @binding(5) var solids: texture_2d<f32>;

@fragment
fn resolve(in: Pixel) -> @location(0) vec4f {
    var depths: vec4f;
    for (var index = 0; index < 4; index++) {
        let stored = textureLoad(samples, vec2u(in.position.xy), index);
        depths[index] = select(ENDLESSLY_FAR, unproject(view, stored), stored > 0.0);
    }
    return depths;
}

fn from_host(stored: f32) -> f32 {
    let x = (stored - host.offset) / host.slope;
    return saturate(select(view.near * x, 1.0 - (x - view.near) / max(view.range, 1e-30), view.range > 0.0));
}

@fragment
fn take_single(in: Pixel) -> @builtin(frag_depth) f32 {
    return from_host(textureLoad(single, vec2u(in.uv * vec2f(textureDimensions(single))), 0));
}

@fragment
fn take_sampled(in: Pixel) -> @builtin(frag_depth) f32 {
    return from_host(textureLoad(samples, vec2u(in.uv * vec2f(textureDimensions(samples))), 0));
}

@fragment
fn give(in: Pixel) -> @builtin(frag_depth) f32 {
    if textureLoad(solids, vec2u(in.position.xy), 0).a < 0.5 {
        discard;
    }
    let depths = textureLoad(solid_depths, vec2u(in.position.xy), 0);
    let depth = select(dot(depths, vec4f(0.25)), min(min(depths.x, depths.y), min(depths.z, depths.w)), any(depths > depths.yzwx * 1.02));
    return saturate(host.offset + host.slope * select(1.0 / depth, depth, view.range > 0.0));
}
