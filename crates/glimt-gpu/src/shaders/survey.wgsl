// Where most of the records are, from a sample.

var<workgroup> sampled: array<vec3f, WORKGROUP>;
var<workgroup> ends: array<f32, 6>;

fn sample_len() -> u32 { return min(word(ITEMS), WORKGROUP); }

fn sample_record() -> u32 {
    return job.records + min(lane, max(sample_len(), 1u) - 1u) * max(word(ITEMS) / WORKGROUP, 1u) * job.width;
}

// The corners of a box that holds all but the strays. A whole workgroup calls it.
fn survey() -> mat2x3f {
    let count = sample_len();
    let own = quad(sample_record()).xyz;
    sampled[lane] = own;
    if lane < 6u {
        ends[lane] = 0.0;
    }
    workgroupBarrier();
    var rank = vec3u(0u);
    for (var other = 0u; other < count; other++) {
        rank += vec3u((sampled[other] < own) | ((sampled[other] == own) & vec3(other < lane)));
    }
    for (var axis = 0u; axis < 3u && lane < count; axis++) {
        if rank[axis] == count / 64u {
            ends[axis] = own[axis];
        }
        if rank[axis] == count - 1u - count / 64u {
            ends[3u + axis] = own[axis];
        }
    }
    workgroupBarrier();
    return mat2x3f(ends[0], ends[1], ends[2], ends[3], ends[4], ends[5]);
}
