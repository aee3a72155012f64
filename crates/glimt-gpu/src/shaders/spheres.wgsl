// What the kernels of contacts share. They follow the processor's solver: impulses for pairs that meet at speed, and springs in
// substeps for those that lean on each other. Spheres go by their places in the sorted order.

// A node is its least corner and its largest radius, and its greatest corner and a bit for each of its kinds.
const NODE_WIDTH = 2u;

// In a row's work.
const SUBSTEPS = 5u;
const STIFFNESS = 6u;
const RESCALE = 7u;
const RESTING_SPEED = 8u;
const SAG = 9u;
const DRIFT = 10u;
const HAS_FRICTION = 13u;
const NOTED = 14u;

// Among a row's counts, from the job's memory on.
const LAST_SUBSTEPS = 0u;
const LAST_STIFFNESS = 1u;
const LAST_LEN = 2u;
const CALM_STEPS = 3u;
const CALM_NEED = 4u;

// A row's first tallies.
const LOADED = 0u;
const TOTAL_STRAIN = 1u;
const MOST_STRAIN = 2u;
const WAITING = 3u;
const STRAIN_UNITS = 65536.0;

// Then come eight for each sphere. Forces are summed as whole numbers, so that their order does not matter.
const FORCE = 0u;
const SPRINGS = 3u;
const FORCE_SCALE = 4u;
const CLAIM = 5u;
const FORCE_UNITS = 2097152.0;

fn tally_of(sphere: u32, which: u32) -> u32 { return tally_at(8u + 8u * sphere + which); }

// The quads of a sphere. The first three are its record.
const PLACE = 0u;
const MOTION = 1u;
const PULL = 2u;
// With how many springs have pressed on it in this step, and how many do now.
const POSITION = 3u;
const VELOCITY = 4u;
// Of the springs that belong to it, with their count.
const OWN_FORCE = 5u;
// The other sphere and the time of its two earliest impacts.
const IMPACTS = 6u;
// What impacts have added to its position and its velocity.
const SHIFT = 7u;
const KICK = 8u;

fn quad_of(sphere: u32, which: u32) -> u32 { return job.sorted + which * job.capacity + sphere; }

// Its place a little ahead and its softness, and then its radius, friction, restitution and the kinds that it meets.
fn probe_of(sphere: u32) -> u32 { return job.probes + 2u * sphere; }

// The words of a spring, in the work and among the notes for the next step. A note's partner is a place plus 1.
const PARTNER = 0u;
const GIVEN_WAY = 1u;
const STRETCH = 2u;
const RESISTED = 5u;

fn spring_of(sphere: u32, spring: u32, which: u32) -> u32 { return (which * MOST_PAIRS + spring) * job.capacity + sphere; }
// How many notes it has, and how many springs pressed on it.
fn note_counts_of(sphere: u32) -> u32 { return kept_at(job.notes + 6u * MOST_PAIRS * job.capacity + 2u * sphere); }

// The flags of a sphere: a bit for each wall that it has reached freely, one if any has held it up, and how many there are.
const RESTED = 16u;
const WALLS_SHIFT = 5u;

fn substep_seconds() -> f32 { return job.dt / f32(word(SUBSTEPS)); }

fn set_motion(sphere: u32, position: vec4f, velocity: vec4f) {
    set_quad(quad_of(sphere, POSITION), position);
    set_quad(quad_of(sphere, VELOCITY), velocity);
    let ahead = position.xyz + velocity.xyz * (substep_seconds() * LOOK_AHEAD);
    set_quad(probe_of(sphere), vec4f(ahead, softness(quad(quad_of(sphere, PULL)).w, velocity.w)));
}
