// Runs a program that gives a particle's record for a spatial index, and perhaps the walls near it.

var<private> appended: array<u32, 17>;
var<private> record: array<vec4u, RECORD_WIDTH>;
var<private> index: u32;
var<private> walls: u32;

fn input(column: u32) -> u32 { return state[state_at(column, me)]; }
fn store(column: u32, value: u32) { record[column >> 2u][column & 3u] = value; }

// A wall is its normal and gap, and its velocity and friction. The nearest are kept.
fn append(list: u32, width: u32) {
    let own = job.walls + index * 2u * MOST_WALLS;
    for (var first = 5u; first < 17u; first += 4u) {
        var gap = bitcast<f32>(appended[first]);
        if gap >= NO_WALL {
            continue;
        }
        var place = walls;
        for (var other = 0u; other < MOST_WALLS && walls == MOST_WALLS; other++) {
            if quad(own + 2u * other).w > gap {
                gap = quad(own + 2u * other).w;
                place = other;
            }
        }
        if place < MOST_WALLS {
            set_bits(own + 2u * place, vec4u(appended[first + 1u], appended[first + 2u], appended[first + 3u], appended[first]));
            set_bits(own + 2u * place + 1u, vec4u(appended[1], appended[2], appended[3], appended[4]));
            walls = max(walls, place + 1u);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn load(id: Id) {
    enter(id);
    if me >= group_len() {
        return;
    }
    index = members_len(row, job.members, job.member) + me;
    program();
    for (var part = 0u; part < RECORD_WIDTH; part++) {
        set_bits(job.records + index * RECORD_WIDTH + part, record[part]);
    }
    if job.wall_counts != NONE {
        set_word(job.wall_counts + index, walls);
    }
}
