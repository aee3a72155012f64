// The substeps of contacts, and what they leave for the step and for the next.

fn takes_substep() -> bool { return me < word(ITEMS) && job.substep <= word(SUBSTEPS); }

fn stretch_at(spring: u32, axis: u32) -> u32 { return job.springs + spring_of(me, spring, STRETCH + axis); }

fn force_unit(sphere: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&tallies[tally_of(sphere, FORCE_SCALE)])) / FORCE_UNITS;
}

@compute @workgroup_size(WORKGROUP)
fn push(id: Id) {
    enter(id);
    if !takes_substep() {
        return;
    }
    claim(2u * me);
    claim(2u * me + 1u);
    let own = quad(probe_of(me));
    let own_shape = quad(probe_of(me) + 1u);
    let h = substep_seconds();
    let has_friction = word(HAS_FRICTION) != 0u;
    let is_last = job.substep == word(SUBSTEPS);
    var sum = vec4f(0.0);
    // The count, the sum and the greatest.
    var strains = vec3f(0.0);
    for (var spring = 0u; spring < word(job.spring_counts + me); spring++) {
        let other = word(job.springs + spring_of(me, spring, PARTNER));
        let probe = quad(probe_of(other));
        let shape = quad(probe_of(other) + 1u);
        let reach = own_shape.x + shape.x;
        let diameter = 2.0 * min(own_shape.x, shape.x);
        let away = length(probe.xyz - own.xyz);
        let given_at = job.springs + spring_of(me, spring, GIVEN_WAY);
        let pressed = press(reach - away, number(given_at), diameter, h);
        set_number(given_at, pressed.given);
        var normal = (probe.xyz - own.xyz) / away;
        if away <= reach * 1e-6 {
            normal = any_direction(me, other);
        }
        var force = normal * pressed.resisted;
        var stretch = vec3f(0.0);
        if has_friction {
            let velocity = quad(quad_of(other, VELOCITY)).xyz - quad(quad_of(me, VELOCITY)).xyz;
            stretch = vec3f(number(stretch_at(spring, 0u)), number(stretch_at(spring, 1u)), number(stretch_at(spring, 2u)));
            let rubbed = rub(normal, velocity, stretch, pressed.resisted * max(own_shape.y, shape.y), h);
            stretch = rubbed.stretch;
            force -= rubbed.held;
            for (var axis = 0u; axis < 3u; axis++) {
                set_number(stretch_at(spring, axis), stretch[axis]);
            }
        }
        if !(pressed.resisted > 0.0) {
            continue;
        }
        let unit = force_unit(other);
        let units = round(clamp(force / (max(own.w + probe.w, 1e-20) * unit), vec3f(-8.0 * FORCE_UNITS), vec3f(8.0 * FORCE_UNITS)));
        for (var axis = 0u; axis < 3u; axis++) {
            atomicAdd(&tallies[tally_of(other, FORCE + axis)], bitcast<u32>(i32(units[axis])));
        }
        atomicAdd(&tallies[tally_of(other, SPRINGS)], 1u);
        if is_last {
            let note = kept_at(job.notes + spring_of(me, u32(sum.w), 0u));
            kept[note + spring_of(0u, 0u, PARTNER)] = other + 1u;
            kept[note + spring_of(0u, 0u, GIVEN_WAY)] = bitcast<u32>(pressed.given);
            kept[note + spring_of(0u, 0u, RESISTED)] = bitcast<u32>(pressed.resisted);
            for (var axis = 0u; axis < 3u && has_friction; axis++) {
                kept[note + spring_of(0u, 0u, STRETCH + axis)] = bitcast<u32>(stretch[axis]);
            }
            // Spheres that are still parting from a birth inside each other carry no weight.
            if 3.0 * pressed.resisted > pressed.given {
                let strain = min(pressed.resisted / max(diameter, 1e-12), 1.0);
                strains = vec3f(strains.xy + vec2f(1.0, strain), max(strains.z, strain));
            }
        }
        sum += vec4f(units * -unit, 1.0);
    }
    set_quad(quad_of(me, OWN_FORCE), sum);
    if is_last {
        kept[note_counts_of(me)] = u32(sum.w);
    }
    // The mean is that of a sample.
    if strains.x > 0.0 && me % divided_up(word(ITEMS), 4000u) == 0u {
        atomicAdd(&tallies[tally_at(LOADED)], u32(strains.x));
        atomicAdd(&tallies[tally_at(TOTAL_STRAIN)], u32(strains.y * STRAIN_UNITS));
    }
    if strains.z > MEAN_STRAIN && bitcast<u32>(strains.z) > tally(MOST_STRAIN) {
        atomicMax(&tallies[tally_at(MOST_STRAIN)], bitcast<u32>(strains.z));
    }
}

@compute @workgroup_size(WORKGROUP)
fn integrate(id: Id) {
    enter(id);
    if !takes_substep() {
        return;
    }
    var force = quad(quad_of(me, OWN_FORCE));
    let springs = atomicLoad(&tallies[tally_of(me, SPRINGS)]);
    if springs > 0u {
        var units: vec3i;
        for (var axis = 0u; axis < 3u; axis++) {
            units[axis] = bitcast<i32>(atomicLoad(&tallies[tally_of(me, FORCE + axis)]));
        }
        force += vec4f(vec3f(units) * force_unit(me), f32(springs));
        for (var which = FORCE; which <= SPRINGS; which++) {
            atomicStore(&tallies[tally_of(me, which)], 0u);
        }
    }
    let h = substep_seconds();
    let pull = quad(quad_of(me, PULL));
    var velocity = quad(quad_of(me, VELOCITY)).xyz + (pull.xyz + force.xyz * (2.0 * number(STIFFNESS) * pull.w)) * h;
    var position = quad(quad_of(me, POSITION)) + vec4f(velocity * h, force.w);

    var flags = word(job.flags + me);
    for (var wall = 0u; wall < (flags >> WALLS_SHIFT) && pull.w > 0.0; wall++) {
        let at = job.walls + 2u * (word(job.order + me) * MOST_WALLS + wall);
        let normal = quad(at).xyz;
        let surface = quad(at + 1u);
        let start = quad(quad_of(me, PLACE));
        let gap = max(quad(at).w, -WAY_OUT * start.w) + dot(position.xyz - start.xyz - surface.xyz * (h * f32(job.substep)), normal);
        let closing = dot(surface.xyz - velocity, normal);
        if gap >= 0.0 || (flags >> wall & 1u) != 0u {
            continue;
        }
        if closing > number(RESTING_SPEED) && position.w == 0.0 {
            // It has reached the wall freely, and so is left to the step's own sweep.
            flags |= 1u << wall;
        } else {
            let friction = max(surface.w, quad(probe_of(me) + 1u).y);
            let kick = select(vec3f(0.0), rebound(normal, velocity - surface.xyz, 0.0, friction), closing > 0.0);
            position += vec4f(kick * h - normal * (gap + dot(kick, normal) * h), 0.0);
            velocity += kick;
            flags |= RESTED;
        }
        set_word(job.flags + me, flags);
    }
    set_motion(me, position, vec4f(velocity, force.w));
}

// Fits the substeps to the load. Strain falls with their square.
fn adapt() {
    let mean = f32(tally(TOTAL_STRAIN)) / STRAIN_UNITS / max(f32(tally(LOADED)), 1.0);
    let substeps = word(SUBSTEPS);
    let needed = f32(substeps) * sqrt(max(mean / MEAN_STRAIN, bitcast<f32>(tally(MOST_STRAIN)) / GREATEST_STRAIN));
    let memory = counts_at(job.memory);
    var calm = vec2f(0.0);
    if needed < 0.95 * f32(substeps - 1u) {
        calm = vec2f(f32(kept[memory + CALM_STEPS] + 1u), max(bitcast<f32>(kept[memory + CALM_NEED]), needed));
    }
    if needed > f32(substeps) {
        kept[memory + LAST_SUBSTEPS] = min(min(u32(ceil(needed)), substeps + min(substeps, MORE_SUBSTEPS)), MOST_SUBSTEPS);
    } else if calm.x >= PATIENCE {
        kept[memory + LAST_SUBSTEPS] = clamp(u32(ceil(calm.y / 0.95)), 1u, substeps - 1u);
        calm = vec2f(0.0);
    }
    kept[memory + CALM_STEPS] = u32(calm.x);
    kept[memory + CALM_NEED] = bitcast<u32>(calm.y);
}

// Puts in place of each record what contacts add to its position, its next tag, and what they add to its velocity.
@compute @workgroup_size(WORKGROUP)
fn finish(id: Id) {
    enter(id);
    if me >= word(ITEMS) {
        return;
    }
    var shift = quad(quad_of(me, SHIFT)).xyz;
    var kick = quad(quad_of(me, KICK)).xyz;
    let position = quad(quad_of(me, POSITION));
    let velocity = quad(quad_of(me, VELOCITY));
    if position.w > 0.0 {
        let before = quad(quad_of(me, MOTION)).xyz;
        let gain = quad(quad_of(me, PULL)).xyz * job.dt;
        shift = position.xyz - quad(quad_of(me, PLACE)).xyz - (before + gain * job.lead) * job.dt;
        kick = velocity.xyz - before - gain;
    }
    let record = job.records + 3u * word(job.order + me);
    set_bits(record, vec4u(bitcast<vec3u>(shift), me + 1u));
    set_quad(record + 1u, vec4f(kick, 0.0));
    kept[note_counts_of(me) + 1u] = u32(velocity.w);
    if me == 0u {
        adapt();
    }
}
