//! The words that programs and the runtime exchange.

/// The first uniforms of every instance. Tunable fields follow.
pub(crate) mod uniform {
    /// Position, rotation as a quaternion, and scale, at the end of the step.
    pub const POSE: usize = 0;
    /// The same at its start.
    pub const PREVIOUS_POSE: usize = 8;
    /// The world's origin, seen from the instance's.
    pub const WORLD_ORIGIN: usize = 16;
    pub const SEED: usize = 19;
    /// The instance's row in its runtime.
    pub const ROW: usize = 20;
    /// Its seconds, up to the end of the step.
    pub const TIME: usize = 21;
    /// Metres from it to the viewer.
    pub const VIEWER_DISTANCE: usize = 22;
    /// The seconds that controllers go on by.
    pub const ELAPSED: usize = 23;
    /// The pose at which the particles of local groups are, and the one that they are drawn at.
    pub const CARRIED_POSE: usize = 24;
    pub const SHOWN_POSE: usize = 32;
    pub const RESERVED: usize = 40;
}

/// A request for births, as a row of words. A birth program has the same fields as input columns.
#[expect(missing_docs, reason = "their names say what they hold")]
pub mod request {
    /// In a row, the parent's lane. As a column, the birth's number within its request.
    pub const INDEX: usize = 0;
    pub const COUNT: usize = 1;
    /// The low and high word of the first birth's id.
    pub const ID: usize = 2;
    /// Seconds from the first birth to the end of the step.
    pub const REST: usize = 4;
    /// Seconds between births.
    pub const SPACING: usize = 5;
    /// Where the emitter is at the first birth.
    pub const ORIGIN: usize = 6;
    pub const VELOCITY: usize = 9;
    /// The emitter's x and y axes, which only a turned emitter has.
    pub const AXES: usize = 12;
    /// The parent's packed colour, for children that inherit it.
    pub const COLOR: usize = 18;
    pub const LONGEST: usize = 20;
    /// A column only: the instance's seed. As a uniform it would keep alike instances from sharing their values.
    pub const SEED: usize = LONGEST;
}

/// The columns that every group starts with. Those that a step writes come first.
#[expect(missing_docs, reason = "their names say what they hold")]
pub mod column {
    pub const POSITION: usize = 0;
    pub const VELOCITY: usize = 3;
    pub const AGE: usize = 6;
    pub const LIFETIME: usize = 7;
    pub const NAMES: [&str; 8] = ["x", "y", "z", "vx", "vy", "vz", "age", "lifetime"];

    /// Red and green, then blue and opacity, at 16 bits each in the group's colour space.
    pub const COLOR: [&str; 2] = ["red_green", "blue_alpha"];
    /// The colour that was inherited, where it is needed again.
    pub const TINT: [&str; 2] = ["tint_red_green", "tint_blue_alpha"];
    /// What contacts with other particles add to the position in this step, the solver's tag, and what they add to
    /// the velocity.
    pub const CONTACT: [&str; 7] = ["shift_x", "shift_y", "shift_z", "contact_tag", "kick_x", "kick_y", "kick_z"];
    /// Only groups that other particles spawn into have the high word.
    pub const ID: [&str; 2] = ["id", "id_high"];

    /// The column of a number that hosts can read by name.
    pub fn named(name: &str) -> String {
        format!("{NAMED}{name}")
    }

    pub const NAMED: &str = "named ";
}

/// The list of lanes that died. The lists of a group's requests and reports follow.
pub(crate) const DEATHS: usize = 0;
