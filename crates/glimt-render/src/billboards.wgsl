// Expands each sprite to a rectangle.

@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var smooth_sampler: sampler;

const FACE_VELOCITY = 1u;
const FACE_UPRIGHT = 2u;
const FACE_FLAT = 3u;

// A smaller sprite would twinkle as it crosses pixels, so it is drawn this large and fainter.
const LEAST_RADIUS_IN_PIXELS = 2.0;

// Sums of light must stay finite in half precision.
const BRIGHTEST = 1000.0;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    // From -1 to 1 across the rectangle.
    @location(2) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    var sprite = index / 4u;
    if settings.sorted != 0u {
        sprite = word(settings.sorted, sprite);
    }
    var centre = vector(0u, sprite);
    var half_size = bitcast<f32>(word(3u, sprite)) * settings.size;
    var right = settings.view.right;
    var up = settings.view.up;
    var trail = vec3f(0.0);
    switch settings.facing {
        case FACE_VELOCITY: {
            let velocity = vector(8u, sprite);
            let sight = normalize_or(centre, settings.view.ahead);
            right = normalize_or(cross(sight, velocity), right);
            up = cross(right, sight);
            trail = velocity * settings.stretch;
        }
        case FACE_UPRIGHT: {
            up = vec3f(0.0, 1.0, 0.0);
            right = normalize_or(cross(centre, up), right);
        }
        case FACE_FLAT: {
            right = vec3f(1.0, 0.0, 0.0);
            up = vec3f(0.0, 0.0, -1.0);
        }
        default: {}
    }

    let least = LEAST_RADIUS_IN_PIXELS * settings.view.pixel * max(dot(centre, settings.view.ahead), settings.view.near);
    let drawn = max(abs(half_size), vec2f(least));
    let streak = dot(trail, up) * 0.5;
    let shrink = (abs(half_size.x) * (abs(half_size.y) + streak)) / (drawn.x * (drawn.y + streak));
    half_size = sign(half_size) * drawn;

    // Scaled before it is rolled, so that it stays a rectangle.
    let corner = vec2f(f32(index & 1u), f32((index >> 1u) & 1u));
    let offset = (corner * 2.0 - 1.0) * half_size;
    let angle = bitcast<f32>(word(6u, sprite));
    let roll = (fract(angle / 6.2831853 + 0.5) - 0.5) * 6.2831853;
    let rolled = vec2f(offset.x * cos(roll) - offset.y * sin(roll), offset.x * sin(roll) + offset.y * cos(roll));
    let point = centre + right * rolled.x + up * rolled.y - trail * (1.0 - corner.y);

    let frame = u32(max(bitcast<f32>(word(7u, sprite)), 0.0));
    let cell = min(frame, settings.atlas.x * settings.atlas.y - 1u);
    let color = color_of(sprite);
    let opacity = color.a * shrink;

    var out: Corner;
    out.position = project(settings.view, point);
    let cell_corner = vec2f(vec2u(cell % settings.atlas.x, cell / settings.atlas.x));
    out.uv = (cell_corner + vec2f(corner.x, 1.0 - corner.y)) / vec2f(settings.atlas);
    out.place = corner * 2.0 - 1.0;
    out.color = vec4f(color.rgb * min(opacity * settings.intensity, BRIGHTEST), opacity * settings.coverage);
    return out;
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    // A small sprite samples a blurred level that is not clear at its edges, which would then be jagged.
    let pixels_inside = saturate((1.0 - abs(in.place)) / max(fwidth(in.place), vec2f(1e-6)));
    return textureSample(picture, smooth_sampler, in.uv) * in.color * (pixels_inside.x * pixels_inside.y);
}
