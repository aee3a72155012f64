// Endless space on a table of cells, as on the processor. A key is linear in a cell's coordinates and wraps round the table, so
// a row of cells is one span, and far points that share a key only cost a test.

const SLICES = 4.0;
// In a row's work.
const ROW_STRIDE = 1u;
const LAYER_STRIDE = 2u;

fn radius() -> f32 { return max(given_number(job.settings + 2u * due), 0.0); }

// Wider than the radius, so that rounding cannot put a neighbour two cells away.
fn side() -> f32 { return clamp(radius(), 1e-18, 1e18) * 1.001; }

fn in_cells(point: vec3f) -> vec3f {
    return clamp(point * (vec3f(SLICES, 1.0, 1.0) / side()), vec3f(-1e9), vec3f(1e9));
}

fn key_of(cell: vec3i) -> u32 {
    return dot(bitcast<vec3u>(cell), vec3u(1u, word(ROW_STRIDE), word(LAYER_STRIDE)));
}
