// Particles that are solid: meshes, and balls that are found by casting rays through a square that covers each.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    // A ball's centre and radius, or a mesh's normal.
    @location(1) shape: vec4f,
    @location(2) @interpolate(flat) color: vec3f,
}

fn body(point: vec3f, normal: vec3f, plane: vec3f, color: vec3f) -> vec3f {
    return shown(Surface(point, normal, plane, color * only_batch.intensity, 0.0, 0.4, 1.0, only_batch.flags), vec3f(0.0));
}

@vertex
fn mesh(@location(0) position: vec3f, @location(1) normal: vec3f, @builtin(instance_index) sprite: u32) -> Corner {
    let axis = normalize_or(vector(only_batch, OWN_COLUMN, sprite), vec3f(0.0, 1.0, 0.0));
    let side = normalize_or(cross(axis, vec3f(0.0, 0.0, 1.0)), vec3f(1.0, 0.0, 0.0));
    let frame = mat3x3f(side, axis, cross(side, axis));
    let roll = roll_of(only_batch, sprite);
    var turn = frame * mat3x3f(roll.x, 0.0, -roll.y, 0.0, 1.0, 0.0, roll.y, 0.0, roll.x);
    if only_batch.up != UP_VELOCITY {
        turn *= transpose(frame);
    }
    let point = vector(only_batch, 0u, sprite) + turn * position * number(only_batch, 3u, sprite);
    return Corner(project(view, point), point, vec4f(turn * normal, 0.0), color_of(only_batch, sprite).rgb);
}

@fragment
fn shade_mesh(in: Corner) -> @location(0) vec4f {
    let plane = plane_of(in.point);
    return vec4f(body(in.point, beside(plane, in.shape.xyz), plane, in.color), 1.0);
}

@fragment
fn mesh_normals(in: Corner) -> @location(0) vec4f {
    return packed_normal(beside(plane_of(in.point), in.shape.xyz), only_batch.flags);
}

@vertex
fn ball(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let sprite = index / 4u + instance * QUADS_IN_INSTANCE;
    let centre = vector(only_batch, 0u, sprite);
    let is_dropped = instance > 0u && sprite >= words[only_batch.heads.x];
    let radius = select(abs(number(only_batch, 3u, sprite)), 0.0, is_dropped);
    let distance = select(length(centre - view.origin), ENDLESSLY_FAR, view.range > 0.0);
    // Where the cone of sight that touches the ball passes its centre, and a pixel more.
    let reach = radius * inverseSqrt(max(1.0 - (radius / distance) * (radius / distance), 1e-12)) + pixel_at(view, centre);
    let along = sight(view, centre);
    let right = normalize_or(cross(along, view.up), view.right);
    let corner = corner_of(index) * select(0.0, reach, radius > 0.0 && radius < distance);
    let point = centre + right * corner.x + cross(right, along) * corner.y;
    return Corner(project(view, point), point, vec4f(centre, radius), color_of(only_batch, sprite).rgb);
}

struct Hit {
    point: vec3f,
    normal: vec3f,
    coverage: f32,
    stored: f32,
}

fn hit(in: Corner, least_coverage: f32) -> Hit {
    let ray = sight(view, in.point);
    let offset = in.point - in.shape.xyz;
    let across = offset - ray * dot(offset, ray);
    let radius = in.shape.w;
    let pixel = pixel_at(view, in.point);
    let coverage = saturate((radius - length(across)) / pixel + 0.5) * saturate(4.0 * radius / pixel);
    if coverage < least_coverage {
        discard;
    }
    let out = across - ray * sqrt(max(radius * radius - dot(across, across), 0.0));
    let clip = project(view, in.shape.xyz + out);
    return Hit(in.shape.xyz + out, normalize_or(out, -ray), coverage, saturate(clip.z / max(clip.w, 1e-30)));
}

struct Sampled {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) samples: u32,
}

@fragment
fn shade_ball(in: Corner) -> Sampled {
    let own = hit(in, 0.125);
    let color = body(own.point, own.normal, own.normal, in.color);
    return Sampled(vec4f(color, 1.0), own.stored, (1u << u32(own.coverage * 4.0 + 0.5)) - 1u);
}

struct Packed {
    @location(0) normal: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn ball_normals(in: Corner) -> Packed {
    let own = hit(in, 0.5);
    return Packed(packed_normal(own.normal, only_batch.flags), own.stored);
}

@fragment
fn ball_depth(in: Corner) -> @builtin(frag_depth) f32 {
    return hit(in, 0.5).stored;
}
