// Sorts records into the cells of a grid.

@compute @workgroup_size(WORKGROUP)
fn fit(id: Id) {
    enter(id);
    let bounds = survey();
    if lane > 0u {
        return;
    }
    let len = f32(table_len(word(ITEMS)));
    let least = vec3f(4.0 * SLICES + 7.0, 3.0, 4.0);
    var cells = floor(clamp(in_cells((bounds[1] - bounds[0]) * 1.1), vec3f(0.0), vec3f(1e6))) + least;
    // Whatever does not fit is folded onto the rest, along the longest sides.
    for (var fold = 0u; fold < 400u; fold++) {
        let layer = (cells.x + 1.0) * (cells.y + 1.0);
        let is_deep = layer * cells.z > 4.0 * len;
        if !is_deep && 4.0 * layer <= len {
            break;
        }
        let shares = cells / least * vec3f(1.0, 1.0, f32(is_deep));
        let is_longest = shares == vec3f(max(shares.x, max(shares.y, shares.z)));
        cells = select(cells, max(floor(cells * 0.875), least), is_longest);
    }
    // Odd strides reach every key.
    set_word(ROW_STRIDE, u32(cells.x) | 1u);
    set_word(LAYER_STRIDE, (u32(cells.x) | 1u) * (u32(cells.y) | 1u));
}

@compute @workgroup_size(WORKGROUP)
fn find_keys(id: Id) {
    enter(id);
    if me < word(ITEMS) {
        let cell = vec3i(floor(in_cells(quad(job.records + me * job.width).xyz)));
        set_bits(job.keys + me, vec4u(key_of(cell) & (table_len(word(ITEMS)) - 1u), 0u, 0u, 0u));
    }
}

// Finds where each cell starts, and puts the records in order. The cells past the table start past the records.
@compute @workgroup_size(WORKGROUP)
fn arrange(id: Id) {
    enter(id);
    let len = word(ITEMS);
    let table = table_len(len);
    if me < table + REPEATED_CELLS {
        var found = vec2u(0u, len);
        while found.x < found.y {
            let middle = (found.x + found.y) / 2u;
            found = select(vec2u(found.x, middle), vec2u(middle + 1u, found.y), word(job.sorted_keys + middle) < (me & (table - 1u)));
        }
        set_word(job.starts + me, found.x + select(0u, len, me >= table));
    }
    for (var part = 0u; part < job.width && me < len; part++) {
        set_bits(job.sorted + me * job.width + part, bits(job.records + word(job.order + me) * job.width + part));
    }
}
