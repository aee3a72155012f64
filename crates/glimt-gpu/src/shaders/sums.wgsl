// Sums a program over each particle's neighbours. `take_own`, `take_other` and `give_sums` are printed for it.

var<private> inputs: array<u32, INPUTS>;
var<private> sums: array<f32, SUMS>;

fn input(column: u32) -> u32 { return inputs[column]; }
fn store(column: u32, value: u32) { sums[column] += bitcast<f32>(value); }

// A sample of a crowd has at least this many points.
const LEAST_SAMPLE = 128u;

@compute @workgroup_size(WORKGROUP)
fn sum(id: Id) {
    enter(id);
    if me >= group_len() {
        return;
    }
    let len = kept[counts_at(job.source_counts + LEN)];
    let own = job.targets + me * job.target_width;
    let centre = quad(own).xyz;
    let at = in_cells(centre);
    let key = key_of(vec3i(floor(at)));
    let within = fract(at);
    let rounding = abs(at) * 4.8e-7 + vec3f(1e-4, 1e-6, 1e-6);
    let reach = radius() * radius();

    // Each of nine rows is cut to the chord of the ball.
    var spans: array<vec2u, 9>;
    var span_count = 0u;
    var crowd = 0u;
    for (var index = 0; index < 9 && len > 0u; index++) {
        let across = vec2i(index % 3, index / 3) - 1;
        let gap = max(select(within.yz, 1.0 - within.yz, across > vec2i(0)) - rounding.yz, vec2f(0.0)) * vec2f(across);
        let room = 1.0 - dot(gap, gap);
        let chord = min(sqrt(max(room, 0.0)) * SLICES + rounding.x, SLICES + 1.0);
        let before = u32(chord - within.x + 1.0);
        let first = (key + key_of(vec3i(0, across)) - before) & (table_len(len) - 1u);
        let span = vec2u(word(job.starts + first), word(job.starts + first + before + u32(chord + within.x) + 1u));
        if room >= 0.0 && span.x < span.y {
            spans[span_count] = span;
            span_count++;
            crowd += span.y - span.x;
        }
    }
    var stride = 1u;
    if crowd > job.crowd {
        stride = divided_up(crowd, max(u32(f32(job.crowd) * f32(job.crowd) / f32(crowd)), LEAST_SAMPLE));
    }

    take_own(own);
    let skipped = select(NONE, me, job.targets == job.sorted);
    var span = vec2u((me * 0x9e3779b1u >> 8u) % stride, 0u);
    var next_span = 0u;
    // One loop over all spans, so that no invocation waits at the end of each.
    loop {
        if span.x >= span.y {
            if next_span == span_count {
                break;
            }
            span = spans[next_span] + vec2u(span.x - span.y, 0u);
            next_span++;
        }
        if span.x < span.y {
            let other = min(span.x, span.x - len);
            let record = job.sorted + other * job.width;
            let first = bits(record);
            let offset = bitcast<vec3f>(first.xyz) - centre;
            let square = dot(offset, offset);
            if square <= reach && other != skipped {
                inputs[DISTANCE_SQUARED] = bitcast<u32>(square);
                take_other(record, vec4u(bitcast<vec3u>(offset), first.w));
                program();
            }
            span.x += stride;
        }
    }
    give_sums(select(me, word(job.order + min(me, len - 1u)), skipped == me), f32(stride));
}
