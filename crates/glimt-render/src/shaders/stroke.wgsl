// One segment of a line, in a plane that may be the screen. It is a rectangle, and a distance gives what it covers.
//
// A segment has its own body and the outside of the bend at its end. Where its body overlaps a neighbour's, the one with
// the nearer middle has the pixel. Both work that out from the same numbers, so there is neither a gap nor a darker seam.

// Features.
const JOINED = 0x10000u;
const CLIPPED = 0x20000u;

// The flags of a stroke, as a block has them.
const MITER = 0x10u;
const BEVEL = 0x20u;
const BUTT = 0x40u;
const SQUARE = 0x80u;
const HAS_PREVIOUS = 0x20000000u;
const HAS_NEXT = 0x40000000u;

struct Stroke {
    ends: vec4f,
    // The points before and after those.
    neighbours: vec4f,
    half_widths: vec2f,
    miter_limit: f32,
    flags: u32,
}

// A direction, and a length.
fn heading(start: vec2f, end: vec2f) -> vec3f {
    let way = end - start;
    let size = length(way);
    return vec3f(select(vec2f(1.0, 0.0), way / max(size, 1e-18), size > 1e-18), size);
}

// How far a point is along a heading, and how far to its side.
fn measure(way: vec3f, offset: vec2f) -> vec2f {
    return vec2f(dot(offset, way.xy), way.x * offset.y - way.y * offset.x);
}

fn is_joined(stroke: Stroke, end: u32) -> bool {
    return has(JOINED) && (stroke.flags & end) != 0u;
}

fn is_mitred(stroke: Stroke, cosine: f32) -> bool {
    return (stroke.flags & MITER) != 0u && (1.0 + cosine) * stroke.miter_limit * stroke.miter_limit >= 2.0;
}

// A corner of the rectangle. The low bit of `index` says which end, and `margin` is left along and across it.
fn stroke_corner(stroke: Stroke, index: u32, margin: vec2f) -> vec2f {
    let way = heading(stroke.ends.xy, stroke.ends.zw);
    let is_end = (index & 1u) != 0u;
    let half_width = max(stroke.half_widths.x, stroke.half_widths.y);
    var beyond = select(half_width, 0.0, (stroke.flags & BUTT) != 0u);
    if is_joined(stroke, select(HAS_PREVIOUS, HAS_NEXT, is_end)) {
        let bend = measure(way, heading(stroke.ends.zw, stroke.neighbours.zw).xy);
        let rounded = select(1.0, abs(bend.y), bend.x > 0.0);
        let outside = select(rounded, abs(bend.y) / max(1.0 + bend.x, 1e-6), is_mitred(stroke, bend.x));
        beyond = select(0.0, (half_width + margin.y) * outside, is_end);
    }
    let along = way.xy * ((beyond + margin.x) * select(-1.0, 1.0, is_end));
    let across = vec2f(-way.y, way.x) * ((half_width + margin.y) * select(-1.0, 1.0, (index & 2u) != 0u));
    return select(stroke.ends.xy, stroke.ends.zw, is_end) + along + across;
}

// The shares of a segment between which it is in front of the eye and near the picture. Beyond those, its place in
// pixels would be too coarse. The first is the greater if there is no such part.
fn seen_shares(start: vec4f, end: vec4f) -> vec2f {
    let band = 3.0;
    let ends = mat2x4f(start.w * band + vec4f(start.xy, -start.xy), end.w * band + vec4f(end.xy, -end.xy));
    let crossing = ends[0] / (ends[0] - ends[1]);
    let enter = select(vec4f(0.0), select(crossing, vec4f(2.0), ends[1] < vec4f(0.0)), ends[0] < vec4f(0.0));
    let leave = select(vec4f(1.0), crossing, (ends[1] < vec4f(0.0)) & (ends[0] >= vec4f(0.0)));
    return vec2f(max(max(enter.x, enter.y), max(enter.z, enter.w)), min(min(leave.x, leave.y), min(leave.z, leave.w)));
}

// A neighbour in pixels, brought in front of the eye if it is not.
fn neighbour_pixels(own: vec4f, neighbour: vec4f) -> vec2f {
    let least = own.w * 0.01;
    return to_pixels(select(neighbour, mix(own, neighbour, (own.w - least) / (own.w - neighbour.w)), neighbour.w < least));
}

struct Projected {
    stroke: Stroke,
    shares: vec2f,
}

// The stroke on the screen of four points in clip space. Its widths are left to be filled in.
fn project_stroke(points: mat4x4f, flags: u32) -> Projected {
    var shares = vec2f(0.0, 1.0);
    var ends = vec4f(to_pixels(points[1]), to_pixels(points[2]));
    var neighbours = vec4f(to_pixels(points[0]), to_pixels(points[3]));
    if has(CLIPPED) {
        shares = seen_shares(points[1], points[2]);
        let cut = vec4f(to_pixels(mix(points[1], points[2], shares.x)), to_pixels(mix(points[1], points[2], shares.y)));
        ends = select(ends, cut, (shares != vec2f(0.0, 1.0)).xxyy);
        neighbours = vec4f(neighbour_pixels(points[1], points[0]), neighbour_pixels(points[2], points[3]));
    }
    let is_lost = vec2(shares.x > 0.0 || all(neighbours.xy == ends.xy), shares.y < 1.0 || all(neighbours.zw == ends.zw));
    let lost = select(vec2u(0u), vec2u(HAS_PREVIOUS, HAS_NEXT), is_lost);
    return Projected(Stroke(ends, neighbours, vec2f(0.0), 1.0, flags & ~(lost.x | lost.y)), shares);
}

// Where a pixel is from a stroke.
struct Nearest {
    // From 0 to 1 along the segment, and the distance to its side.
    share: f32,
    across: f32,
    // How far past the start and the end, where those have caps.
    beyond: vec2f,
    // How far the pixel's two sides reach along the segment, and across it.
    pixel: mat2x2f,
    is_own: bool,
}

// `steps` has how the point changes from one pixel to the next.
fn nearest(stroke: Stroke, point: vec2f, steps: mat2x2f) -> Nearest {
    let way = heading(stroke.ends.xy, stroke.ends.zw);
    let own = measure(way, point - stroke.ends.xy);
    let past = measure(way, point - stroke.ends.zw).x;
    let pixel = mat2x2f(abs(way.xy * steps), abs(vec2f(-way.y, way.x) * steps));
    var found = Nearest(saturate(own.x / max(way.z, 1e-18)), own.y, vec2f(-own.x, past), pixel, true);
    if is_joined(stroke, HAS_PREVIOUS) {
        let earlier = heading(stroke.neighbours.xy, stroke.ends.xy);
        let other = measure(earlier, point - stroke.neighbours.xy);
        let is_beside = other.x >= 0.0 && measure(earlier, point - stroke.ends.xy).x < 0.0;
        found.is_own = own.x >= 0.0 && !(past < 0.0 && is_beside && abs(other.y) <= abs(own.y));
        found.beyond.x = -ENDLESSLY_FAR;
    }
    if is_joined(stroke, HAS_NEXT) {
        let later = heading(stroke.ends.zw, stroke.neighbours.zw);
        let offset = point - stroke.ends.zw;
        let other = measure(later, offset);
        found.beyond.y = -ENDLESSLY_FAR;
        if past < 0.0 {
            let is_beside = other.x >= 0.0 && measure(later, point - stroke.neighbours.zw).x < 0.0;
            found.is_own &= !(own.x >= 0.0 && is_beside && abs(other.y) < abs(own.y));
        } else {
            let cosine = dot(way.xy, later.xy);
            var distance = length(offset);
            if (stroke.flags & (MITER | BEVEL)) != 0u {
                let cut = dot(offset, heading(later.xy, way.xy).xy) + stroke.half_widths.y * (1.0 - sqrt(saturate(0.5 + 0.5 * cosine)));
                distance = max(max(abs(own.y), abs(other.y)), select(cut, 0.0, is_mitred(stroke, cosine) || cosine > 0.9999));
            }
            found.is_own &= other.x < 0.0;
            found.across = select(distance, -distance, measure(way, later.xy).y > 0.0);
        }
    }
    return found;
}

// The exact share of a square pixel that lies between two edges, given how far outside each its middle is.
fn between(outside: vec2f, pixel: vec2f) -> f32 {
    let wide = max(pixel.x, pixel.y);
    let narrow = max(min(pixel.x, pixel.y) / wide, 1e-4);
    let away = abs(outside) / wide;
    let corner = max(0.5 + 0.5 * narrow - away, vec2f(0.0));
    let half = select(away, 0.5 - corner * corner * (0.5 / narrow), corner < vec2f(narrow));
    return max(-dot(sign(outside), half), 0.0);
}

// How far from a segment on the screen the middle of a pixel that it touches can be.
fn fringe(stroke: Stroke) -> vec2f {
    let way = abs(heading(stroke.ends.xy, stroke.ends.zw).xy);
    return vec2f(0.5 * (way.x + way.y));
}

fn coverage(stroke: Stroke, found: Nearest) -> f32 {
    let half_width = mix(stroke.half_widths.x, stroke.half_widths.y, found.share);
    var across = found.across;
    var along = 1.0;
    if (stroke.flags & (BUTT | SQUARE)) == 0u {
        let beyond = max(max(found.beyond.x, found.beyond.y), 0.0);
        across = length(vec2f(beyond, across));
    } else {
        along = between(max(found.beyond, vec2f(-1e18)) - select(0.0, half_width, (stroke.flags & SQUARE) != 0u), found.pixel[0]);
    }
    return select(0.0, along * between(vec2f(across, -across) - half_width, found.pixel[1]), found.is_own);
}
