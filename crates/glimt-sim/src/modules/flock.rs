use glimt_doc::Fault;
use glimt_kernel::units;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::{Zone, ZoneTest};
use crate::extend::{Float, Module, Neighbourhood, Pair, Particle, PlacedZone, Scope, Vec3, math, when};
use crate::zones::direction_about_y;

/// A bird that has more than about a hundred neighbours steers by a sample of them.
const CROWD: u32 = 320;

/// Steers particles like birds or fish, by Reynolds's three rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Flock {
    /// How far each sees, in metres.
    #[schemars(range(min = 0))]
    pub radius: f32,
    /// The whole angle that it sees about its heading, in degrees. It keeps its distance from those behind too.
    #[schemars(range(min = 0, max = 360))]
    pub field_of_view: f32,
    /// The acceleration away from a neighbour at no distance.
    pub separation: f32,
    /// The share of the radius at which that has faded to nothing.
    #[schemars(range(min = 0.001, max = 1))]
    pub spacing: f32,
    /// The rate at which its velocity nears the mean of those that it sees, per second.
    pub alignment: f32,
    /// The acceleration towards their centre, if that were a whole radius away.
    pub cohesion: f32,
    /// The least and the greatest speed, in metres a second.
    #[schemars(inner(range(min = 0)))]
    pub speed: [f32; 2],
    /// The most that it steers by, all rules together.
    #[schemars(range(min = 0))]
    pub max_acceleration: f32,
    /// A point that all make for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// Zones that they keep out of, or stay in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 32))]
    pub avoid: Vec<Avoid>,
    /// Groups that they fly from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 8))]
    pub flee: Vec<Reaction>,
    /// Groups that they hunt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 8))]
    pub chase: Vec<Reaction>,
}

impl Default for Flock {
    fn default() -> Self {
        Self {
            radius: 1.0,
            field_of_view: 270.0,
            separation: 12.0,
            spacing: 0.5,
            alignment: 3.0,
            cohesion: 3.0,
            speed: [1.0, 4.0],
            max_acceleration: 30.0,
            target: None,
            avoid: Vec::new(),
            flee: Vec::new(),
            chase: Vec::new(),
        }
    }
}

/// A point that a flock makes for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Target {
    /// In metres.
    pub position: [f32; 3],
    /// The acceleration towards it.
    pub strength: f32,
    /// Within this many metres the pull fades to nothing.
    #[schemars(range(min = 0))]
    pub radius: f32,
}

impl Default for Target {
    fn default() -> Self {
        Self { position: [0.0; 3], strength: 2.0, radius: 1.0 }
    }
}

/// A zone that a flock steers clear of. Only an obstacle stops it for certain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Avoid {
    /// The zone.
    pub zone: Zone,
    /// Whether it is the `inside` or the `outside` that is avoided.
    pub test: ZoneTest,
    /// They start to turn this many metres from its surface.
    #[schemars(range(min = 0))]
    pub distance: f32,
    /// The acceleration at its surface, and beyond.
    pub strength: f32,
}

impl Default for Avoid {
    fn default() -> Self {
        Self { zone: Zone::ground(), test: ZoneTest::Inside, distance: 2.0, strength: 30.0 }
    }
}

/// Another group that a flock flees or chases. Nearer particles count for more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reaction {
    /// Its name.
    #[schemars(extend("x-refers-to" = "Group"))]
    pub group: String,
    /// How far off they notice it, in metres.
    #[serde(default = "Reaction::radius")]
    #[schemars(range(min = 0))]
    pub radius: f32,
    /// The acceleration. For fleeing it fades to nothing at the radius.
    #[serde(default = "Reaction::strength")]
    pub strength: f32,
}

impl Reaction {
    fn radius() -> f32 {
        3.0
    }

    fn strength() -> f32 {
        20.0
    }
}

impl Flock {
    /// The path of each group that is fled or chased, and whether it is chased.
    fn reactions(&self) -> impl Iterator<Item = (String, &Reaction, bool)> {
        let listed = |list, reactions: &'_ [Reaction]| (0..reactions.len()).map(move |index| format!("{list}/{index}"));
        let fled = listed("flee", &self.flee).zip(&self.flee).map(|(path, reaction)| (path, reaction, false));
        fled.chain(listed("chase", &self.chase).zip(&self.chase).map(|(path, reaction)| (path, reaction, true)))
    }

    fn radius(&self, scope: &Scope) -> Float {
        length(scope, "radius", self.radius)
    }

    /// The sum of all that it steers by, except for zones.
    fn steering(&self, scope: &Scope, particle: &Particle) -> Vec3 {
        let ((pull, seen), push): ((Vec3, Float), Vec3) = particle.sum(scope, "flock");
        // Without a leaning of its own, those born at one point would fly as one for ever.
        let push = push + any_direction(scope, particle) * (seen.min(1.0) * 5e-5);
        let following = pull * (1.0 / seen.max(1e-6)) - particle.velocity * scope.number("alignment", self.alignment);
        let mut steering =
            seen.gt(0.0).select(following, [0.0; 3].into()) + push * length(scope, "separation", self.separation);
        if let Some(Target { position, strength, radius }) = self.target {
            let scope = scope.child("target");
            let way = scope.placement().point(scope.vector("position", position)) - particle.position;
            steering = steering
                + way
                    * (length(&scope, "strength", strength)
                        / way.length().max(length(&scope, "radius", radius)).max(1e-9));
        }
        for (path, reaction, is_chased) in self.reactions() {
            let way: Vec3 = particle.sum(scope, &path);
            let way = if is_chased { way.normalize_or([0.0; 3].into()) } else { -limited(way, 1.0.into()) };
            steering = steering + way * length(&scope.child(&path), "strength", reaction.strength);
        }
        steering
    }
}

/// A field in metres, or in metres over some time.
fn length(scope: &Scope, field: &str, value: f32) -> Float {
    scope.number(field, value) * scope.placement().scale()
}

fn any_direction(scope: &Scope, particle: &Particle) -> Vec3 {
    direction_about_y(particle.random(scope, "tilt") * 2.0 - 1.0, particle.random(scope, "turn"))
}

impl Avoid {
    fn steering(&self, scope: &Scope, particle: &Particle) -> Vec3 {
        if !matches!(self.test, ZoneTest::Inside | ZoneTest::Outside) {
            scope.reject("test", Fault::OutOfRange, "a flock avoids the \"inside\" or the \"outside\" of a zone");
        }
        let (range, side) =
            (length(scope, "distance", self.distance), if self.test == ZoneTest::Inside { 1.0 } else { -1.0 });
        let (distance, outward) = PlacedZone::new(scope, "zone", &self.zone).nearest(particle.position, range);
        let urgency = (1.0 - (distance * side).min(range) / range.max(1e-9)).clamp(0.0, 1.0);
        outward * (urgency * (length(scope, "strength", self.strength) * side))
    }
}

impl Module for Flock {
    fn kind() -> &'static str {
        "flock"
    }

    fn neighbourhoods(&self, scope: &Scope) -> Vec<Neighbourhood> {
        let others = self.reactions().map(|(path, reaction, _)| {
            let scope = scope.child(&path);
            Neighbourhood {
                group: Some(scope.group("group", &reaction.group)),
                radius: length(&scope, "radius", reaction.radius),
                crowd: CROWD,
            }
        });
        [Neighbourhood { group: None, radius: self.radius(scope), crowd: CROWD }].into_iter().chain(others).collect()
    }

    fn pair(&self, scope: &Scope, pair: &mut Pair) {
        if let Some((path, reaction, _)) =
            pair.neighbourhood.checked_sub(1).and_then(|index| self.reactions().nth(index))
        {
            let radius = length(&scope.child(&path), "radius", reaction.radius);
            return pair.add(&path, fading(pair.offset, pair.distance_squared, 1.0 / radius.max(1e-9)));
        }
        let (radius, cosine) = (
            self.radius(scope).max(1e-9),
            math::sin_cos_turns(scope.number("field_of_view", self.field_of_view) / 720.0).1,
        );
        // A little wider, so that rounding hides nothing from one that sees all round.
        let view = cosine * cosine.abs() - 1e-5;
        let (cohesion, alignment) =
            (length(scope, "cohesion", self.cohesion) / radius, scope.number("alignment", self.alignment));
        let per_spacing = 1.0 / (radius * scope.number("spacing", self.spacing));
        let (offset, square) = (pair.offset, pair.distance_squared);
        pair.add(
            "flock",
            three_rules(offset, square, pair.own.velocity, pair.other.velocity, view, cohesion, alignment, per_spacing),
        );
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        let most = length(scope, "max_acceleration", self.max_acceleration);
        let mut swerve = Vec3::from([0.0; 3]);
        for (index, avoid) in self.avoid.iter().enumerate() {
            swerve = limited(swerve + avoid.steering(&scope.child(&format!("avoid/{index}")), particle), most);
        }
        // Zones come first, or the push of a crowd would drown them out.
        particle.accelerate(swerve + limited(self.steering(scope, particle), (most - swerve.length()).max(0.0)));
    }

    fn after(&self, scope: &Scope, particle: &mut Particle) {
        let limits = scope.numbers("speed", &self.speed);
        let [least, most] =
            [limits[0].min(limits[1]), limits[0].max(limits[1])].map(|limit| limit * scope.placement().scale());
        let speed = particle.velocity.length();
        let kept = particle.velocity * (speed.clamp(least, most) / speed.max(1e-12));
        // One at rest has no heading, and so draws one.
        particle.velocity = when(speed.le(1e-12), kept, || any_direction(scope, particle) * least);
    }
}

units! {
    pub(super) static UNITS;

    /// The unit vector along an offset, times a share that falls from 1 at no distance to 0 at a range.
    fn fading(offset: Vec3, square: Float; per_range: Float) -> (Vec3) {
        offset * (1.0 / square.max(1e-24).sqrt() - per_range).max(0.0)
    }

    /// What one neighbour adds to the pull of those that are seen, to their number, and to the push away.
    fn three_rules(
        offset: Vec3, square: Float, own: Vec3, other: Vec3;
        view: Float, cohesion: Float, alignment: Float, per_spacing: Float
    ) -> (Vec3, Float, Vec3) {
        let ahead = offset.dot(own);
        let seen = (ahead * ahead.abs()).ge(view * square * own.dot(own)).select(view.constant(1.0), view.constant(0.0));
        (offset * (cohesion * seen) + other * (alignment * seen), seen, -fading(offset, square, per_spacing))
    }

    fn limited(v: Vec3; most: Float) -> (Vec3) {
        v * (most / v.length().max(1e-18)).min(1.0)
    }
}
