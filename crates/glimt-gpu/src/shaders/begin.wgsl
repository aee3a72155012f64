// Starts a run of kernels: counts each row's items, sizes the first three dispatches for them, and clears the rest.

@compute @workgroup_size(WORKGROUP)
fn begin(id: Id) {
    enter(id);
    if me < job.cleared {
        set_tally(me, 0u);
    }
    if any(id.workgroup != vec3u(0u)) {
        return;
    }
    for (var dispatch = lane; dispatch < job.dispatches; dispatch += WORKGROUP) {
        atomicStore(&output[3u * dispatch], 0u);
        atomicStore(&output[3u * dispatch + 1u], job.row_count);
        atomicStore(&output[3u * dispatch + 2u], 0u);
    }
    storageBarrier();
    var most = 0u;
    for (due = lane; due < job.row_count; due += WORKGROUP) {
        if job.member_count > 0u {
            set_word(ITEMS, members_len(given_word(job.rows + due), job.members, job.member_count));
        }
        most = max(most, word(ITEMS));
    }
    if most > 0u {
        ask_for(0u, most);
        ask_for(1u, divided_up(most, SORT_TILE) * WORKGROUP);
        ask_for(2u, table_len(most) + REPEATED_CELLS);
    }
}
