// The books of drawing. The head of a batch or of a layer is its count, and then the arguments of an indirect draw.

fn set_head(head: u32, count: u32, indices: u32) {
    var words = array(count, 6u * min(count, QUADS_IN_INSTANCE), divided_up(count, QUADS_IN_INSTANCE), 0u, 0u, 0u);
    if indices > 0u {
        words[1] = indices;
        words[2] = count;
    }
    for (var index = 0u; index < 6u; index++) {
        atomicStore(&output[head + index], words[index]);
    }
}

// One workgroup gives each row its stretch of a batch, and that its stretch of a layer.
@compute @workgroup_size(WORKGROUP)
fn place(id: Id) {
    enter(id);
    if id.workgroup.y > 0u {
        return;
    }
    var total = 0u;
    for (var first = 0u; first < job.row_count; first += WORKGROUP) {
        due = min(first + lane, job.row_count - 1u);
        let sums = sum_before(select(0u, word(ITEMS), due == first + lane));
        if due == first + lane {
            set_word(FIRST_SPRITE, total + sums.x);
        }
        total += sums.y;
    }
    if lane == 0u {
        set_head(job.head, total * job.quads_each, job.indices);
        if job.layer != NONE {
            work[FIRST_ENTRY] = select(atomicLoad(&output[job.layer]), 0u, job.ordinal == 0u);
            set_head(job.layer, work[FIRST_ENTRY] + total * job.quads_each, 0u);
        }
    }
}

// Fills in a ribbon's own columns, from its particles in order of age.
@compute @workgroup_size(WORKGROUP)
fn link(id: Id) {
    enter(id);
    let len = word(ITEMS);
    if me >= len {
        return;
    }
    let at = job.first + 8u * job.sprite_stride + word(FIRST_SPRITE) + word(job.order + me);
    atomicStore(&output[at], select(NONE, word(FIRST_SPRITE) + word(job.order + min(me + 1u, len - 1u)), me + 1u < len));
    atomicStore(&output[at + job.sprite_stride], select(NONE, word(FIRST_SPRITE) + word(job.order + max(me, 1u) - 1u), me > 0u));
    atomicStore(&output[at + 2u * job.sprite_stride], bitcast<u32>(1.0 - f32(me) / f32(max(len, 2u) - 1u)));
}

@compute @workgroup_size(WORKGROUP)
fn count_layer(id: Id) {
    enter(id);
    if lane == 0u {
        set_word(ITEMS, atomicLoad(&output[job.layer]));
    }
}

// A batch and a quad for each, from back to front.
@compute @workgroup_size(WORKGROUP)
fn write_order(id: Id) {
    enter(id);
    if me < word(ITEMS) {
        let entry = bits(job.entries + word(job.order + me));
        atomicStore(&output[job.layer + HEAD_LEN + 2u * me], entry.x);
        atomicStore(&output[job.layer + HEAD_LEN + 2u * me + 1u], entry.y);
    }
}
