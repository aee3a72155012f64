// Pairs that meet at speed. Each claims its two spheres, and goes ahead once it is the earliest for both, so that it conserves
// what it should. An impact goes by twice its owner's place, plus 1 for the second.

const MOST_ROUNDS = 64u;

// The other sphere and the bits of the time, if it is due in this substep.
fn due_impact(impact: u32) -> vec2u {
    let both = bits(quad_of(impact / 2u, IMPACTS));
    let own = select(both.xy, both.zw, (impact & 1u) == 1u);
    let is_due = job.substep == word(SUBSTEPS) || bitcast<f32>(own.y) <= substep_seconds() * f32(job.substep);
    return select(vec2u(NONE), own, is_due);
}

// Never 0, and greater for an earlier one. The low bits tell impacts apart, in an order that makes no long chains.
fn priority(impact: u32, time: u32) -> u32 {
    let earliness = u32(saturate(1.0 - bitcast<f32>(time) / job.dt) * 1073741760.0) + 0x40000000u;
    let low = (4u << firstLeadingBit(job.capacity)) - 1u;
    return (earliness & ~low) | ((impact * 0x9e3779b1u) & low);
}

fn claim(impact: u32) {
    let own = due_impact(impact);
    if own.x != NONE {
        atomicMax(&tallies[tally_of(impact / 2u, CLAIM)], priority(impact, own.y));
        atomicMax(&tallies[tally_of(own.x, CLAIM)], priority(impact, own.y));
    }
}

fn release(impact: u32, other: u32) {
    atomicStore(&tallies[tally_of(impact / 2u, CLAIM)], 0u);
    atomicStore(&tallies[tally_of(other, CLAIM)], 0u);
}

// Changes a sphere's velocity as of `since` seconds ago.
fn bend(sphere: u32, kick: vec3f, since: f32) {
    let has_rested = f32((word(job.flags + sphere) & RESTED) != 0u);
    set_motion(sphere, quad(quad_of(sphere, POSITION)) + vec4f(kick * since, has_rested), quad(quad_of(sphere, VELOCITY)) + vec4f(kick, 0.0));
    let left = since + job.dt - substep_seconds() * f32(job.substep);
    set_quad(quad_of(sphere, SHIFT), quad(quad_of(sphere, SHIFT)) + vec4f(kick * left, 0.0));
    set_quad(quad_of(sphere, KICK), quad(quad_of(sphere, KICK)) + vec4f(kick, 0.0));
}

// Carries out an impact that is due, if it has both spheres. Tells whether it must wait.
fn must_wait(impact: u32) -> bool {
    let own = due_impact(impact);
    if own.x == NONE {
        return false;
    }
    let first = impact / 2u;
    let claims = vec2u(atomicLoad(&tallies[tally_of(first, CLAIM)]), atomicLoad(&tallies[tally_of(own.x, CLAIM)]));
    if any(claims != vec2u(priority(impact, own.y))) {
        return true;
    }
    release(impact, own.x);
    quads[due * job.quads_len + quad_of(first, IMPACTS)][2u * (impact & 1u)] = NONE;
    let h = substep_seconds();
    let shapes = mat2x3f(quad(probe_of(first) + 1u).xyz, quad(probe_of(own.x) + 1u).xyz);
    let velocity = quad(quad_of(own.x, VELOCITY)).xyz - quad(quad_of(first, VELOCITY)).xyz;
    let before = quad(quad_of(own.x, POSITION)).xyz - quad(quad_of(first, POSITION)).xyz - velocity * h;
    let met = meeting(before, velocity, shapes[0].x + shapes[1].x, h);
    if met.touches {
        let material = max(shapes[0], shapes[1]);
        let inverse_masses = vec2f(quad(quad_of(first, PULL)).w, quad(quad_of(own.x, PULL)).w);
        let change = rebound(normalize(before + velocity * met.time), velocity, material.z, material.y);
        let shares = inverse_masses / max(inverse_masses.x + inverse_masses.y, 1e-30);
        bend(first, change * -shares.x, h - met.time);
        bend(own.x, change * shares.y, h - met.time);
    }
    return false;
}

// The first round, whose claims were made with the springs.
@compute @workgroup_size(WORKGROUP)
fn strike(id: Id) {
    enter(id);
    for (var impact = 2u * me; impact < 2u * me + 2u && takes_substep(); impact++) {
        if must_wait(impact) {
            set_word(job.waiting + atomicAdd(&tallies[tally_at(WAITING)], 1u), impact);
        }
    }
}

var<workgroup> any_waits: atomic<u32>;

// One workgroup takes those that had to wait through further rounds.
@compute @workgroup_size(WORKGROUP)
fn strike_rest(id: Id) {
    enter(id);
    let len = agreed(tally(WAITING));
    if len == 0u {
        return;
    }
    for (var turn = 0u; turn < MOST_ROUNDS; turn++) {
        for (var index = lane; index < len; index += WORKGROUP) {
            claim(word(job.waiting + index));
        }
        atomicStore(&any_waits, 0u);
        storageBarrier();
        workgroupBarrier();
        for (var index = lane; index < len; index += WORKGROUP) {
            if must_wait(word(job.waiting + index)) {
                atomicStore(&any_waits, 1u);
            }
        }
        storageBarrier();
        workgroupBarrier();
        if agreed(atomicLoad(&any_waits)) == 0u {
            break;
        }
    }
    for (var index = lane; index < len; index += WORKGROUP) {
        let impact = word(job.waiting + index);
        if due_impact(impact).x != NONE {
            release(impact, due_impact(impact).x);
        }
    }
    set_tally(WAITING, 0u);
}
