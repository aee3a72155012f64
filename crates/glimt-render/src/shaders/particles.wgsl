// Particles that are blended. Sprites and strokes share one shader, so that any mix of them is sorted in one draw.

// Features.
const SPRITES = 1u;
const STROKES = 2u;
const SORTED = 4u;
const MIXED = 8u;
const ORIENTED = 16u;
const ANY_LIT = 32u;
const HIDDEN = 64u;
const FLIPBOOKS = 128u;
const PICTURES = 256u;
const INDIRECT = 512u;

// The flags of a batch.
const RECEIVES = 1u;
const COVERS = 4u;
const LIT = 8u;
const BLENDS_FRAMES = 0x100u;
const LOOPS_FRAMES = 0x200u;
const LOCKS_UP = 0x400u;
const IS_STROKE = 0x800u;

const FORM_SPRITE = 0u;
const FORM_LINE = 2u;
const FORM_TRAIL = 3u;
const FORM_RIBBON = 4u;

const FRONT_EYE = 1u;
const AXIS = 2u;
const TO_POINT = 3u;

const NO_LINK = 0xffffffffu;

// A smaller sprite would twinkle as it crosses pixels, so it is drawn this large and fainter.
const LEAST_RADIUS_IN_PIXELS = 2.0;
const LEAST_DOT_IN_PIXELS = 0.75;

// Sums of light must stay finite in half precision.
const BRIGHTEST = 1000.0;

@group(3) @binding(0) var picture_sampler: sampler;
@group(3) @binding(1) var picture_0: texture_2d<f32>;
@group(3) @binding(2) var picture_1: texture_2d<f32>;
@group(3) @binding(3) var picture_2: texture_2d<f32>;
@group(3) @binding(4) var picture_3: texture_2d<f32>;
@group(3) @binding(5) var picture_4: texture_2d<f32>;
@group(3) @binding(6) var picture_5: texture_2d<f32>;
@group(3) @binding(7) var picture_6: texture_2d<f32>;
@group(3) @binding(8) var picture_7: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    // In the picture, and from -1 to 1 across a sprite.
    @location(0) place: vec4f,
    // Premultiplied.
    @location(1) color: vec4f,
    // And the particle's radius.
    @location(2) point: vec4f,
    // The way to the next frame, how much of that shows, and the softness.
    @location(3) @interpolate(flat) frames: vec4f,
    // The flags, and the picture.
    @location(4) @interpolate(flat) flags: vec2u,
    // A stroke's points, or a sprite's centre.
    @location(5) @interpolate(flat) ends: vec4f,
    @location(6) @interpolate(flat) neighbours: vec4f,
    // Its half widths, and the shares of the way along its trail.
    @location(7) @interpolate(flat) widths: vec4f,
}

fn light_of(batch: Batch, color: vec4f, share: f32) -> vec4f {
    let opacity = color.a * share;
    return vec4f(color.rgb * min(opacity * batch.intensity, BRIGHTEST), opacity);
}

// Its side and its top.
fn axes_of(batch: Batch, centre: vec3f, velocity: vec3f) -> mat2x3f {
    var front = select(-view.ahead, -sight(view, centre), batch.front == FRONT_EYE);
    if batch.front >= AXIS {
        front = normalize_or(batch.front_vector - select(vec3f(0.0), centre, batch.front == TO_POINT), front);
    }
    var up = select(view.up, velocity, batch.up == UP_VELOCITY);
    if batch.up >= AXIS {
        up = batch.up_vector - select(vec3f(0.0), centre, batch.up == TO_POINT);
    }
    up = normalize_or(up, view.up);
    let side = normalize_or(cross(up, front), normalize_or(view.right - front * dot(view.right, front), view.up));
    return mat2x3f(side, select(cross(front, side), up, (batch.flags & LOCKS_UP) != 0u));
}

fn cell_corner(batch: Batch, frame: f32) -> vec2f {
    let cells = vec2f(batch.atlas);
    let count = cells.x * cells.y;
    let looped = frame - count * floor((frame + 0.5) / count);
    let cell = clamp(select(frame, looped, (batch.flags & LOOPS_FRAMES) != 0u), 0.0, count - 1.0);
    let row = floor((cell + 0.5) / cells.x);
    return vec2f(cell - row * cells.x, row) / cells;
}

fn sprite_corner(batch: Batch, sprite: u32, index: u32) -> Corner {
    let centre = vector(batch, 0u, sprite);
    let pixel = pixel_at(view, centre);
    var radius = number(batch, 3u, sprite);
    var axes = mat2x3f(view.right, view.up);
    var trail = vec3f(0.0);
    if has(ORIENTED) {
        var velocity = vec3f(0.0);
        if batch.up == UP_VELOCITY {
            velocity = vector(batch, OWN_COLUMN, sprite);
        }
        axes = axes_of(batch, centre, velocity);
        trail = velocity * batch.stretch;
        radius = select(radius, sign(radius) * batch.pixels * 0.5 * pixel, batch.pixels > 0.0);
    }
    let half_size = radius * batch.size;
    let drawn = max(abs(half_size), vec2f(LEAST_RADIUS_IN_PIXELS * pixel));
    let streak = dot(trail, axes[1]) * 0.5;
    let shrink = (abs(half_size.x) * (abs(half_size.y) + streak)) / (drawn.x * (drawn.y + streak));

    // Scaled before it is rolled, so that it stays a rectangle.
    let corner = corner_of(index);
    let offset = corner * sign(half_size) * drawn;
    let roll = roll_of(batch, sprite);
    let point = centre + axes * (roll * offset.x + vec2f(-roll.y, roll.x) * offset.y) - trail * (0.5 - 0.5 * corner.y);

    var out: Corner;
    out.position = project(view, point);
    out.place = vec4f(corner * vec2f(0.5, -0.5) + 0.5, corner);
    if has(FLIPBOOKS) {
        let frame = number(batch, 7u, sprite);
        let cell = cell_corner(batch, floor(frame));
        out.place = vec4f(cell + out.place.xy / vec2f(batch.atlas), corner);
        out.frames = vec4f(cell_corner(batch, floor(frame) + 1.0) - cell, select(0.0, fract(frame), (batch.flags & BLENDS_FRAMES) != 0u), 0.0);
    }
    out.color = light_of(batch, color_of(batch, sprite), shrink);
    out.point = vec4f(point, abs(radius));
    out.ends = vec4f(centre, 0.0);
    out.flags.x = batch.flags;
    return out;
}

// A point of a line: where it is, its share of the way to the end, and the sprite that has its colour and width.
struct Knot {
    point: vec3f,
    share: f32,
    sprite: u32,
    exists: bool,
}

// The one so many places after a sprite's own.
fn knot(batch: Batch, sprite: u32, place: i32) -> Knot {
    var found = Knot(vec3f(0.0), 0.0, sprite, place >= 0 && place <= i32(batch.quads));
    if batch.form == FORM_RIBBON {
        found.exists = true;
        for (var step = 0; step < abs(place) && found.exists; step++) {
            let link = word(batch, OWN_COLUMN + u32(place > 0), found.sprite);
            found.exists = link != NO_LINK && number(batch, 3u, min(link, batch.count - 1u)) != 0.0;
            found.sprite = select(found.sprite, link, found.exists);
        }
        found.share = number(batch, OWN_COLUMN + 2u, found.sprite);
    } else if found.exists && place > 0 && batch.form == FORM_TRAIL {
        found.point = vector(batch, OWN_COLUMN + 4u * u32(place - 1), sprite);
        found.share = number(batch, OWN_COLUMN + 4u * u32(place) - 1u, sprite);
    } else if found.exists && place > 0 && batch.form == FORM_LINE {
        found.point = vector(batch, OWN_COLUMN, sprite) * -batch.stretch;
        found.share = 1.0;
    }
    found.point += vector(batch, 0u, found.sprite);
    return found;
}

fn half_width_at(batch: Batch, own: Knot, point: vec3f) -> f32 {
    let radius = abs(number(batch, 3u, own.sprite));
    return select(radius / pixel_at(view, point), batch.pixels * 0.5, batch.pixels > 0.0) * (1.0 - batch.taper * own.share);
}

fn line_corner(batch: Batch, quad: u32, index: u32) -> Corner {
    let sprite = quad / batch.quads;
    let place = i32(quad % batch.quads);
    let start = knot(batch, sprite, place);
    let end = knot(batch, sprite, place + 1);
    var before = start;
    var after = end;
    var flags = batch.flags | IS_STROKE;
    if has(JOINED) {
        before = knot(batch, sprite, place - 1);
        after = knot(batch, sprite, place + 2);
        flags |= select(0u, HAS_PREVIOUS, before.exists) | select(0u, HAS_NEXT, after.exists);
    }
    let clips = mat4x4f(project(view, before.point), project(view, start.point), project(view, end.point), project(view, after.point));
    let projected = project_stroke(clips, flags);
    var stroke = projected.stroke;
    let points = mat2x3f(mix(start.point, end.point, projected.shares.x), mix(start.point, end.point, projected.shares.y));
    stroke.half_widths = vec2f(half_width_at(batch, start, points[0]), half_width_at(batch, end, points[1]));
    var shrink = 1.0;
    let is_dot = all(stroke.ends.xy == stroke.ends.zw);
    if is_dot {
        let drawn = max(stroke.half_widths.x, LEAST_DOT_IN_PIXELS);
        shrink = stroke.half_widths.x * stroke.half_widths.x / (drawn * drawn);
        stroke.half_widths = vec2f(drawn);
    }

    let share = projected.shares[index & 1u];
    let point = mix(start.point, end.point, share);
    let radius = abs(number(batch, 3u, sprite));
    let clip = project(view, point);
    var out: Corner;
    out.position = vec4f(from_pixels(stroke_corner(stroke, index, fringe(stroke))) * clip.w, clip.zw);
    if radius == 0.0 || !end.exists || projected.shares.x > projected.shares.y || (is_dot && batch.form >= FORM_TRAIL) {
        out.position = NOWHERE;
    }
    let color = mix(color_of(batch, start.sprite), color_of(batch, end.sprite), share);
    out.color = light_of(batch, color, shrink * (1.0 - batch.fade * mix(start.share, end.share, share)));
    out.point = vec4f(point, radius);
    out.frames = vec4f(cell_corner(batch, floor(number(batch, 7u, sprite))), 0.0, 0.0);
    out.place = vec4f(1.0 / vec2f(batch.atlas), 0.0, 0.0);
    out.flags.x = stroke.flags;
    out.ends = stroke.ends;
    out.neighbours = stroke.neighbours;
    out.widths = vec4f(stroke.half_widths, mix(vec2f(start.share), vec2f(end.share), projected.shares));
    return out;
}

fn any_corner(index: u32, instance: u32) -> Corner {
    var batch = only_batch;
    var quad = index / 4u;
    var order = 0u;
    var is_dropped = false;
    if has(INDIRECT) {
        let head = only_batch.heads[u32(has(SORTED))];
        quad += instance * QUADS_IN_INSTANCE;
        is_dropped = quad >= words[head];
        quad = select(quad, 0u, is_dropped);
        order = head + HEAD_LEN;
    }
    if has(MIXED) {
        batch = batches[words[order + 2u * quad]];
    }
    if has(SORTED) {
        quad = words[order + 2u * quad + 1u];
    }
    var out: Corner;
    if has(SPRITES) && (!has(STROKES) || batch.form == FORM_SPRITE) {
        out = sprite_corner(batch, quad, index);
    } else {
        out = line_corner(batch, quad, index);
    }
    // Only what is solid sets the range of an orthographic view.
    out.position.z = max(out.position.z, 0.0);
    // A layer with more pictures than are bound is drawn once for each set of them.
    if is_dropped || (has(INDIRECT) && batch.picture / 8u != only_batch.picture / 8u) {
        out.position = NOWHERE;
    }
    out.frames.w = batch.softness;
    out.flags.y = batch.picture;
    return out;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    return any_corner(index, instance);
}

fn sample_picture(picture: u32, uv: vec2f, steps: mat2x2f) -> vec4f {
    if !has(PICTURES) {
        return textureSampleGrad(picture_0, picture_sampler, uv, steps[0], steps[1]);
    }
    switch picture % 8u {
        case 1u: { return textureSampleGrad(picture_1, picture_sampler, uv, steps[0], steps[1]); }
        case 2u: { return textureSampleGrad(picture_2, picture_sampler, uv, steps[0], steps[1]); }
        case 3u: { return textureSampleGrad(picture_3, picture_sampler, uv, steps[0], steps[1]); }
        case 4u: { return textureSampleGrad(picture_4, picture_sampler, uv, steps[0], steps[1]); }
        case 5u: { return textureSampleGrad(picture_5, picture_sampler, uv, steps[0], steps[1]); }
        case 6u: { return textureSampleGrad(picture_6, picture_sampler, uv, steps[0], steps[1]); }
        case 7u: { return textureSampleGrad(picture_7, picture_sampler, uv, steps[0], steps[1]); }
        default: { return textureSampleGrad(picture_0, picture_sampler, uv, steps[0], steps[1]); }
    }
}

// A small sprite samples a blurred level that is not clear at its edges, which would then be jagged.
fn within_sprite(place: vec2f) -> f32 {
    let pixels_inside = saturate((1.0 - abs(place)) / max(fwidth(place), vec2f(1e-6)));
    return pixels_inside.x * pixels_inside.y;
}

fn unlit(in: Corner) -> vec4f {
    var share = within_sprite(in.place.zw);
    var uv = in.place.xy;
    var steps = mat2x2f(dpdx(uv), dpdy(uv));
    if has(STROKES) && (!has(SPRITES) || (in.flags.x & IS_STROKE) != 0u) {
        let stroke = Stroke(in.ends, in.neighbours, in.widths.xy, 1.0, in.flags.x);
        let found = nearest(stroke, in.position.xy, mat2x2f(1.0, 0.0, 0.0, 1.0));
        let width = 2.0 * max(mix(in.widths.x, in.widths.y, found.share), 1e-3);
        share = coverage(stroke, found);
        uv = in.frames.xy + vec2f(mix(in.widths.z, in.widths.w, found.share), saturate(0.5 + found.across / width)) * in.place.xy;
        steps = mat2x2f(vec2f(0.0), vec2f(0.0, in.place.y / width));
    }
    var color = sample_picture(in.flags.y, uv, steps);
    if has(FLIPBOOKS) && in.frames.z > 0.0 {
        color = mix(color, sample_picture(in.flags.y, uv + in.frames.xy, steps), in.frames.z);
    }
    return color * in.color * share;
}

// As on a puff that scatters some light through itself, and more of it forwards.
fn scattered(in: Corner) -> vec3f {
    let along = sight(view, in.point.xyz);
    var normal = -along;
    if (in.flags.x & IS_STROKE) == 0u {
        let across = (in.point.xyz - in.ends.xyz) / max(in.point.w, 1e-20);
        normal = normalize_or(across - along * sqrt(saturate(1.0 - dot(across, across))), normal);
    }
    var sum = skylight(normal);
    for (var index = 0u; index < lighting.count; index++) {
        let light = lighting.lights[index];
        let own = beam(light, in.point.xyz);
        let forwards = saturate(dot(along, own.to_light));
        var share = 0.65 + 0.35 * dot(normal, own.to_light) + 0.6 * forwards * forwards;
        if has(SHADOWED) && light.maps > 0u && (in.flags.x & RECEIVES) != 0u {
            share *= unshadowed(light, in.point.xyz + normal * (0.4 * in.point.w), normal, false);
        }
        sum += own.color * share;
    }
    return sum;
}

fn blended(color: vec4f, flags: u32) -> vec4f {
    return vec4f(color.rgb, select(0.0, color.a, (flags & COVERS) != 0u));
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    var color = unlit(in);
    if has(HIDDEN) {
        let depth = depth_of(view, in.point.xyz);
        color *= unhidden(in.position.xy, depth, fwidth(depth), in.frames.w);
    }
    if has(ANY_LIT) && (in.flags.x & LIT) != 0u && color.a > 0.0 {
        color = vec4f(min(color.rgb * scattered(in), vec3f(BRIGHTEST)), color.a);
    }
    return blended(color, in.flags.x);
}

// What it adds to a light's veil.
@fragment
fn veil(in: Corner) -> @location(0) vec4f {
    let map = lighting.maps[view.map];
    let clip = project(view, in.point.xyz);
    let opacity = unlit(in).a * reaches(map, map_uv(map, clip.xy / clip.w), clip.z / clip.w);
    let depth = (depth_of(view, in.point.xyz) - map.veil.x) * map.veil.y;
    let thickness = in.point.w * map.veil.y;
    return vec4f(1.0, depth, depth * depth + 0.2 * thickness * thickness, 0.0) * -log(1.0 - min(opacity, 0.98));
}

// Sprites that need nothing but their picture pass on less, which is most of what a small one costs.
struct PlainCorner {
    @builtin(position) position: vec4f,
    @location(0) place: vec4f,
    @location(1) @interpolate(flat) color: vec4f,
}

@vertex
fn plain_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> PlainCorner {
    let out = any_corner(index, instance);
    return PlainCorner(out.position, out.place, blended(out.color, out.flags.x));
}

@fragment
fn shade_plain(in: PlainCorner) -> @location(0) vec4f {
    return textureSample(picture_0, picture_sampler, in.place.xy) * in.color * within_sprite(in.place.zw);
}
