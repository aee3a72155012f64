// Draws each sprite as a lit ball, by casting the eye's rays at it through a square that covers it.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) @interpolate(flat) ball: vec4f,
    @location(2) @interpolate(flat) color: vec3f,
}

struct Shaded {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let view = settings.view;
    let centre = vector(0u, index / 4u);
    let radius = abs(bitcast<f32>(word(3u, index / 4u)));
    let distance = length(centre);
    // Where the cone of sight that touches the ball passes its centre, and a pixel more.
    let reach = radius * distance * inverseSqrt(max(distance * distance - radius * radius, 1e-20)) + view.pixel * distance;
    let right = normalize_or(cross(centre, view.up), view.right);
    let corner = vec2f(f32(index & 1u), f32((index >> 1u) & 1u)) * 2.0 - 1.0;
    let is_drawn = radius > 0.0 && radius < distance;
    let point = centre + (right * corner.x + cross(right, normalize_or(centre, view.ahead)) * corner.y) * select(0.0, reach, is_drawn);
    return Corner(project(view, point), point, vec4f(centre, radius), color_of(index / 4u).rgb * settings.intensity);
}

@fragment
fn shade(in: Corner) -> Shaded {
    let view = settings.view;
    let ray = normalize(in.point);
    let along = dot(in.ball.xyz, ray);
    let across = ray * along - in.ball.xyz;
    let radius = in.ball.w;
    let pixel = view.pixel * along;
    let coverage = saturate((radius - length(across)) / pixel + 0.5) * saturate(4.0 * radius / pixel);
    if coverage <= 0.0 {
        discard;
    }
    let half_chord = sqrt(max(radius * radius - dot(across, across), 0.0));
    let point = ray * (along - half_chord);
    let color = lit(view, in.color, normalize_or(across - ray * half_chord, -ray), point, 0.35);
    return Shaded(vec4f(color, coverage), view.near / max(dot(point, view.ahead), view.near));
}
