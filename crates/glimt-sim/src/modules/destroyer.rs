use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::{Zone, ZoneTest};
use crate::extend::{Event, Mask, Module, Particle, PlacedZone, Scope, Sides};

/// Kills the particles that pass a test, also as they are born.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Destroyer {
    /// Where.
    pub zone: Zone,
    /// Which. The crossing tests catch particles however fast they are.
    pub test: ZoneTest,
}

impl Default for Destroyer {
    fn default() -> Self {
        Self { zone: Zone::ground(), test: ZoneTest::Inside }
    }
}

impl Module for Destroyer {
    fn kind() -> &'static str {
        "destroyer"
    }

    fn birth(&self, scope: &Scope, particle: &mut Particle) {
        if let Some(passes) = PlacedZone::new(scope, "zone", &self.zone).holds(self.test, particle) {
            particle.kill(passes);
        }
    }

    fn after(&self, scope: &Scope, particle: &mut Particle) {
        let zone = PlacedZone::new(scope, "zone", &self.zone);
        if let Some(passes) = zone.holds(self.test, particle) {
            return particle.kill(passes);
        }
        for leg in particle.path() {
            let nothing = (Mask::from(false), particle.event_now());
            let (crosses, event) = zone.on_crossing(leg, Sides::of(self.test), nothing, |crossing| {
                let rest = (1.0 - crossing.share) * particle.dt();
                (true.into(), Event { position: crossing.position, rest, normal: crossing.normal })
            });
            particle.kill_at(crosses, event);
        }
    }
}
