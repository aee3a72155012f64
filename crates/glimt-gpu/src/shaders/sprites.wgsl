// Runs the program that turns a particle into a sprite. Each row has a quad of its offset and of the seconds to go back.

var<private> is_measured: bool;
var<private> position: vec3f;
var<private> sprite: u32;
// The greatest of seven numbers and of their negatives.
var<private> extremes: array<vec2f, 7>;

fn input(column: u32) -> u32 { return state[state_at(column, me)]; }
fn stored(column: u32) -> u32 { return given[job.shown + due].w; }

fn reach(range: u32, value: u32) {
    extremes[range] = max(extremes[range], bitcast<f32>(value) * vec2f(-1.0, 1.0));
}

fn store(column: u32, value: u32) {
    if is_measured {
        if column < 4u || (column >= 8u && column % 4u < 3u) {
            reach(select(column, 4u + column % 4u, column >= 8u), value);
        }
        return;
    }
    var own = value;
    if column < 3u {
        position[column % 3u] = bitcast<f32>(value) + bitcast<f32>(given[job.shown + due][column % 3u]);
        own = bitcast<u32>(position[column % 3u]);
    }
    atomicStore(&output[job.first + column * job.sprite_stride + sprite], own);
}

@compute @workgroup_size(WORKGROUP)
fn measure(id: Id) {
    enter(id);
    if me >= group_len() {
        return;
    }
    is_measured = true;
    for (var range = 0u; range < 7u; range++) {
        extremes[range] = vec2f(select(-3e38, 0.0, range > 3u));
    }
    program();
    for (var axis = 0u; axis < 3u; axis++) {
        reach(axis, input(axis));
    }
    for (var index = 0u; index < 14u; index++) {
        let own = most_nearby(ordered(extremes[index / 2u][index & 1u]));
        if own > tally(index) {
            atomicMax(&tallies[tally_at(index)], own);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn draw(id: Id) {
    enter(id);
    if me >= group_len() {
        return;
    }
    sprite = word(FIRST_SPRITE) + me;
    program();
    if job.layer == NONE && job.keys == NONE {
        return;
    }
    let who = vec2u(input(job.id_column), ~input(AGE_COLUMN));
    if job.keys != NONE {
        set_bits(job.keys + me, vec4u(who, 0u, 0u));
    }
    if job.layer != NONE {
        let depth = dot(position, vec3f(job.forward_x, job.forward_y, job.forward_z));
        // A trail is drawn from its end.
        for (var part = 0u; part < job.quads_each; part++) {
            let entry = work[FIRST_ENTRY] + sprite * job.quads_each + part;
            quads[entry] = vec4u(who, job.ordinal + due, ~ordered(select(depth, 0.0, depth == 0.0)));
            quads[job.entries + entry] = vec4u(job.batch, (sprite + 1u) * job.quads_each - 1u - part, 0u, 0u);
        }
    }
}
