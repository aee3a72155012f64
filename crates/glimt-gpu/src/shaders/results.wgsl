// Writes the words of each particle's record to columns.

@compute @workgroup_size(WORKGROUP)
fn store_results(id: Id) {
    enter(id);
    if me < group_len() {
        let record = job.records + (members_len(row, job.members, job.member) + me) * job.width;
        for (var index = 0u; index < job.result_count; index++) {
            state[state_at(given_word(job.results + index), me)] = bits(record + index / 4u)[index & 3u];
        }
    }
}
