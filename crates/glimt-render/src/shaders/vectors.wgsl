// The blocks of vector layers. Colours are blended as they are written, in sRGB.

// Features.
const FILLS = 1u;
const ANY_DASHED = 2u;
const ANY_ONCE = 4u;
const PLANAR = 8u;
const HIDDEN = 16u;
const SAMPLED = 32u;

// The flags of a style and of a primitive.
const METRES = 1u;
const DASHED = 2u;
const ONCE = 4u;
const FILL = 0x10000000u;
const FRINGE = 0x80000000u;

const STYLE_WORDS = 6u;

// A block in a picture. Its points are taken as metres from an anchor that is near the middle of the picture.
struct Placing {
    to_clip: mat3x4f,
    // From pixels, in homogeneous coordinates.
    to_plane: mat3x3f,
    // The plane's stored depth, from pixels.
    depth: vec3f,
    unit: f32,
    anchor: vec2i,
    pixels_per_metre: f32,
    // Where its words, its styles and its data start.
    start: u32,
    styles: u32,
    data: u32,
    // The number in the picture of the first primitive of its level, and of its own.
    level_order: u32,
    order: u32,
    // How many its layer has.
    shapes: f32,
}

@group(2) @binding(0) var<uniform> placing: Placing;
@group(3) @binding(0) var<storage, read> words: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) ends: vec4f,
    // The colour, the flags, the half width and the miter limit.
    @location(1) @interpolate(flat) style: vec4u,
    @location(2) @interpolate(flat) neighbours: vec4f,
    // Its place in the paint order, where its dashes are, and how far into them its two ends are.
    @location(3) @interpolate(flat) more: vec4u,
}

fn number(at: u32) -> f32 {
    return bitcast<f32>(words[at]);
}

fn point_at(at: u32) -> vec2f {
    return vec2f(bitcast<vec2i>(vec2u(words[at], words[at + 1u])) - placing.anchor) * placing.unit;
}

fn clip_of(point: vec2f) -> vec4f {
    return placing.to_clip * vec3f(point, 1.0);
}

fn is_in_plane(flags: u32) -> bool {
    return has(PLANAR) && (flags & METRES) != 0u;
}

// The metres that a pixel spans at a point of the plane, along a direction and across it.
fn pixel_in_plane(point: vec2f, way: vec2f) -> vec2f {
    let clip = clip_of(point);
    let w = max(clip.w, select(view.near, 1.0, view.range > 0.0));
    let x = (placing.to_clip[0].xy - clip.xy * (placing.to_clip[0].w / w)) * view.size * (0.5 / w);
    let y = (placing.to_clip[1].xy - clip.xy * (placing.to_clip[1].w / w)) * view.size * (0.5 / w);
    let pixels = mat2x2f(x, y);
    let span = vec2f(length(pixels * vec2f(-way.y, way.x)), length(pixels * way)) / max(abs(determinant(pixels)), 1e-30);
    return select(span, vec2f(0.0), clip.w < w);
}

fn corner_of(index: u32) -> Corner {
    let primitive = words[placing.start + index / 4u];
    let at = placing.data + (primitive & 0x1ffffu);
    let style = placing.styles + ((primitive >> 17u) & 0x7ffu) * STYLE_WORDS;
    var out: Corner;
    out.style.x = words[style];
    out.more.x = placing.order + index / 4u;
    if has(FILLS) && (primitive & FILL) != 0u {
        let clip = clip_of(point_at(at + 2u * (index & 3u)));
        out.position = vec4f(clip.xy, select(clip.z, 0.5, view.range > 0.0), clip.w);
        out.style.y = FILL;
        return out;
    }

    let flags = words[style + 2u] | (primitive & 0xf0000000u);
    let is_dashed = has(ANY_DASHED) && (flags & DASHED) != 0u;
    let stride = 2u + u32(is_dashed);
    var points = mat4x2f(vec2f(0.0), point_at(at), point_at(at + stride), vec2f(0.0));
    var miter_limit = 1.0;
    if has(JOINED) {
        points[0] = point_at(select(at, at - stride, (flags & HAS_PREVIOUS) != 0u));
        points[3] = point_at(at + select(stride, 2u * stride, (flags & HAS_NEXT) != 0u));
        miter_limit = number(style + 3u);
    }
    // With samples, the rectangle must hold all of those in each pixel that the line touches.
    let margin = select(0.0, 0.5, has(SAMPLED));
    var stroke = Stroke(vec4f(points[1], points[2]), vec4f(points[0], points[3]), vec2f(number(style + 1u)), miter_limit, flags);
    var shares = vec2f(0.0, 1.0);
    if is_in_plane(flags) {
        let pixel = pixel_in_plane(select(points[1], points[2], (index & 1u) != 0u), heading(points[1], points[2]).xy);
        let clip = clip_of(stroke_corner(stroke, index, pixel * (margin + 1.0)));
        out.position = vec4f(clip.xy, select(clip.z, 0.5, view.range > 0.0), clip.w);
    } else {
        let projected = project_stroke(mat4x4f(clip_of(points[0]), clip_of(points[1]), clip_of(points[2]), clip_of(points[3])), flags);
        let half_widths = stroke.half_widths * select(1.0, placing.pixels_per_metre, (flags & METRES) != 0u);
        stroke = Stroke(projected.stroke.ends, projected.stroke.neighbours, half_widths, miter_limit, projected.stroke.flags);
        shares = projected.shares;
        out.position = select(vec4f(from_pixels(stroke_corner(stroke, index, fringe(stroke) + margin)), 0.5, 1.0), NOWHERE, shares.x > shares.y);
    }
    out.ends = stroke.ends;
    out.neighbours = stroke.neighbours;
    out.style = vec4u(out.style.x, stroke.flags, bitcast<u32>(stroke.half_widths.x), bitcast<u32>(miter_limit));
    if has(ANY_ONCE) && (flags & ONCE) != 0u {
        out.more.x = placing.level_order + words[style + 4u];
    }
    if is_dashed {
        let dashes = placing.data + words[style + 5u];
        let scale = select(placing.pixels_per_metre, 1.0, (flags & METRES) != 0u);
        // Not from the difference of two distances, which is coarse far along a line.
        let along = shares * (distance(points[1], points[2]) * scale);
        let period = number(dashes + 1u + words[dashes]);
        let start = fract((number(at + 2u) * scale + number(dashes + 1u) + along.x) / period) * period;
        out.more = vec4u(out.more.x, dashes, bitcast<vec2u>(vec2f(start, along.y - along.x)));
    }
    return out;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    return corner_of(index);
}

// The share of a pixel that the nearest dashes cover.
fn dashed(in: Corner, stroke: Stroke, found: Nearest) -> f32 {
    let count = words[in.more.y];
    let period = number(in.more.y + 1u + count);
    let span = bitcast<vec2f>(in.more.zw);
    let size = distance(in.ends.xy, in.ends.zw);
    let scale = select(1.0, size / span.y, span.y > 0.0 && size > 0.0);
    // Past an end of the line, a dash that is cut off there keeps its cap.
    let past = max(found.beyond.y, 0.0) - max(found.beyond.x, 0.0);
    let place = fract((span.x + span.y * found.share) / period) * period;
    var sum = 0.0;
    var start = 0.0;
    for (var index = 0u; index < count; index += 2u) {
        let end = number(in.more.y + 2u + index);
        for (var lap = -1.0; lap < 2.0; lap += 1.0) {
            var own = found;
            let outside = (vec2f(start, -end) + vec2f(lap, -lap) * period + vec2f(-place, place)) * scale;
            own.beyond = max(found.beyond, outside + vec2f(-past, past));
            let is_on_line = (past >= 0.0 || outside.y < 0.0 || start == end) && (past <= 0.0 || outside.x < 0.0);
            let share = select(0.0, coverage(stroke, own), is_on_line);
            sum = select(max(sum, share), sum + share, (stroke.flags & BUTT) != 0u);
        }
        start = number(in.more.y + 3u + index);
    }
    // Dashes that are finer than a pixel only make it fainter.
    var inked = 0.0;
    for (var index = 0u; index < count; index += 2u) {
        inked += number(in.more.y + 2u + index) - select(0.0, number(in.more.y + 1u + index), index > 0u);
    }
    let caps = select(f32(count) * stroke.half_widths.x / scale, 0.0, (stroke.flags & BUTT) != 0u);
    return select(sum, coverage(stroke, found) * saturate((inked + caps) / period), period * scale < 1.5 * length(found.pixel[0]));
}

fn covered(in: Corner) -> f32 {
    var point = in.position.xy;
    var steps = mat2x2f(1.0, 0.0, 0.0, 1.0);
    if has(FILLS) && (in.style.y & FILL) != 0u {
        return 1.0;
    }
    if is_in_plane(in.style.y) {
        let place = placing.to_plane * vec3f(point, 1.0);
        point = place.xy / place.z;
        steps = mat2x2f(placing.to_plane[0].xy - point * placing.to_plane[0].z, placing.to_plane[1].xy - point * placing.to_plane[1].z) * (1.0 / place.z);
    }
    let stroke = Stroke(in.ends, in.neighbours, vec2f(bitcast<f32>(in.style.z)), bitcast<f32>(in.style.w), in.style.y);
    let found = nearest(stroke, point, steps);
    if has(ANY_DASHED) && (in.style.y & DASHED) != 0u {
        return dashed(in, stroke, found);
    }
    return coverage(stroke, found);
}

fn painted(in: Corner, share: f32) -> vec4f {
    let color = unpack4x8unorm(in.style.x);
    var opacity = color.a * share;
    if has(HIDDEN) {
        let stored = dot(placing.depth, vec3f(in.position.xy, 1.0));
        let depth = unproject(view, stored);
        opacity *= unhidden(in.position.xy, depth, abs(unproject(view, stored + abs(placing.depth.x) + abs(placing.depth.y)) - depth) * 1.5, 0.0);
    }
    return vec4f(color.rgb * opacity, opacity);
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    return painted(in, covered(in));
}

struct Ordered {
    @location(0) color: vec4f,
    @builtin(frag_depth) order: f32,
}

// A translucent stroke first draws the pixels that it covers whole, and then the rest. A depth test lets through only
// what is later in the paint order, or covers more than the same stroke did before.
@fragment
fn shade_once(in: Corner) -> Ordered {
    let share = covered(in);
    let is_whole = share > 0.998;
    if share <= 0.0 || ((in.style.y & ONCE) != 0u && is_whole == ((in.style.y & FRINGE) != 0u)) {
        discard;
    }
    let level = select(u32(share * 7.0), 7u, is_whole);
    return Ordered(painted(in, share), bitcast<f32>(min(0x00800000u + in.more.x * 8u + level, 0x3f800000u)));
}

// Separate segments pass on less, which is most of what a short one costs.
struct PlainCorner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) ends: vec4f,
    @location(1) @interpolate(flat) style: vec4u,
}

@vertex
fn plain_vertex(@builtin(vertex_index) index: u32) -> PlainCorner {
    let out = corner_of(index);
    return PlainCorner(out.position, out.ends, out.style);
}

@fragment
fn shade_plain(plain: PlainCorner) -> @location(0) vec4f {
    let in = Corner(plain.position, plain.ends, plain.style, vec4f(0.0), vec4u(0u));
    return painted(in, covered(in));
}

// The opaque fills, at their true depth.
@vertex
fn occluder(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let primitive = words[placing.start + index / 4u];
    if (primitive & FILL) == 0u || words[placing.styles + ((primitive >> 17u) & 0x7ffu) * STYLE_WORDS] < 0xff000000u {
        return NOWHERE;
    }
    return clip_of(point_at(placing.data + (primitive & 0x1ffffu) + 2u * (index & 3u)));
}
