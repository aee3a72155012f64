use glimt_doc::Fault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::{Align, Burst, Emitter, Parameter};
use crate::extend::{Births, Event, Float, Frame, Module, Particle, Scope, Uint};
use crate::lower::emitters::check_timing;

/// Gives each particle an emitter of its own, which emits into another group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EmitterAttacher {
    /// The name of the group that it emits into.
    #[schemars(extend("x-refers-to" = "Group"))]
    pub group: String,
    /// The emitter, placed relative to the particle. Each copy has its own tank.
    pub emitter: Emitter,
    /// Turns the emitter.
    #[serde(default)]
    pub align: Align,
    /// With `velocity` alignment, also rolls it by the particle's angle.
    #[serde(default)]
    pub roll: bool,
}

/// Some of the births that are due in a step.
struct Due {
    count: Float,
    /// Seconds into the step of the first.
    delay: Float,
    spacing: Float,
}

impl EmitterAttacher {
    /// The loops that the emitter has finished at an age, and the seconds that it has emitted for since.
    fn progress(&self, age: Float) -> (Float, Float) {
        let elapsed = (age - self.emitter.delay as f32).max(0.0);
        let period = self.emitter.period().unwrap_or(0.0) as f32;
        let loops = if period > 0.0 { (elapsed / period).floor() } else { 0.0.into() };
        (loops, (elapsed - loops * period).min(self.duration()))
    }

    fn duration(&self) -> f32 {
        self.emitter.duration.unwrap_or(1e9) as f32
    }

    /// Seconds from the start of the step to that of the loop that it ends in.
    fn loop_start(&self, particle: &Particle) -> Float {
        let loops = self.progress(particle.age()).0;
        loops * self.emitter.period().unwrap_or(0.0) as f32 + self.emitter.delay as f32 - particle.previous_age()
    }

    fn flow_due(&self, scope: &Scope, particle: &mut Particle) -> Due {
        let own = scope.child("emitter");
        let mut flow = own.number("flow", self.emitter.flow);
        if let Some(per_metre) = self.emitter.per_metre {
            let speed = (particle.position - particle.start()).length() / particle.dt().max(1e-9);
            flow = (speed / scope.placement().scale() * own.number("per_metre", per_metre) + flow).min(1e9);
        }
        let (mut seconds, mut late) = (particle.dt(), Float::from(0.0));
        if self.emitter.delay > 0.0 || self.emitter.duration.is_some() {
            let [before, now] = [particle.previous_age(), particle.age()].map(|age| self.progress(age));
            seconds = (now.0 - before.0) * self.duration() + (now.1 - before.1);
            late = self.loop_start(particle).clamp(0.0, particle.dt() - seconds);
        }
        // In births, not seconds, so that a change of flow takes effect at once.
        let wait = particle.attribute(scope, "wait");
        let overdue = wait - flow * seconds;
        particle.set_attribute(scope, "wait", overdue - overdue.floor());
        let spacing = 1.0 / flow.max(1e-9);
        Due { count: -overdue.floor(), delay: wait * spacing + late, spacing }
    }

    fn burst_due(&self, scope: &Scope, burst: &Burst, particle: &Particle, round: Uint) -> Due {
        let interval = burst.interval.unwrap_or(1e9) as f32;
        let most = burst.interval.map_or(1.0, |_| burst.times.map_or(f32::MAX, |times| times as f32));
        let repeats = |seconds: Float| (-((burst.time as f32 - seconds) / interval).floor()).clamp(0.0, most);
        let [before, now] = [particle.previous_age(), particle.age()].map(|age| self.progress(age));
        let earlier = (before.0 - now.0) * repeats(self.duration().into()) + repeats(before.1);
        let each = scope.count("count", burst.count, particle.random_in_round(scope, "count", round));
        let delay = earlier.max(0.0) * interval + burst.time as f32 + self.loop_start(particle);
        Due { count: (repeats(now.1) - earlier) * each, delay: delay.max(0.0), spacing: 0.0.into() }
    }

    fn emit(&self, scope: &Scope, label: &str, particle: &mut Particle, due: Due, round: Uint) {
        let mut count =
            scope.condition("emitter/active").map_or(due.count, |active| active.select(due.count, 0.0.into()));
        if self.emitter.tank.is_some() {
            let tank = particle.attribute(scope, "tank");
            count = count.min(tank);
            particle.set_attribute(scope, "tank", tank - count);
        }
        let particle = &*particle;
        particle.spawn((scope, label), (&self.group, &self.emitter.launch), (count.gt(0.0), round), || {
            let velocity = (particle.position - particle.start()) * (1.0 / particle.dt().max(1e-9));
            let rest = if particle.births_are_spread() { (particle.dt() - due.delay).max(0.0) } else { 0.0.into() };
            let roll = if self.roll { particle.parameter(Parameter::Angle) } else { 0.0.into() };
            Births {
                count,
                first: Event { position: particle.position - velocity * rest, rest, ..particle.event_now() },
                spacing: due.spacing,
                velocity,
                turned: (self.align == Align::Velocity).then(|| Frame::following(particle.velocity, roll)),
            }
        });
    }
}

impl Module for EmitterAttacher {
    fn kind() -> &'static str {
        "emitter_attacher"
    }

    fn birth(&self, scope: &Scope, particle: &mut Particle) {
        if self.emitter.random_start {
            particle.set_attribute(scope, "wait", particle.random(scope, "wait"));
        }
        if let Some(tank) = self.emitter.tank {
            let tank = scope.child("emitter").count("tank", tank, particle.random(scope, "tank"));
            particle.set_attribute(scope, "tank", tank);
        }
    }

    fn after(&self, scope: &Scope, particle: &mut Particle) {
        if !self.emitter.also_feeds.is_empty() {
            scope.reject("emitter/also_feeds", Fault::Unsupported, "an attached emitter feeds one group");
        }
        check_timing(&scope.child("emitter"), &self.emitter);
        if !self.emitter.active {
            return;
        }
        let round = particle.count_up(scope, "steps", true.into());
        for (index, burst) in self.emitter.bursts.iter().enumerate() {
            let label = format!("emitter/bursts/{index}");
            let due = self.burst_due(&scope.child(&label), burst, particle, round);
            self.emit(scope, &label, particle, due, round);
        }
        let due = self.flow_due(scope, particle);
        self.emit(scope, "flow", particle, due, round);
    }
}
